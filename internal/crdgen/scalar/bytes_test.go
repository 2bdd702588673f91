package scalar

import (
	"bytes"
	"encoding/base64"
	"math/rand/v2"
	"regexp"
	"testing"
)

func TestPatternsFindBytesInEveryFormOfBase64(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	some := func(least, most int) []byte {
		data := make([]byte, least+r.IntN(most-least+1))
		for i := range data {
			// So few values make matches common. The last two give the digits in which the alphabets differ.
			data[i] = []byte{0, 1, 0xfb, 0xff}[r.IntN(4)]
		}
		return data
	}
	encodings := []*base64.Encoding{base64.StdEncoding, base64.RawStdEncoding, base64.URLEncoding, base64.RawURLEncoding}
	for range 100 {
		part := some(1, 3)
		prefix := regexp.MustCompile("^" + base64Digits(part, 0))
		suffix := regexp.MustCompile(anywhere(part) + "=*$")
		inside := regexp.MustCompile(anywhere(part))
		for range 100 {
			whole := some(0, 8)
			text := encodings[r.IntN(len(encodings))].EncodeToString(whole)
			got := [3]bool{prefix.MatchString(text), suffix.MatchString(text), inside.MatchString(text)}
			want := [3]bool{bytes.HasPrefix(whole, part), bytes.HasSuffix(whole, part), bytes.Contains(whole, part)}
			if got != want {
				t.Fatalf("%x as a prefix, a suffix and a part of %x (%s): got %v, want %v", part, whole, text, got, want)
			}
		}
	}
}

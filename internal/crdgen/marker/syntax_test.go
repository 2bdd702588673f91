package marker

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"berth.dev/berth/internal/crdgen/diag"
)

func TestAnyQuotedTextIsReadBackWhole(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	pieces := []string{`"`, `\`, "`", ",", ";", "=", "==", " ", "{", "}", "'", ":", "\n", "rule=", `",message="`, "a", "日本"}
	text := func() string {
		middle := ""
		for range r.IntN(5) {
			middle += pieces[r.IntN(len(pieces))]
		}
		// A rule loses its outer spaces.
		return "<" + middle + ">"
	}
	mustRead := func(format string, texts ...string) Marker {
		var report diag.Report
		line := "+" + validationPrefix + fmt.Sprintf(format, strconv.Quote(texts[0]), strconv.Quote(texts[1]))
		m, ok := read(line, diag.Position{}, &report)
		if !ok {
			t.Fatalf("%s: %v", line, report.Err())
		}
		return m
	}
	for range 2000 {
		texts := []string{text(), text()}
		if got := mustRead("XValidation:rule=%s,message=%s", texts...).Validation; got.Rule != texts[0] || got.Message != texts[1] {
			t.Fatalf("%q became %+v", texts, got)
		}
		for _, format := range []string{"Enum=%s;%s", "Enum={%s, %s}"} {
			if got := mustRead(format, texts...).List; !slices.Equal(got, texts) {
				t.Fatalf("%q became %q", texts, got)
			}
		}
	}
}

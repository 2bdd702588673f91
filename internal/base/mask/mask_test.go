package mask

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"berth.dev/berth/internal/testbed/random"
)

func TestText(t *testing.T) {
	for _, c := range []struct{ secret, message, want string }{
		{"pasword: open-sesame", "  1 | pasword: open-sesame\n  = found: pasword", "  1 | ***\n  = found: pasword"},
		{"a: open-sesame", "got b3Blbi1zZXNhbWU= and xopen-sesamex", "got *** and x***x"},
		{"pin: 12", "web/cm.yaml:12:3: line 12: got 12 of 120", "web/cm.yaml:12:3: line 12: got *** of 120"},
		{"name: shop", "Secret shop-values: workshop has no shop", "Secret shop-values: workshop has no ***"},
		{"id: 12345678", "got 1.2345678e+07", "got ***"},
		{"mode: 0x1F", "got 31", "got ***"},
		{"key: |\n  first-line\n  second-line\n", `got "first-line\nsecond-line\n", then second-line`, `got "***", then ***`},
		{"a: correct-horse-battery", "cannot unmarshal !!str `correct...`", "cannot unmarshal !!str `***`"},
		{"a: [not closed\nb: open-sesame", "near open-sesame", "near ***"},
		{"#@data/values\n---\na: #@ upper(\"open-sesame\")", "bad argument open-sesame", "bad argument ***"},
		{"raw-token", "401 for raw-token", "401 for ***"},
		{"a: null\nb: ''", "nothing is null", "nothing is null"},
	} {
		m := Masker{Secrets: [][]byte{[]byte(c.secret)}, Names: []string{"shop-values"}}
		if got := m.Text(c.message); got != c.want {
			t.Errorf("%q in %q:\n got %q\nwant %q", c.secret, c.message, got, c.want)
		}
	}
}

func TestNoWayOfPrintingAValueShowsIt(t *testing.T) {
	const marker = "s3cr3t-marker"
	random.Each(t, 300, func(r random.Source) {
		value := random.Pick(r, random.Awkward...) + marker + random.Pick(r, random.Awkward...)
		file, _ := yaml.Marshal(map[string]any{"other": r.Map(2), "list": []string{value}})
		encoded := base64.StdEncoding.EncodeToString([]byte(value))
		got := Masker{Secrets: [][]byte{file}}.Text(fmt.Sprintf("%s %[1]q %s\n%s", value, encoded, file))
		if strings.Contains(got, marker) || strings.Contains(got, encoded) {
			t.Errorf("%q shows in %q", value, got)
		}
	})
}

func FuzzText(f *testing.F) {
	f.Add([]byte("a: [b, 'c', 0x1F]"), "1 | a: [b")
	f.Fuzz(func(t *testing.T, file []byte, message string) {
		m := Masker{Secrets: [][]byte{file, []byte("k: zqxjzqxj")}}
		if got := m.Text(message + "\n\x00 zqxjzqxj \x00"); strings.HasSuffix(got, " zqxjzqxj \x00") && !strings.Contains(string(file), "qxj") {
			t.Errorf("the value shows in %q", got)
		}
	})
}

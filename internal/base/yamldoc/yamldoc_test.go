package yamldoc

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"sigs.k8s.io/yaml"

	"berth.dev/berth/internal/testbed/random"
)

func asJSON(t *testing.T, text string) string {
	t.Helper()
	roots, err := Parse([]byte(text))
	if err != nil {
		t.Fatalf("%v in %q", err, text)
	}
	var docs []string
	for _, root := range roots {
		data, err := JSON(root)
		if err != nil {
			t.Fatal(err)
		}
		docs = append(docs, string(data))
	}
	return strings.Join(docs, " ")
}

func TestEveryWayOfSavingAFileReadsTheSame(t *testing.T) {
	const clean = "a: |\n  é/😀\n---\nb: 1\n"
	utf16 := func(order unicode.Endianness, mark unicode.BOMPolicy) string {
		text, _ := unicode.UTF16(order, mark).NewEncoder().String(strings.ReplaceAll(clean, "\n", "\r\n"))
		return text
	}
	for name, text := range map[string]string{
		"CRLF":            strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":              strings.ReplaceAll(clean, "\n", "\r"),
		"joined marks":    "\ufeffa: |\n  é/😀\n\ufeff---\nb: 1",
		"UTF-16LE":        utf16(unicode.LittleEndian, unicode.UseBOM),
		"UTF-16BE":        utf16(unicode.BigEndian, unicode.UseBOM),
		"empty documents": "---\n# nothing\n---\n" + clean + "---\nnull\n---\n",
		"JSON stream":     "{\n\t\"a\": \"\\u00e9\\/\\ud83d\\ude00\\n\"\n}\n{\"b\":1}",
	} {
		if got, want := asJSON(t, text), `{"a":"é/😀\n"} {"b":1}`; got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestJSONIsWhatKubectlWouldSend(t *testing.T) {
	check := func(text string) {
		var got, want any
		if err := yaml.Unmarshal([]byte(text), &want); err != nil {
			t.Fatal(err)
		}
		if err := json.Unmarshal([]byte(asJSON(t, text)), &got); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %v (%v), want %v", text, got, err, want)
		}
	}
	check("{on: no, q: 'no', o: 0755, h: 0x1F, e: 1e3, u: 1_000, d: 2026-01-31, s: !!str 1, z: ~}")
	check("base: &b {a: 1, b: 2}\nmerged: {<<: *b, b: 3}\nmany: {<<: [{a: 0}, *b]}")
	random.Each(t, 300, func(r random.Source) {
		text, _ := yaml.Marshal(r.Map(3))
		check(string(text))
	})
}

func TestJSONInAnySpellingGivesTheSameValue(t *testing.T) {
	check := func(text string) {
		var got, want any
		if err := json.Unmarshal([]byte(text), &want); err != nil {
			t.Fatal(err)
		}
		if err := json.Unmarshal([]byte(asJSON(t, text)), &got); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %v (%v), want %v", text, got, err, want)
		}
		// The engines read what YAML returns with a parser of their own.
		converted, _ := YAML([]byte(text))
		got = nil
		if err := yaml.Unmarshal(converted, &got); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q as YAML: got %v (%v), want %v", text, got, err, want)
		}
	}
	check("\t{\"a\"\n\t:\n1\n,\"b\" :[1E+2,-0.5e-1,true,null]}\t\n")
	check(`["\/", "\\/", "\uD83D\uDE00", "\ud83d", "\u0000\b\f", "on", {"<<": {"a": 1}}]`)
	check("{\"raw\": \"\u007f \u0085 \u2028 \u2029 \ufeff \uffff\"}")
	check(`{"` + strings.Repeat("k", 1022) + `": 1, "` + strings.Repeat("k", 5000) + `":2}`)
	random.Each(t, 300, func(r random.Source) {
		text, _ := json.MarshalIndent(r.Map(3), "\t", "\t")
		check(strings.ReplaceAll(string(text), "/", `\/`))
	})
}

func TestJSONKeepsItsLines(t *testing.T) {
	roots, err := Parse([]byte("\n{\"a\": 1}\n\n{\n\t\"b\"\n:\n  2}"))
	if err != nil {
		t.Fatal(err)
	}
	if value := Lookup(roots[1], "b"); value.Line != 7 || value.Column != 3 {
		t.Errorf("the value is at %d:%d, want 7:3", value.Line, value.Column)
	}
}

func aliasBomb() string {
	text := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 30; i++ {
		text += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 9))
	}
	return text
}

func TestHostileDocumentsAreRefused(t *testing.T) {
	for want, text := range map[string]string{
		"aliases expand past the limit": aliasBomb(),
		"nested deeper than the limit":  strings.Repeat("[", 500) + strings.Repeat("]", 500),
		"max depth":                     strings.Repeat("[", 100_000),
	} {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Parse: got %v, want %q", err, want)
		}
		if CheckLimits([]byte(text)) == nil {
			t.Errorf("CheckLimits passes what should fail with %q", want)
		}
	}
}

func TestErrorsGiveALineAndQuoteNothing(t *testing.T) {
	for text, want := range map[string]string{
		"a: 1\nb: hunter2: x\n":  "f:2: not valid YAML",
		"a: *hunter2\n":          "f: not valid YAML: unknown anchor",
		"a: 1\nb: hunter2\xff":   "f:2: the text is not UTF-8",
		"a\x00:\x00 \x001\x00":   "f: not valid YAML: control characters are not allowed (if the file is UTF-16",
		"a: &hunter2 [*hunter2]": "f:1: an alias refers to the node that contains it",
	} {
		_, err := Parse([]byte(text))
		if got := In("f", err).Error(); !strings.HasPrefix(got, want) || strings.Contains(got, "hunter2") {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestKeysThatNoEngineReadsAreRefused(t *testing.T) {
	const merge, key = "<< takes a map", "cannot be a key"
	for entry, want := range map[string]string{
		"<<:": merge, "<<: base": merge, "<<: [*base, 1]": merge, "<<: *word": merge,
		"name: {{ .Release.Name }}": key, "*base : 1": key, "[a]: 1": key,
	} {
		_, err := Parse([]byte("a: &base {b: &word c}\nd:\n  " + entry + "\n"))
		if fault, ok := errors.AsType[*Error](err); !ok || fault.Line != 3 || !strings.Contains(fault.Message, want) {
			t.Errorf("%q: got %v", entry, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"a: &x {b: [1, on]}\nc: {<<: *x}", `{"a":"\ud83d\ude00\/"} {"b":1}`, "\xff\xfea\x00:\x00", "? [a]\n: !!int x"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		roots, _ := Parse(data)
		for _, root := range roots {
			if text, err := JSON(root); err == nil && !json.Valid(text) {
				t.Errorf("not JSON: %s", text)
			}
		}
	})
}

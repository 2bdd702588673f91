package helmchart

import (
	"bytes"
	"fmt"
	"io"
	"reflect"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

type publishedEntry struct {
	Version     string   `json:"version"`
	Description string   `json:"description"`
	URLs        []string `json:"urls"`
}

// indexOf writes an index with the library that Helm uses.
func indexOf(charts, versions int, description string) []byte {
	entries := map[string][]publishedEntry{}
	for i := range charts * versions {
		chart := fmt.Sprint("web", i%charts)
		entries[chart] = append(entries[chart], publishedEntry{fmt.Sprintf("1.%d.0", i), description, []string{chart + ".tgz"}})
	}
	text, _ := yaml.Marshal(struct {
		APIVersion string                      `json:"apiVersion"`
		Entries    map[string][]publishedEntry `json:"entries"`
		Generated  string                      `json:"generated"`
	}{"v1", entries, "today"})
	return text
}

func sectionOf(text []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(text), 0, int64(len(text)))
}

func TestOneChartsPartHasWhatTheWholeIndexHas(t *testing.T) {
	for _, description := range []string{"plain", "lines\n\n  web1:\n  - version: 9.0.0\nend", strings.Repeat("folded: text ", 30)} {
		index := indexOf(3, 4, description)
		asJSON, _ := yaml.YAMLToJSON(index)
		for _, chart := range []string{"web0", "web1", "web2"} {
			want, _ := parseEntries(index, chart)
			fromYAML, _ := cutYAML(bytes.NewReader(index), chart)
			fromCRLF, _ := cutYAML(bytes.NewReader(bytes.ReplaceAll(index, []byte("\n"), []byte("\r\n"))), chart)
			fromJSON, _ := cutJSON(bytes.NewReader(asJSON), chart)
			for _, part := range [][]byte{fromYAML, fromCRLF, fromJSON} {
				got, err := parseEntries(part, chart)
				if err != nil || len(got) != 4 || !reflect.DeepEqual(got, want) || len(part) > len(index)/2 {
					t.Errorf("%s: got %v (%v) from %q, want %v", chart, got, err, part, want)
				}
			}
		}
	}
}

func TestIndexesThatOtherServersWrite(t *testing.T) {
	for _, index := range []string{
		"\ufeffentries:\n    db:\n        - version: 9.0.0\n    'web':\n        - version: 1.0.0\n          urls: [a.tgz]\n",
		"entries:\n  db:\n  - &shared {version: 1.0.0, urls: [a.tgz]}\n  web:\n  - *shared\n",
		"entries:\n  {db: [], web: [{version: 1.0.0, urls: [a.tgz]}]}\n",
	} {
		got, err := readEntries(sectionOf([]byte(index)), "web")
		if want := []indexEntry{{Version: "1.0.0", URLs: []string{"a.tgz"}}}; err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %v, %v", index, got, err)
		}
	}
}

func BenchmarkChartIndex(b *testing.B) {
	index := indexOf(100, 200, strings.Repeat("word ", 150))
	for name, read := range map[string]func() ([]indexEntry, error){
		"whole":     func() ([]indexEntry, error) { return parseEntries(index, "web50") },
		"one chart": func() ([]indexEntry, error) { return readEntries(sectionOf(index), "web50") },
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(index)))
			b.ReportAllocs()
			for b.Loop() {
				if entries, err := read(); len(entries) != 200 {
					b.Fatal(len(entries), err)
				}
			}
		})
	}
}

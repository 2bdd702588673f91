package fetch

import (
	"fmt"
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

func TestAnExcerptHasWhatTheWholeIndexHas(t *testing.T) {
	for _, description := range []string{"plain", "lines\n\n  web1:\n  - version: 9.0.0\nend", strings.Repeat("folded: text ", 30)} {
		index := indexOf(3, 4, description)
		for _, chart := range []string{"web0", "web1", "web2"} {
			want, _ := entriesOf(index, chart)
			if got, err := entriesOf(excerpt(index, chart), chart); err != nil || len(got) != 4 || !reflect.DeepEqual(got, want) {
				t.Errorf("%s: got %v (%v), want %v", chart, got, err, want)
			}
		}
	}
}

func BenchmarkChartIndex(b *testing.B) {
	index := indexOf(100, 200, strings.Repeat("word ", 150))
	for name, text := range map[string]func() []byte{"whole": func() []byte { return index }, "excerpt": func() []byte { return excerpt(index, "web50") }} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(index)))
			b.ReportAllocs()
			for b.Loop() {
				if entries, err := entriesOf(text(), "web50"); len(entries) != 200 {
					b.Fatal(len(entries), err)
				}
			}
		})
	}
}

package fetch

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"

	"berth.dev/berth/internal/base/suggest"
	"berth.dev/berth/internal/base/yamldoc"
)

type indexEntry struct {
	Version, Digest string
	URLs            []string
}

func chooseEntry(index []byte, chart string, selection *tagSelection) (indexEntry, error) {
	index = yamldoc.UTF8(index)
	entries, err := entriesOf(excerpt(index, chart), chart)
	if err != nil {
		if entries, err = entriesOf(index, chart); err != nil {
			return indexEntry{}, err
		}
	}
	entries = slices.DeleteFunc(entries, func(entry indexEntry) bool { return len(entry.URLs) == 0 })
	offered := make([]string, len(entries))
	for i, entry := range entries {
		offered[i] = entry.Version
	}
	version, err := selection.choose(offered)
	if err != nil {
		return indexEntry{}, err
	}
	return entries[slices.Index(offered, version)], nil
}

var nextChart = regexp.MustCompile(`\n( {2})?[^\s#-]`)

// excerpt cuts an index in Helm's own layout down to one chart, and returns
// nothing for any other. Public indexes run to tens of megabytes, and parsing
// one takes many times that in memory.
func excerpt(index []byte, chart string) []byte {
	_, charts, _ := bytes.Cut(index, []byte("\nentries:"))
	heading := []byte("\n  " + chart + ":\n")
	_, listed, found := bytes.Cut(charts, heading)
	end := nextChart.FindIndex(listed)
	if !found || end == nil || !bytes.HasPrefix(listed, []byte("  - ")) {
		return nil
	}
	return slices.Concat([]byte("entries:"), heading, listed[:end[0]+1])
}

func entriesOf(text []byte, chart string) (entries []indexEntry, _ error) {
	// Only this chart's entries are decoded, so a fault in another's does not matter.
	var index struct{ Entries map[string]yaml.Node }
	if yaml.Unmarshal(text, &index) != nil || index.Entries == nil {
		return nil, errors.New("index.yaml is not the index of a Helm repository; check repository.url")
	}
	listed, ok := index.Entries[chart]
	if !ok {
		return nil, fmt.Errorf("the repository has no chart %q%s", chart, suggest.Hint(chart, slices.Collect(maps.Keys(index.Entries))))
	}
	if listed.Decode(&entries) != nil {
		return nil, fmt.Errorf("index.yaml:%d: the entries of %s are malformed", listed.Line, chart)
	}
	return entries, nil
}

package helmchart

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"berth.dev/berth/internal/base/suggest"
	"berth.dev/berth/internal/packaging/fetch/source"
	"berth.dev/berth/internal/packaging/fetch/spool"
)

const (
	// maxParsed bounds one chart's part of an index, or a whole index that cannot be cut up.
	maxParsed = 16 << 20
	// smallIndex is a size at which parsing all of an index costs little.
	smallIndex = 1 << 20
	// parseCost is about how many bytes of memory a byte of an index takes once it is parsed.
	parseCost = 12
)

var errNotAnIndex = errors.New("index.yaml is not the index of a Helm repository; check repository.url")

type indexEntry struct {
	Version string
	Digest  string
	URLs    []string
}

// chooseEntry returns the version of a chart that the selection picks.
func chooseEntry(ctx context.Context, budget *spool.Budget, index *io.SectionReader, chart string, selection *source.Selection) (indexEntry, error) {
	release, err := budget.Reserve(ctx, min(index.Size(), maxParsed)*parseCost)
	if err != nil {
		return indexEntry{}, err
	}
	defer release()
	entries, err := readEntries(index, chart)
	if err != nil {
		return indexEntry{}, err
	}
	entries = slices.DeleteFunc(entries, func(entry indexEntry) bool { return len(entry.URLs) == 0 })
	offered := make([]string, len(entries))
	for i, entry := range entries {
		offered[i] = entry.Version
	}
	version, err := selection.Choose(offered)
	if err != nil {
		return indexEntry{}, err
	}
	return entries[slices.Index(offered, version)], nil
}

// readEntries parses only the chart's own part of an index, if it can find that.
// Public indexes run to tens of megabytes, and parsing one takes many times that in memory.
func readEntries(index *io.SectionReader, chart string) ([]indexEntry, error) {
	text := func() io.Reader {
		return transform.NewReader(io.NewSectionReader(index, 0, index.Size()), unicode.BOMOverride(transform.Nop))
	}
	part, charts := cutYAML(text(), chart)
	if len(charts) == 0 {
		part, charts = cutJSON(text(), chart)
	}
	if entries, err := parseEntries(part, chart); err == nil {
		return entries, nil
	}
	// A mistyped name is not worth parsing all of a large index.
	isUnlisted := len(charts) > 0 && !slices.Contains(charts, chart)
	if isUnlisted && index.Size() > smallIndex {
		return nil, noSuchChart(chart, charts)
	}
	if index.Size() <= maxParsed {
		// The layout may be unusual, with aliases across charts for one.
		whole, err := io.ReadAll(text())
		if err != nil {
			return nil, err
		}
		return parseEntries(whole, chart)
	}
	return nil, fmt.Errorf("index.yaml is over %d MiB, so berth reads only the entries of %s, and those are malformed or as large; "+
		"rebuild the index with `helm repo index`", maxParsed>>20, chart)
}

func parseEntries(text []byte, chart string) ([]indexEntry, error) {
	// Only this chart's entries are decoded, so a fault in another's does not matter.
	var index struct{ Entries map[string]yaml.Node }
	if yaml.Unmarshal(text, &index) != nil || index.Entries == nil {
		return nil, errNotAnIndex
	}
	listed, found := index.Entries[chart]
	if !found {
		return nil, noSuchChart(chart, slices.Collect(maps.Keys(index.Entries)))
	}
	var entries []indexEntry
	if listed.Decode(&entries) != nil {
		return nil, fmt.Errorf("index.yaml:%d: the entries of %s are malformed", listed.Line, chart)
	}
	return entries, nil
}

func noSuchChart(chart string, charts []string) error {
	return fmt.Errorf("the repository has no chart %q%s", chart, suggest.Hint(chart, charts))
}

package generated

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// region is a stretch of generated text between stretches of fixed text.
type region struct {
	start, end int
	// token is the result that fills the region, or nil if no single one does.
	token *token
	// draws are what the region was made from, in the order of their calls.
	draws []*call
}

// regionsOf joins the spans that overlap.
func regionsOf(spans []span) []region {
	spans = slices.Clone(spans)
	slices.SortStableFunc(spans, func(a, b span) int { return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(b.end, a.end)) })
	var regions []region
	for _, next := range spans {
		if len(regions) == 0 || next.start >= regions[len(regions)-1].end {
			regions = append(regions, region{start: next.start, end: next.end, token: next.token})
		}
		last := &regions[len(regions)-1]
		if next.end > last.end {
			last.end = next.end
			last.token = nil
		}
		last.draws = append(last.draws, next.call.draws()...)
	}
	for i := range regions {
		slices.SortFunc(regions[i].draws, func(a, b *call) int { return cmp.Compare(a.order, b.order) })
		regions[i].draws = slices.Compact(regions[i].draws)
	}
	return regions
}

// sighting is the first occurrence of a draw in a text.
type sighting struct {
	draw *call
	// whole says that the text holds nothing else.
	whole         bool
	before, after []string
}

// label is the word that introduces the draw, which in a Secret's YAML is its key.
func (s sighting) label() string {
	if len(s.before) == 0 {
		return ""
	}
	return s.before[len(s.before)-1]
}

// mostWords is how many words on each side of a draw are noted.
const mostWords = 16

var (
	// word takes any character outside ASCII for a letter. Unicode's classes would cost every command a millisecond at start.
	word = regexp.MustCompile(`[\w[:^ascii:]][\w[:^ascii:].-]*`)
	// itemBoundary parts the items of a list in YAML, JSON or INI. The words of a neighbour say nothing of a draw.
	itemBoundary = regexp.MustCompile(`\n\s*- |[{}]|\n\s*\n|\n\[`)
)

// sightingsIn returns the draws of a text in order, each with the fixed words around it.
func sightingsIn(text string, regions []region) []sighting {
	var sightings []sighting
	seen := map[*call]bool{}
	for i, found := range regions {
		before, after := fixedTextAround(text, regions, i)
		items := itemBoundary.Split(before, -1)
		leading := word.FindAllString(items[len(items)-1], -1)
		around := sighting{
			whole:  len(regions) == 1 && strings.TrimSpace(before+after) == "",
			before: leading[max(0, len(leading)-mostWords):],
			after:  word.FindAllString(itemBoundary.Split(after, 2)[0], mostWords),
		}
		for _, draw := range found.draws {
			if !seen[draw] {
				seen[draw] = true
				around.draw = draw
				sightings = append(sightings, around)
			}
		}
	}
	return sightings
}

// fixedTextAround returns the text between a region and each of its neighbours.
func fixedTextAround(text string, regions []region, index int) (before, after string) {
	from := 0
	if index > 0 {
		from = regions[index-1].end
	}
	to := len(text)
	if index+1 < len(regions) {
		to = regions[index+1].start
	}
	return text[from:regions[index].start], text[regions[index].end:to]
}

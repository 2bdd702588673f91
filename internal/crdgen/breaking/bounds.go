package breaking

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
)

// tighterBounds says what the new schema refuses of a value that the old one
// took, or returns "". It leaves an object's keys to comparePresence.
func (c *comparison) tighterBounds(before, after *schema) string {
	before = ownKeywords(before)
	after = ownKeywords(after)
	was := canonical(before)
	is := canonical(after)
	if was == is {
		return ""
	}
	verdict, known := c.verdicts[was+is]
	if !known {
		verdict = findRefused(before, after)
		c.verdicts[was+is] = verdict
	}
	return verdict
}

// ownKeywords returns the part of a schema that bounds the value itself.
func ownKeywords(s *schema) *schema {
	if shapeOf(s) == object {
		return &schema{Type: s.Type, MinProperties: s.MinProperties, MaxProperties: s.MaxProperties}
	}
	own := *s
	own.Description = ""
	own.XValidations = nil
	own.Properties = nil
	own.Items = nil
	own.AdditionalProperties = nil
	return &own
}

func canonical(s *schema) string {
	// The schema came from JSON, so it encodes.
	text, _ := json.Marshal(s)
	return string(text)
}

func findRefused(before, after *schema) string {
	if looksInside(after) {
		return "its constraints on its elements have changed, and cannot be compared"
	}
	parts := append(partsOf(before), partsOf(after)...)
	texts, err := stringSamples(parts, formatsOf(before))
	if err != nil {
		return fmt.Sprintf("its patterns cannot be compared (%v)", err)
	}
	booleans := []sample{{shape: boolean, example: "false"}, {shape: boolean, boolean: true, example: "true"}}
	for _, value := range slices.Concat(booleans, numberSamples(parts), texts, collectionSamples(parts)) {
		if accepts(before, value) && !accepts(after, value) {
			return "it now refuses " + value.example + newFormat(before, after)
		}
	}
	return ""
}

func partsOf(s *schema) []*schema {
	var parts []*schema
	eachPart(s, func(part *schema) { parts = append(parts, part) })
	return parts
}

// looksInside reports whether a schema constrains what a sample leaves out.
func looksInside(s *schema) bool {
	return slices.ContainsFunc(partsOf(s), func(part *schema) bool { return len(part.Properties) > 0 || elementOf(part) != nil })
}

func formatsOf(s *schema) []string {
	var formats []string
	for _, part := range partsOf(s) {
		if isStringFormat(part.Format) {
			formats = append(formats, part.Format)
		}
	}
	return formats
}

// newFormat qualifies an example, since samples are not checked against formats.
func newFormat(before, after *schema) string {
	for _, format := range formatsOf(after) {
		if !slices.Contains(formatsOf(before), format) {
			return ", or any string that lacks the format " + format
		}
	}
	return ""
}

// numberSamples returns each number that the schemas name, and its neighbours.
// Between two of them, a schema's verdict cannot change.
func numberSamples(parts []*schema) []sample {
	named := []float64{0, math.MinInt32, math.MaxInt32}
	steps := []float64{1}
	for _, part := range parts {
		named = append(named, enumMembers[float64](part)...)
		for _, bound := range []*float64{part.Minimum, part.Maximum} {
			if bound != nil {
				named = append(named, *bound)
			}
		}
		if part.MultipleOf != nil && *part.MultipleOf > 0 {
			steps = append(steps, *part.MultipleOf)
		}
	}
	var round, fine []float64
	for _, n := range named {
		for _, step := range steps {
			nearest := math.Round(n/step) * step
			round = append(round, nearest-step, nearest, nearest+step)
		}
		fine = append(fine, n, n-0.5, n+0.5, math.Nextafter(n, math.Inf(-1)), math.Nextafter(n, math.Inf(1)))
	}
	// The first one refused is the example, so the plainest come first.
	slices.SortFunc(round, func(a, b float64) int { return cmp.Compare(math.Abs(a), math.Abs(b)) })
	var samples []sample
	for _, n := range append(round, fine...) {
		samples = append(samples, sample{shape: number, number: n, example: formatNumber(n)})
	}
	return samples
}

func formatNumber(n float64) string {
	if n == math.Trunc(n) && math.Abs(n) < 1e21 {
		return strconv.FormatFloat(n, 'f', -1, 64)
	}
	return strconv.FormatFloat(n, 'g', -1, 64)
}

// sizesAround returns 0, 1, each bound and its neighbours, in order.
func sizesAround(bounds []*int64) []int64 {
	sizes := []int64{0, 1}
	for _, bound := range bounds {
		if bound != nil {
			sizes = append(sizes, *bound-1, *bound, *bound+1)
		}
	}
	sizes = slices.DeleteFunc(sizes, func(size int64) bool { return size < 0 })
	slices.Sort(sizes)
	return slices.Compact(sizes)
}

func collectionSamples(parts []*schema) []sample {
	var bounds []*int64
	for _, part := range parts {
		bounds = append(bounds, part.MinItems, part.MaxItems, part.MinProperties, part.MaxProperties)
	}
	var samples []sample
	for _, size := range sizesAround(bounds) {
		samples = append(samples,
			sample{shape: list, size: size, example: fmt.Sprintf("a list of length %d", size)},
			sample{shape: object, size: size, example: fmt.Sprintf("a map of size %d", size)})
	}
	return samples
}

// stringSamples returns a string for each way of matching the schemas' patterns,
// at its shortest and at each length near a bound.
func stringSamples(parts []*schema, formats []string) ([]sample, error) {
	var patterns []string
	var bounds []*int64
	for _, part := range parts {
		bounds = append(bounds, part.MinLength, part.MaxLength)
		if part.Pattern != "" {
			patterns = append(patterns, part.Pattern)
		}
		if len(part.Enum) > 0 {
			patterns = append(patterns, enumPattern(part))
		}
	}
	slices.Sort(patterns)
	states, err := explore(slices.Compact(patterns))
	if err != nil {
		return nil, err
	}
	var samples []sample
	for _, state := range states {
		size := int64(len(state.shortest))
		samples = append(samples, sample{shape: text, size: size, matches: state.matches, formats: formats, example: strconv.Quote(string(state.shortest))})
	}
	sizes := sizesAround(bounds)
	for i, reached := range reachedAt(states, sizes) {
		for _, state := range reached {
			example := fmt.Sprintf("a string of length %d", sizes[i])
			samples = append(samples, sample{shape: text, size: sizes[i], matches: state.matches, formats: formats, example: example})
		}
	}
	return samples, nil
}

package mask

import (
	"regexp"
	"slices"
	"strings"
)

// A scalar this long is hidden wherever it stands. A shorter one is hidden
// only as a whole word, or the value "a" would leave no message readable.
const distinctive = 6

type span struct{ start, end int }

func occurrences(text, part string) []span {
	var spans []span
	for from := 0; part != ""; from++ {
		at := strings.Index(text[from:], part)
		if at < 0 {
			break
		}
		from += at
		spans = append(spans, span{from, from + len(part)})
	}
	return spans
}

func (s span) isWord(text string) bool {
	joins := func(a, b int) bool {
		return a >= 0 && b < len(text) && isAlphanumeric(text[a]) && isAlphanumeric(text[b])
	}
	return !joins(s.start-1, s.start) && !joins(s.end-1, s.end)
}

func isAlphanumeric(c byte) bool {
	return '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}

// positions are the file names, line numbers and value paths that say where a fault is.
var positions = regexp.MustCompile(`(?m)[\w./-]+\.(?:ya?ml|tpl|cue|star|json|txt)(?::\d+){1,2}|"[\w./-]+\.(?:ya?ml|tpl)"|\bline \d+|^\s*\d+ \||\.Values(?:\.\w+)+`)

type spans []span

func keptSpans(message string, names []string) spans {
	var kept spans
	for _, at := range positions.FindAllStringIndex(message, -1) {
		kept = append(kept, span{at[0], at[1]})
	}
	for _, name := range names {
		kept = append(kept, occurrences(message, name)...)
	}
	return kept
}

// cover reports whether inner is a part, and not the whole, of one of the spans.
func (s spans) cover(inner span) bool {
	return slices.ContainsFunc(s, func(outer span) bool {
		return outer != inner && outer.start <= inner.start && inner.end <= outer.end
	})
}

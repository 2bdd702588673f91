package mask

import (
	"regexp"
	"slices"
	"strings"
)

// A scalar this long is hidden wherever it stands. A shorter one is hidden
// only as a whole word, or the value "a" would leave no message readable.
const distinctive = 6

// span is a range of bytes in a message.
type span struct{ start, end int }

// occurrences finds every place where part stands, overlapping ones too.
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

// isWord reports whether neither end of the span lies inside a word.
func (s span) isWord(text string) bool {
	return !insideWord(text, s.start) && !insideWord(text, s.end)
}

func insideWord(text string, offset int) bool {
	if offset == 0 || offset == len(text) {
		return false
	}
	return isAlphanumeric(text[offset-1]) && isAlphanumeric(text[offset])
}

func isAlphanumeric(c byte) bool {
	isDigit := '0' <= c && c <= '9'
	isLower := 'a' <= c && c <= 'z'
	isUpper := 'A' <= c && c <= 'Z'
	return isDigit || isLower || isUpper
}

// positions are the file names, line numbers and value paths that say where a fault is.
var positions = regexp.MustCompile(`(?m)[\w./-]+\.(?:ya?ml|tpl|cue|star|json|txt)(?::\d+){1,2}|"[\w./-]+\.(?:ya?ml|tpl)"|\bline \d+|^\s*\d+ \||\.Values(?:\.\w+)+`)

type spans []span

// keptSpans are the parts of a message that a reader needs to find the fault.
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

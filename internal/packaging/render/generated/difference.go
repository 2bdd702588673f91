package generated

import "strings"

// spansOf returns where a draw is in the text, given what both became in a trial.
func (t *text) spansOf(draw *call, changed, changedResult string) []span {
	own := &token{call: draw}
	result := own.text()
	var occurrences []span
	for from := 0; result != ""; {
		at := strings.Index(t.content[from:], result)
		if at < 0 {
			break
		}
		from += at + len(result)
		occurrences = append(occurrences, span{start: from - len(result), end: from, token: own, call: draw})
	}
	if strings.ReplaceAll(t.content, result, changedResult) == changed {
		return occurrences
	}
	for _, found := range occurrences {
		if t.content[:found.start]+changedResult+t.content[found.end:] == changed {
			return []span{found}
		}
	}
	return []span{t.opaqueSpan(draw, changed)}
}

// opaqueSpan returns where the text follows a draw that was transformed in an unknown way.
func (t *text) opaqueSpan(draw *call, changed string) span {
	first, last := differingRange(t.content, changed)
	// The draw may have gone into a result that is known, such as a hash.
	for _, known := range t.spans {
		if known.start <= first && first < known.end {
			return span{start: known.start, end: known.end, call: draw}
		}
	}
	return span{start: wordStart(t.content, first), end: wordEnd(t.content, first, last), call: draw}
}

// differingRange returns the part of a that lies between what it shares with b at each end.
func differingRange(a, b string) (first, last int) {
	for first < min(len(a), len(b)) && a[first] == b[first] {
		first++
	}
	shared := 0
	for shared < min(len(a), len(b))-first && a[len(a)-1-shared] == b[len(b)-1-shared] {
		shared++
	}
	return first, len(a) - shared
}

// separators end the words to which a range is widened, since two random texts may start or end alike.
const separators = " \t\n\"':,;@"

func wordStart(text string, at int) int {
	return strings.LastIndexAny(text[:at], separators) + 1
}

// wordEnd stays on the line of the first difference: other draws may lie between that and the last.
func wordEnd(text string, first, last int) int {
	if line := strings.IndexByte(text[first:last], '\n'); line >= 0 {
		return first + line
	}
	if rest := strings.IndexAny(text[last:], separators); rest >= 0 {
		return last + rest
	}
	return len(text)
}

package generated

import (
	"strings"
)

const (
	// shortestToken is the length from which a result is too long to occur in a text by chance.
	shortestToken = 8
	// shortestWhole is the same for being equal to a whole text.
	shortestWhole = 4
)

// token is one part of a call's result, as it can be found in a text.
type token struct {
	call *call
	part int
	// mark is the part itself or, for PEM, one line of it, which survives indenting and escaping.
	mark  string
	isPEM bool
}

func (t *token) text() string { return string(t.call.value.Parts[t.part]) }

// anchor is where in the mark the index reads its key. The ends may be fixed text.
func (t *token) anchor() int { return (len(t.mark) - shortestToken) / 2 }

// tokenIndex finds every token in a text with one scan, however many there are.
type tokenIndex struct {
	whole    map[string]*token
	byAnchor map[string][]*token
}

func newTokenIndex() tokenIndex {
	return tokenIndex{whole: map[string]*token{}, byAnchor: map[string][]*token{}}
}

func (x tokenIndex) add(made *call) {
	if made.id.name == "now" {
		// Templates print a time in a format of their own, so only a probe finds it.
		return
	}
	for part, data := range made.value.Parts {
		text := string(data)
		// The first call that gave a text is the one that it comes from.
		if len(text) < shortestWhole || x.whole[text] != nil {
			continue
		}
		added := &token{call: made, part: part, mark: text, isPEM: strings.HasPrefix(text, pemBegin)}
		if added.isPEM {
			added.mark = lastLongestLine(text)
		}
		x.whole[text] = added
		if len(added.mark) >= shortestToken {
			key := added.mark[added.anchor():][:shortestToken]
			x.byAnchor[key] = append(x.byAnchor[key], added)
		}
	}
}

// lastLongestLine returns a line of PEM that holds key material, and not a header that others share.
func lastLongestLine(text string) string {
	var longest string
	for line := range strings.SplitSeq(text, "\n") {
		if len(line) >= len(longest) {
			longest = line
		}
	}
	return longest
}

// span is a stretch of a text that depends on a call.
type span struct {
	start, end int
	// token is nil when the text is not the call's result, but made from it in an unknown way.
	token *token
	call  *call
}

// find returns where the tokens occur in a text.
func (x tokenIndex) find(text string) []span {
	if len(x.byAnchor) == 0 {
		return nil
	}
	var found []span
	for at := 0; at+shortestToken <= len(text); at++ {
		for _, candidate := range x.byAnchor[text[at:at+shortestToken]] {
			start := at - candidate.anchor()
			if start < 0 || !strings.HasPrefix(text[start:], candidate.mark) {
				continue
			}
			occurrence := span{start: start, end: start + len(candidate.mark), token: candidate, call: candidate.call}
			if candidate.isPEM {
				occurrence = wholePEM(text, occurrence)
			}
			found = append(found, occurrence)
		}
	}
	return found
}

const (
	pemBegin  = "-----BEGIN "
	pemEnd    = "-----END "
	pemDashes = "-----"
)

// wholePEM widens the span of one line to the block around it.
func wholePEM(text string, line span) span {
	start := strings.LastIndex(text[:line.start], pemBegin)
	length := pemLength(text[line.end:])
	if start < 0 || length < 0 {
		line.token = nil
		return line
	}
	line.start = start
	line.end += length
	return line
}

// pemLength returns how much of a text comes up to the end of its first END line, or -1.
func pemLength(text string) int {
	_, label, hasEnd := strings.Cut(text, pemEnd)
	_, rest, isClosed := strings.Cut(label, pemDashes)
	if !hasEnd || !isClosed {
		return -1
	}
	return len(text) - len(rest)
}

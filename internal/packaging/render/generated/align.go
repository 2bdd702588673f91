package generated

import (
	"strings"
)

// counterparts returns what a live text has in the place of each region of a
// rendered one, by the region's index. It leaves out those that it cannot be sure of.
func counterparts(rendered string, regions []region, live string) map[int]string {
	if found, ok := alignExactly(rendered, regions, live); ok {
		return found
	}
	// The text around the draws has changed too, such as the host in a URL.
	found := map[int]string{}
	for i := range regions {
		if text, ok := findByContext(rendered, regions, i, live); ok {
			found[i] = text
		}
	}
	return found
}

// alignExactly succeeds if the two texts differ in the regions alone.
func alignExactly(rendered string, regions []region, live string) (map[int]string, bool) {
	found := map[int]string{}
	rest := live
	for i, current := range regions {
		before, after := fixedTextAround(rendered, regions, i)
		if i == 0 {
			var ok bool
			if rest, ok = strings.CutPrefix(rest, before); !ok {
				return nil, false
			}
		}
		length := current.end - current.start
		switch {
		case current.token != nil && current.token.isPEM:
			length = pemLength(rest)
		case i == len(regions)-1:
			length = len(rest) - len(after)
		case length > len(rest) || !strings.HasPrefix(rest[length:], after):
			length = strings.Index(rest, after)
		}
		if length <= 0 || !strings.HasPrefix(rest[length:], after) {
			return nil, false
		}
		found[i] = rest[:length]
		// In a file whose lines come and go, what is left over would pass for a long password.
		isOneLine := !strings.Contains(rendered[current.start:current.end], "\n")
		isWhole := len(regions) == 1 && before+after == ""
		if !isWhole && isOneLine && !looksLike(found[i], rendered[current.start:current.end]) {
			return nil, false
		}
		rest = rest[length+len(after):]
	}
	return found, strings.TrimSpace(rest) == ""
}

// looksLike reports whether a live text could be a result like the rendered
// one: it is as long, or it is one word.
func looksLike(live, rendered string) bool {
	if strings.Contains(live, "\n") {
		return false
	}
	return len(live) == len(rendered) || !strings.ContainsAny(live, separators)
}

// findByContext looks for a region by the text before it. It takes the shortest
// run of whole words that occurs once in each text.
func findByContext(rendered string, regions []region, index int, live string) (string, bool) {
	current := regions[index]
	before, after := fixedTextAround(rendered, regions, index)
	words := word.FindAllStringIndex(before, -1)
	start := -1
	if current.start == 0 {
		start = 0
	}
	for i := len(words) - 1; i >= max(0, len(words)-mostWords) && start < 0; i-- {
		context := before[words[i][0]:]
		inLive := endsOf(live, context)
		if len(inLive) == 1 && len(endsOf(rendered, context)) == 1 {
			start = inLive[0]
		}
	}
	if start < 0 {
		return "", false
	}
	rest := live[start:]
	if current.token != nil && current.token.isPEM {
		length := pemLength(rest)
		return rest[:max(length, 0)], length > 0 && strings.HasPrefix(rest, pemBegin)
	}
	length := current.end - current.start
	if length > len(rest) || strings.Contains(rest[:length], "\n") {
		return "", false
	}
	// The result must end where it did: at the same character, or at the end of a line.
	next := rest[length:]
	endsLine := next == "" || next[0] == '\n'
	return rest[:length], endsLine || after != "" && next[0] == after[0]
}

// endsOf returns where each occurrence of a context ends, if it starts a word.
func endsOf(text, context string) []int {
	var ends []int
	for from := 0; ; {
		at := strings.Index(text[from:], context)
		if at < 0 {
			return ends
		}
		start := from + at
		from = start + len(context)
		if start == 0 || !word.MatchString(text[start-1:start]) {
			ends = append(ends, from)
		}
	}
}

// plainPEM undoes the indenting or escaping of a PEM block in a file.
func plainPEM(text string) string {
	var plain strings.Builder
	for line := range strings.Lines(strings.ReplaceAll(text, `\n`, "\n")) {
		plain.WriteString(strings.TrimSpace(line) + "\n")
	}
	return plain.String()
}

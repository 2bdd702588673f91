package generated

import (
	"slices"
	"strings"
)

const (
	// shortestLoop is how many short draws in a row are taken for one password's letters.
	shortestLoop = 8
	// loopTrials is how often a probe of such letters is repeated before it is believed.
	loopTrials = 5
)

// makeOneWord reports whether the suspects are letters of one password. They are
// then placed together, since a probe for each would pass the limit.
func (s *settler) makeOneWord(l *layout, suspects []*call, changes map[*text]string) bool {
	loop := suspects[0].loop
	if len(suspects) < shortestLoop || suspects[len(suspects)-1].loop != loop || !isOneWord(changes) {
		return false
	}
	if len(suspects) == l.loopSizes[loop] {
		return true
	}
	// A part of a loop may reach one letter into the next password, and that letter may not have changed.
	for range loopTrials - 1 {
		again, _ := s.trial(l, suspects)
		if len(again) != len(changes) || !isOneWord(again) {
			return false
		}
	}
	return true
}

// isOneWord reports whether each text changed within one word, and every field in the same one.
func isOneWord(changes map[*text]string) bool {
	var words []string
	for changed, content := range changes {
		first, last := differingRange(changed.content, content)
		if strings.ContainsAny(changed.content[first:last], separators) {
			return false
		}
		if changed.id.isField() {
			words = append(words, changed.content[wordStart(changed.content, first):wordEnd(changed.content, first, last)])
		}
	}
	return len(slices.Compact(words)) <= 1
}

// middleOf returns where to halve the suspects. It keeps a loop's draws together if it can.
func middleOf(suspects []*call) int {
	middle := len(suspects) / 2
	for distance := range middle + 1 {
		for _, at := range []int{middle - distance, middle + distance} {
			if at > 0 && at < len(suspects) && suspects[at-1].loop != suspects[at].loop {
				return at
			}
		}
	}
	return middle
}

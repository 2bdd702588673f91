package generated

import (
	"fmt"
	"slices"
)

// mostProbes bounds the extra passes of one step. It is enough for 100 draws
// that are too short to search for, or pass through a function that is not followed.
const mostProbes = 200

// probeUnplaced looks for the draws whose text is in no Secret.
func (s *settler) probeUnplaced(l *layout) {
	isHashed := map[*call]bool{}
	for _, found := range l.texts {
		for _, seen := range found.sightings() {
			isHashed[seen.draw] = true
		}
	}
	l.loopSizes = map[int]int{}
	for _, draw := range l.pass.draws {
		l.loopSizes[draw.loop]++
	}
	var hashed, unseen []*call
	for _, draw := range l.unplaced() {
		switch {
		case draw.isPEM:
			// A certificate is always found by its text, and a new one is slow to make.
		case isHashed[draw]:
			hashed = append(hashed, draw)
		default:
			unseen = append(unseen, draw)
		}
	}
	// The first kind is known to change a checksum, which would hide whether the second does.
	s.probe(l, hashed)
	s.probe(l, unseen)
}

// probe draws the suspects again and sees which texts change. If any does, it
// halves the suspects until it knows which ones each text follows.
func (s *settler) probe(l *layout, suspects []*call) {
	if len(suspects) == 0 {
		return
	}
	changes, trial := s.trial(l, suspects)
	// A template may reduce a draw to one letter, which then often comes up again.
	inLoop := l.loopSizes[suspects[0].loop] >= shortestLoop
	for tries := 1; inLoop && len(changes) == 0 && len(suspects) < shortestLoop && tries < loopTrials; tries++ {
		changes, trial = s.trial(l, suspects)
	}
	switch {
	case len(changes) == 0:
	case len(suspects) == 1:
		for changed, content := range changes {
			changed.spans = append(changed.spans, changed.spansOf(suspects[0], content, trial.resultOf(suspects[0].id))...)
		}
	case s.makeOneWord(l, suspects, changes):
		for changed, content := range changes {
			for _, suspect := range suspects {
				changed.spans = append(changed.spans, changed.opaqueSpan(suspect, content))
			}
		}
	default:
		half := middleOf(suspects)
		s.probe(l, suspects[:half])
		s.probe(l, suspects[half:])
	}
}

// trial renders with the suspects drawn again, and returns the texts that change.
func (s *settler) trial(l *layout, suspects []*call) (map[*text]string, *Pass) {
	if s.probes >= mostProbes {
		s.warn(fmt.Sprintf("after %d trial renders, some random values are still not traced to a Secret's key, so they are not kept; "+
			"make each at least %d characters long", mostProbes, shortestToken))
		return nil, nil
	}
	s.probes++
	next := planOf(l.pass)
	avoid := plan{}
	for _, suspect := range suspects {
		avoid[suspect.id] = suspect.value
		delete(next, suspect.id)
	}
	trial, err := s.sketch(next, avoid)
	if err != nil {
		// A template that fails on other random values tells nothing.
		return nil, nil
	}
	return l.changesIn(s.textsOf(trial), suspects), trial
}

// planOf returns the plan that repeats a pass.
func planOf(pass *Pass) plan {
	repeat := plan{}
	for _, draw := range pass.draws {
		repeat[draw.id] = draw.value
	}
	return repeat
}

func (p *Pass) resultOf(id callID) string {
	at := slices.IndexFunc(p.draws, func(draw *call) bool { return draw.id == id })
	if at < 0 {
		return ""
	}
	return string(p.draws[at].value.Parts[0])
}

// changesIn returns the texts that differ in a trial, with their new contents.
// It leaves out those in which a suspect was found already, such as what a checksum hashed.
func (l *layout) changesIn(trial []*text, suspects []*call) map[*text]string {
	contents := map[textID][]string{}
	for _, found := range trial {
		contents[found.id] = append(contents[found.id], found.content)
	}
	isSuspect := map[*call]bool{}
	for _, suspect := range suspects {
		isSuspect[suspect] = true
	}
	showsSuspect := func(found span) bool {
		return slices.ContainsFunc(found.call.draws(), func(draw *call) bool { return isSuspect[draw] })
	}
	changes := map[*text]string{}
	for _, found := range l.texts {
		// A chart may print one Secret twice, so an ID can have several contents.
		now := contents[found.id]
		differs := len(now) > 0 && !slices.Contains(now, found.content)
		if differs && !slices.ContainsFunc(found.spans, showsSuspect) {
			changes[found] = now[0]
		}
	}
	return changes
}

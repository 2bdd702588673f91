package generated

import (
	"fmt"
	"slices"
	"strings"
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
// halves the suspects until it knows which one each text follows.
func (s *settler) probe(l *layout, suspects []*call) {
	if len(suspects) == 0 {
		return
	}
	if s.probes >= mostProbes {
		s.warn(fmt.Sprintf("after %d trial renders, some random values are still not traced to a Secret's key, so they are not kept; "+
			"make each at least %d characters long", mostProbes, shortestToken))
		return
	}
	s.probes++
	trial := s.newPass(planOf(l.pass))
	trial.sketches = true
	trial.avoid = plan{}
	for _, suspect := range suspects {
		trial.avoid[suspect.id] = suspect.value
		delete(trial.plan, suspect.id)
	}
	// A template that fails on some random values tells nothing this time.
	if s.run(trial) != nil {
		return
	}
	changes := l.changesIn(s.textsOf(trial), suspects)
	switch {
	case len(changes) == 0:
	case len(suspects) > 1:
		half := len(suspects) / 2
		s.probe(l, suspects[:half])
		s.probe(l, suspects[half:])
	default:
		for changed, content := range changes {
			changed.spans = append(changed.spans, changed.spansOf(suspects[0], content, trial.resultOf(suspects[0].id))...)
		}
	}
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

// spansOf returns where a draw is in the text, given what both became in a trial.
func (t *text) spansOf(draw *call, changed, changedResult string) []span {
	own := &token{call: draw}
	result := own.text()
	first, last := differingRange(t.content, changed)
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
	// The draw was transformed. It may have gone into a result that is known, such as a hash.
	for _, known := range t.spans {
		if known.start <= first && first < known.end {
			return []span{{start: known.start, end: known.end, call: draw}}
		}
	}
	return []span{{start: wordStart(t.content, first), end: wordEnd(t.content, first, last), call: draw}}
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

package generated

import (
	"cmp"
	"slices"
)

// twins pairs each draw that was made only for a checksum with the one that it repeats.
//
// A chart restarts its pods by hashing a second run of its Secret's template,
// and that run draws again. Unless it gets the Secret's own values, the checksum
// changes at every render. The two runs print the same key before the draw.
func (l *layout) twins() map[*call]*call {
	var hashed []*text
	originals := map[introduction][]original{}
	var secret *text
	for _, found := range l.texts {
		switch {
		case found.id.hash != callID{}:
			hashed = append(hashed, found)
			continue
		case !found.id.isField():
			// A Secret's fields follow its YAML.
			secret = found
		}
		for _, seen := range found.sightings() {
			if found.id.isField() {
				// Quoting can hide a draw in the YAML, but its key is known.
				seen.before = []string{found.id.field.Key}
			}
			if l.places[seen.draw] != nil && secret != nil {
				originals[introductionOf(seen)] = append(originals[introductionOf(seen)], original{sighting: seen, secret: secret})
			}
		}
	}
	twins := map[*call]*call{}
	words := wordSets{}
	for _, found := range hashed {
		ranked := map[introduction]*ranking{}
		used := map[*call]bool{}
		for _, seen := range found.sightings() {
			key := introductionOf(seen)
			isSettled := l.places[seen.draw] != nil || twins[seen.draw] != nil
			if isSettled || key.label == "" || len(originals[key]) == 0 {
				continue
			}
			if ranked[key] == nil {
				ranked[key] = rank(originals[key], found, words)
			}
			best := ranked[key].best(seen, used)
			twins[seen.draw] = best
			used[best] = true
		}
	}
	return twins
}

// ranking orders the originals of one key for one hashed text. Several Secrets
// may have a key of that name, and the one that reads most like the text is meant.
type ranking struct {
	all []original
	// free starts at the first that no twin has taken.
	free []original
}

func rank(candidates []original, hashed *text, words wordSets) *ranking {
	ranked := slices.Clone(candidates)
	for i := range ranked {
		ranked[i].likeness = words.likeness(ranked[i].secret, hashed)
	}
	slices.SortStableFunc(ranked, func(a, b original) int { return cmp.Compare(b.likeness, a.likeness) })
	return &ranking{all: ranked, free: ranked}
}

// best returns the draw that a sighting most likely repeats.
func (r *ranking) best(seen sighting, used map[*call]bool) *call {
	// Looking no further keeps a checksum over thousands of Secrets linear.
	const mostCompared = 64
	for len(r.free) > 0 && used[r.free[0].draw] {
		r.free = r.free[1:]
	}
	candidates := r.free
	if len(candidates) == 0 {
		candidates = r.all
	}
	return slices.MaxFunc(candidates[:min(len(candidates), mostCompared)], func(a, b original) int {
		return cmp.Or(
			compareBools(used[b.draw], used[a.draw]),
			cmp.Compare(a.likeness, b.likeness),
			cmp.Compare(sharedEnd(a.before, seen.before), sharedEnd(b.before, seen.before)),
		)
	}).draw
}

// introduction is what a twin and its original must have in common.
type introduction struct{ family, label string }

func introductionOf(seen sighting) introduction { return introduction{seen.draw.family, seen.label()} }

// original is a draw as it stands in a Secret's YAML.
type original struct {
	sighting

	secret *text
	// likeness is that of the Secret to the hashed text at hand.
	likeness float64
}

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

// sharedEnd counts the words that two lists end with.
func sharedEnd(a, b []string) int {
	count := 0
	for count < min(len(a), len(b)) && a[len(a)-1-count] == b[len(b)-1-count] {
		count++
	}
	return count
}

// wordSets caches the fixed words of each text.
type wordSets map[*text]map[string]bool

func (w wordSets) of(found *text) map[string]bool {
	if w[found] != nil {
		return w[found]
	}
	w[found] = map[string]bool{}
	regions := regionsOf(found.spans)
	if len(regions) == 0 {
		regions = []region{{}}
	}
	for i := range regions {
		before, after := fixedTextAround(found.content, regions, i)
		for _, each := range word.FindAllString(before+" "+after, -1) {
			w[found][each] = true
		}
	}
	return w[found]
}

// likeness is the share of a Secret's words that a hashed text has too, and the other way round.
func (w wordSets) likeness(secret, hashed *text) float64 {
	shared := 0
	for each := range w.of(secret) {
		if w.of(hashed)[each] {
			shared++
		}
	}
	return float64(shared) / float64(len(w.of(secret))+len(w.of(hashed)))
}

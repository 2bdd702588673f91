package generated

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// group names the draws of one family in one field.
type group struct {
	Field

	family string
}

// occupant is a kept value, or a draw, at one place.
type occupant struct {
	Place

	kept *Value
	draw *call
}

// claim is the evidence that a draw is the one that a kept value came from.
type claim struct {
	draw *call
	kept *Value
	// shared counts the fields that both stand in, and whole those that hold nothing else.
	shared, whole int
}

// match returns the kept value of each draw that has one.
func match(l *layout, kept []Value) map[*call]*Value {
	claims := claimsOf(l, kept)
	slices.SortStableFunc(claims, func(a, b *claim) int { return cmp.Or(cmp.Compare(b.whole, a.whole), cmp.Compare(b.shared, a.shared)) })
	matched := map[*call]*Value{}
	taken := map[*Value]bool{}
	for _, c := range claims {
		// With no field of its own in common, a claim rests on a URL or a file
		// that may now show another password. The value must not move for that.
		haveOwnFields := hasWholeField(c.kept.Places) && hasWholeField(l.places[c.draw])
		wouldMove := c.whole == 0 && (taken[c.kept] || haveOwnFields)
		if matched[c.draw] == nil && !wouldMove {
			matched[c.draw] = c.kept
			taken[c.kept] = true
		}
	}
	return matched
}

func hasWholeField(places []Place) bool {
	return slices.ContainsFunc(places, func(place Place) bool { return place.Whole })
}

func claimsOf(l *layout, kept []Value) []*claim {
	earlier := map[group][]occupant{}
	for i, value := range kept {
		for _, place := range value.Places {
			key := group{place.Field, functions[value.Function].family}
			earlier[key] = append(earlier[key], occupant{Place: place, kept: &kept[i]})
		}
	}
	var groups []group
	current := map[group][]occupant{}
	for _, draw := range l.pass.draws {
		for _, place := range l.places[draw] {
			key := group{place.Field, draw.family}
			if current[key] == nil {
				groups = append(groups, key)
			}
			current[key] = append(current[key], occupant{Place: place, draw: draw})
		}
	}
	var claims []*claim
	byParties := map[claim]*claim{}
	for _, key := range groups {
		for _, paired := range pair(earlier[key], current[key]) {
			parties := claim{draw: paired.now.draw, kept: paired.then.kept}
			if byParties[parties] == nil {
				byParties[parties] = &claim{draw: parties.draw, kept: parties.kept}
				claims = append(claims, byParties[parties])
			}
			byParties[parties].shared++
			if paired.now.Whole && paired.then.Whole {
				byParties[parties].whole++
			}
		}
	}
	return claims
}

type pairing struct{ then, now occupant }

// pair matches the draws of one field with the values that it held. Most fields
// have one of each. In a file with several, the surest evidence goes first.
func pair(then, now []occupant) []pairing {
	byIndex := func(a, b occupant) int { return cmp.Compare(a.Index, b.Index) }
	slices.SortStableFunc(now, byIndex)
	p := pairer{then: then, now: now, usedThen: map[int]bool{}, usedNow: map[int]bool{}}

	p.inOrder(func(o occupant) string { return strings.Join(o.Before, " ") + "\n" + strings.Join(o.After, " ") })
	for count := mostWords; count > 0; count-- {
		p.ifUnique(func(o occupant) []string { return o.Before[max(0, len(o.Before)-count):] })
	}
	// What follows a draw belongs to the next item, unless nothing before it tells the items apart.
	sameStart := !slices.ContainsFunc(now, func(o occupant) bool { return !slices.Equal(o.Before, now[0].Before) })
	for count := mostWords; sameStart && count > 0; count-- {
		p.ifUnique(func(o occupant) []string { return o.After[:min(count, len(o.After))] })
	}
	// The text around a draw has changed, and it still has the same place among as many.
	// An idle value among several is that of an item that has gone, and a new item must not inherit it.
	p.inOrder(func(o occupant) string {
		isGone := o.kept != nil && o.kept.Idle && o.Of > 1
		return fmt.Sprint(o.Index, o.Of, isGone)
	})
	return p.pairs
}

type pairer struct {
	then, now         []occupant
	usedThen, usedNow map[int]bool
	pairs             []pairing
}

func (p *pairer) add(then, now int) {
	if !p.usedThen[then] && !p.usedNow[now] {
		p.usedThen[then] = true
		p.usedNow[now] = true
		p.pairs = append(p.pairs, pairing{p.then[then], p.now[now]})
	}
}

// inOrder pairs the free occupants that have the same key, first with first.
func (p *pairer) inOrder(key func(occupant) string) {
	waiting := map[string][]int{}
	for i, o := range p.then {
		if !p.usedThen[i] {
			waiting[key(o)] = append(waiting[key(o)], i)
		}
	}
	for i, o := range p.now {
		if queue := waiting[key(o)]; len(queue) > 0 && !p.usedNow[i] {
			p.add(queue[0], i)
			waiting[key(o)] = queue[1:]
		}
	}
}

// ifUnique pairs the occupants whose words no other has, then or now.
func (p *pairer) ifUnique(words func(occupant) []string) {
	if len(p.pairs) == min(len(p.then), len(p.now)) {
		return
	}
	index := func(occupants []occupant) map[string][]int {
		byWords := map[string][]int{}
		for i, o := range occupants {
			key := strings.Join(words(o), " ")
			byWords[key] = append(byWords[key], i)
		}
		return byWords
	}
	then := index(p.then)
	now := index(p.now)
	for i, o := range p.now {
		key := strings.Join(words(o), " ")
		if key != "" && len(then[key]) == 1 && len(now[key]) == 1 {
			p.add(then[key][0], i)
		}
	}
}

package generated

import (
	"slices"

	"berth.dev/berth/internal/base/manifest"
)

// textID names a text that draws are looked for in. One of its fields is set.
type textID struct {
	// field is a Secret's key, whose text is decoded.
	field Field
	// document is a Secret as the template printed it.
	document manifest.ID
	// hash is a call, whose text is what it hashed.
	hash callID
}

func (id textID) isField() bool { return id.field != Field{} }

// text is one text of one pass, with the spans that depend on draws.
type text struct {
	id      textID
	content string
	spans   []span
}

func (t *text) sightings() []sighting { return sightingsIn(t.content, regionsOf(t.spans)) }

// textsOf returns the texts of a pass, with no spans yet.
func (s *settler) textsOf(pass *Pass) []*text {
	var texts []*text
	for _, doc := range objectsOf(pass.stream) {
		if !IsSecret(doc) {
			continue
		}
		texts = append(texts, &text{id: textID{document: doc.ID()}, content: string(doc.Text)})
		for _, field := range pass.fieldsOf(doc, s.namespace) {
			texts = append(texts, &text{id: textID{field: field.Field}, content: field.text})
		}
	}
	for _, made := range pass.calls {
		if made.isHash {
			texts = append(texts, &text{id: textID{hash: made.id}, content: made.input})
		}
	}
	return texts
}

// layout says where the draws of one pass ended up.
type layout struct {
	pass  *Pass
	texts []*text
	// places has an entry for each draw that reached a Secret.
	places map[*call][]Place
	// loopSizes counts the draws of each call.loop.
	loopSizes map[int]int
	// later caches what the following steps make of the pass's output.
	later manifest.Stream
}

// locate finds the Secret fields that each draw of a pass reached.
func (s *settler) locate(pass *Pass) *layout {
	l := &layout{pass: pass, texts: s.textsOf(pass)}
	for _, found := range l.texts {
		found.spans = pass.tokens.find(found.content)
	}
	l.place()
	s.probeUnplaced(l)
	l.place()
	s.followLaterSteps(l)
	return l
}

// place works out the places from the spans found so far.
func (l *layout) place() {
	l.places = map[*call][]Place{}
	for _, found := range l.texts {
		if !found.id.isField() {
			continue
		}
		sightings := found.sightings()
		total := map[string]int{}
		for _, seen := range sightings {
			total[seen.draw.family]++
		}
		earlier := map[string]int{}
		for _, seen := range sightings {
			family := seen.draw.family
			l.places[seen.draw] = append(l.places[seen.draw], Place{
				Field: found.id.field, Whole: seen.whole,
				Index: earlier[family], Of: total[family],
				Before: seen.before, After: seen.after,
			})
			earlier[family]++
		}
	}
}

func (l *layout) unplaced() []*call {
	return slices.DeleteFunc(slices.Clone(l.pass.draws), func(draw *call) bool { return l.places[draw] != nil })
}

// followLaterSteps places the draws that only a later step puts in a Secret.
func (s *settler) followLaterSteps(l *layout) {
	if s.request.Later == nil || len(l.unplaced()) == len(l.twins()) {
		return
	}
	for _, doc := range s.finalObjects(l) {
		if !IsSecret(doc) {
			continue
		}
		for _, field := range l.pass.fieldsOf(doc, s.namespace) {
			spans := l.pass.tokens.find(field.text)
			isNews := func(found span) bool {
				return slices.ContainsFunc(found.call.draws(), func(draw *call) bool { return l.places[draw] == nil })
			}
			if slices.ContainsFunc(spans, isNews) {
				l.texts = append(l.texts, &text{id: textID{field: field.Field}, content: field.text, spans: spans})
			}
		}
	}
	l.place()
}

// finalObjects returns a pass's objects as they will be applied.
func (s *settler) finalObjects(l *layout) manifest.Stream {
	if l.later == nil && s.request.Later != nil {
		l.later = objectsOf(s.request.Later(l.pass.stream))
	}
	if len(l.later) == 0 {
		l.later = objectsOf(l.pass.stream)
	}
	return l.later
}

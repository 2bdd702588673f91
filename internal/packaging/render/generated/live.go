package generated

import (
	"encoding/base64"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/packaging/render/facts"
)

// live returns the cluster's copy of a rendered object, or nil if there is none or the question is open.
func (s *settler) live(doc manifest.Document) *unstructured.Unstructured {
	question := facts.Question{APIVersion: doc.APIVersion, Kind: doc.Kind, Namespace: s.request.Landing(doc.Namespace), Name: doc.Name}
	if question.IsList() {
		return nil
	}
	answer, _ := s.cluster.Read(question)
	if answer.Error != "" && IsSecret(doc) {
		s.warn(fmt.Sprintf("%s could not be read, so its generated values are new: %s", doc.ID(), answer.Error))
	}
	objects := answer.Objects(question)
	if len(objects) == 0 {
		return nil
	}
	return &objects[0]
}

// liveField is a rendered Secret field beside the cluster's.
type liveField struct {
	*text

	regions []region
	live    string
	// stored is the live value as the Secret holds it.
	stored string
}

// adoptSecrets plans the live values of the draws that have no kept one. It reports whether there were any.
func (s *settler) adoptSecrets(l *layout, matched map[*call]*Value, next plan) bool {
	a := newAdoption(l.pass, func(made *call) bool {
		isRegenerated := s.request.Regenerate.Holds(Value{Places: l.places[made]})
		return l.places[made] != nil && matched[made] == nil && !isRegenerated && !s.keyless[made.id]
	})
	if !s.cluster.Connected() || !slices.ContainsFunc(l.pass.draws, a.wants) {
		return false
	}
	fields := s.liveFields(l, a)
	// A field that holds one result and nothing else is the surest.
	slices.SortStableFunc(fields, func(x, y liveField) int { return compareBools(y.isOneResult(), x.isOneResult()) })
	for _, field := range fields {
		a.read(field.content, field.regions, field.live)
	}
	if len(fields) > 0 {
		// A webhook's authority is not in the Secret, but in the webhook's configuration.
		s.readOtherObjects(l, a, func(made *call) bool { return a.wants(made) && !a.has(made) })
	}
	for _, field := range fields {
		s.checkAdopted(field, a)
	}
	a.addTo(next)
	return len(fields) > 0
}

func (f liveField) isOneResult() bool {
	return len(f.regions) == 1 && f.regions[0].start == 0 && f.regions[0].end == len(f.content)
}

// liveFields asks for the Secrets that wanted draws reached, under the names that later steps give them.
func (s *settler) liveFields(l *layout, a *adoption) []liveField {
	type content struct{ key, text string }
	located := map[content]*text{}
	for _, found := range l.texts {
		isWanted := func(seen sighting) bool { return a.wants(seen.draw) }
		if found.id.isField() && slices.ContainsFunc(found.sightings(), isWanted) {
			located[content{found.id.field.Key, found.content}] = found
		}
	}
	var fields []liveField
	for _, doc := range s.finalObjects(l) {
		if !IsSecret(doc) || s.request.Rendered[doc.Name] {
			continue
		}
		var data map[string]string
		for _, field := range l.pass.fieldsOf(doc, s.namespace) {
			found := located[content{field.Key, field.text}]
			if found == nil {
				continue
			}
			if data == nil {
				live := s.live(doc)
				if live == nil {
					break
				}
				data = DataOf(live)
			}
			beside := liveField{text: found, regions: regionsOf(found.spans), live: data[field.Key], stored: data[field.Key]}
			if field.isEncoded {
				beside.live = base64.StdEncoding.EncodeToString([]byte(beside.stored))
			}
			if beside.stored != "" {
				fields = append(fields, beside)
			}
		}
	}
	return fields
}

// checkAdopted deals with the parts of a live field that gave no value.
func (s *settler) checkAdopted(field liveField, a *adoption) {
	aligned := counterparts(field.content, field.regions, field.live)
	for index, current := range field.regions {
		isLost := slices.ContainsFunc(current.draws, func(draw *call) bool { return a.wants(draw) && !a.has(draw) })
		_, isAligned := aligned[index]
		switch {
		case !isLost:
		case !isAligned:
			at := field.id.field
			s.warn(fmt.Sprintf("key %s of Secret %s reads differently in the cluster, so a generated value in it could not be found and is new; "+
				"to keep the old one, give it as a value", at.Key, at.Secret))
		case current.token == nil:
			s.pins[field.id.field] = field.stored
		}
	}
}

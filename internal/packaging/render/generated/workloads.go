package generated

import (
	"crypto/sha512"
	"fmt"
	"slices"
	"strings"

	"berth.dev/berth/internal/base/manifest"
)

// adoptChecksums returns a plan in which checksum annotations keep their live
// values, or nil if there is nothing to change.
//
// Whoever rendered the live objects hashed draws that went nowhere else and are
// lost. A checksum made now would differ and restart the pods, though their
// Secrets are the same. The live one stands in until the hashed text changes.
func (s *settler) adoptChecksums(first *layout, last *Pass) plan {
	isRandom := map[callID]bool{}
	for _, found := range first.texts {
		isRandom[found.id.hash] = len(found.spans) > 0
	}
	if s.request.Running {
		// Charts also restart their pods with a bare draw in an annotation.
		twins := first.twins()
		for _, draw := range first.unplaced() {
			isRandom[draw.id] = twins[draw] == nil && !draw.isPEM
		}
	}
	wants := func(made *call) bool { return isRandom[made.id] }
	if !slices.ContainsFunc(last.calls, wants) {
		return nil
	}
	marked := s.withDistinctHashes(last, wants)
	a := newAdoption(marked, wants)
	s.readOtherObjects(&layout{pass: marked}, a, wants)

	found := plan{}
	a.addTo(found)
	differs := func(made *call) bool {
		return found[made.id] != nil && !slices.Equal(found[made.id].Parts[0], made.value.Parts[0])
	}
	if !slices.ContainsFunc(last.calls, differs) || !s.isConfigurationLive(&layout{pass: last}) {
		return nil
	}
	return found
}

// withDistinctHashes returns a pass in which no two wanted hashes are equal, so
// that each annotation shows which call made it.
func (s *settler) withDistinctHashes(last *Pass, wants func(*call) bool) *Pass {
	distinct := planOf(last)
	seen := map[string]bool{}
	for _, made := range last.calls {
		if !made.isHash || !wants(made) {
			continue
		}
		result := string(made.value.Parts[0])
		if seen[result] {
			other := fmt.Appendf(nil, "%x", sha512.Sum512(fmt.Append(nil, result, made.order)))
			distinct[made.id] = &Value{Parts: [][]byte{other[:min(len(result), len(other))]}}
		}
		seen[result] = true
	}
	marked := s.newPass(distinct)
	if len(distinct) == len(last.draws) || s.run(marked) != nil {
		return last
	}
	return marked
}

// isConfigurationLive reports whether every Secret and ConfigMap has its rendered
// data in the cluster. If one has not, the pods must restart.
func (s *settler) isConfigurationLive(l *layout) bool {
	same := true
	for _, doc := range s.finalObjects(l) {
		if !IsSecret(doc) && doc.Kind != "ConfigMap" {
			continue
		}
		// The loop goes on after a difference, so that one round asks every question.
		live := s.live(doc)
		rendered, err := doc.Unstructured()
		if live == nil || err != nil {
			// A hook's object may have been deleted after it ran.
			same = same && doc.Annotations["helm.sh/hook"] != ""
			continue
		}
		data := DataOf(live)
		for key, text := range DataOf(rendered) {
			same = same && data[key] == text
		}
	}
	return same
}

// readOtherObjects takes results from the objects, other than Secrets, that show a missing call.
func (s *settler) readOtherObjects(l *layout, a *adoption, isMissing func(*call) bool) {
	if !slices.ContainsFunc(l.pass.calls, isMissing) {
		return
	}
	missing := newAdoption(l.pass, isMissing)
	showsMissing := func(found span) bool { return missing.concerns(found.call) }
	for _, doc := range s.finalObjects(l) {
		if !canShowDraws(doc) {
			continue
		}
		rendered, err := doc.Unstructured()
		if err != nil {
			continue
		}
		shows := false
		eachText(rendered.Object, nil, func(text, _ string) { shows = shows || slices.ContainsFunc(l.pass.spansIn(text), showsMissing) })
		if !shows || l.pass.isNamedByChance(doc) {
			continue
		}
		if live := s.live(doc); live != nil {
			eachText(rendered.Object, live.Object, func(text, liveText string) {
				if spans := l.pass.spansIn(text); len(spans) > 0 && liveText != "" {
					a.read(text, regionsOf(spans), liveText)
				}
			})
		}
	}
}

// canShowDraws leaves out Secrets, which are read first, and CRDs, which are large and seldom templates.
func canShowDraws(doc manifest.Document) bool {
	return doc.Name != "" && !IsSecret(doc) && doc.Kind != "CustomResourceDefinition"
}

// isNamedByChance reports whether an object's name may hold a draw. The cluster
// has no object of that name, and each round of questions would ask for another.
func (p *Pass) isNamedByChance(doc manifest.Document) bool {
	name := strings.ToLower(doc.Name)
	return slices.ContainsFunc(p.calls, func(made *call) bool {
		result := strings.ToLower(string(made.value.Parts[0]))
		return len(made.draws()) > 0 && len(result) >= shortestWhole && strings.Contains(name, result)
	})
}

// spansIn is tokens.find, which also knows a short result that is the whole text.
func (p *Pass) spansIn(text string) []span {
	if found := p.tokens.whole[text]; found != nil && !found.isPEM {
		return []span{{end: len(text), token: found, call: found.call}}
	}
	return p.tokens.find(text)
}

// eachText visits each string of a parsed object, with the one at the same path in another, or "".
func eachText(node, other any, visit func(text, otherText string)) {
	switch node := node.(type) {
	case string:
		otherText, _ := other.(string)
		visit(node, otherText)
	case map[string]any:
		others, _ := other.(map[string]any)
		for _, key := range sortedKeys(node) {
			eachText(node[key], others[key], visit)
		}
	case []any:
		others, _ := other.([]any)
		for i, item := range node {
			var counterpart any
			if i < len(others) {
				counterpart = others[i]
			}
			eachText(item, counterpart, visit)
		}
	}
}

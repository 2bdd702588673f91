package generated

import (
	"encoding/base64"
	"slices"
)

// adoption takes results from live objects, for the calls that have no kept value.
type adoption struct {
	pass *Pass
	// wants reports whether a call's result should come from the cluster.
	wants func(*call) bool
	// parts has what was found, by call and part. The first find stays.
	parts map[*call]map[int]string
}

func newAdoption(pass *Pass, wants func(*call) bool) *adoption {
	return &adoption{pass: pass, wants: wants, parts: map[*call]map[int]string{}}
}

// concerns reports whether a call, or one that it was made from, is wanted.
func (a *adoption) concerns(made *call) bool {
	wanted := false
	made.walk(map[*call]bool{}, func(source *call) { wanted = wanted || a.wants(source) })
	return wanted
}

// read takes the results of a rendered text from a live one.
func (a *adoption) read(rendered string, regions []region, live string) {
	for index, found := range counterparts(rendered, regions, live) {
		current := regions[index]
		if current.token != nil && (a.concerns(current.token.call) || slices.ContainsFunc(current.draws, a.wants)) {
			a.take(current.token, found)
		}
	}
}

// take notes the live text of one result. Base64 is undone, to reach the draw itself.
func (a *adoption) take(result *token, live string) {
	made := result.call
	if decoded, err := base64.StdEncoding.DecodeString(live); err == nil && made.id.name == "b64enc" {
		if made.exact != nil {
			a.take(made.exact, string(decoded))
		} else {
			a.read(made.input, regionsOf(a.pass.tokens.find(made.input)), string(decoded))
		}
		return
	}
	if result.isPEM {
		live = plainPEM(live)
	}
	if a.parts[made] == nil {
		a.parts[made] = map[int]string{}
	}
	if _, found := a.parts[made][result.part]; !found && live != "" {
		a.parts[made][result.part] = live
	}
}

// has reports whether a draw's text or certificate has been found.
func (a *adoption) has(draw *call) bool { return a.parts[draw][0] != "" }

// addTo plans the results that were found.
func (a *adoption) addTo(next plan) {
	for made, parts := range a.parts {
		if len(parts) == 0 || made.id.name == "lookup" {
			continue
		}
		// A transformation gives the live text by itself, if all that it was made from is known.
		sources := made.draws()
		isLost := func(draw *call) bool { return a.wants(draw) && !a.has(draw) }
		follows := slices.ContainsFunc(sources, a.wants) && !slices.ContainsFunc(sources, isLost)
		isNeeded := !follows
		if made.isDraw() {
			isNeeded = a.wants(made)
		}
		if !isNeeded {
			continue
		}
		if value := liveValue(made, parts); value != nil {
			next[made.id] = value
		}
	}
}

// liveValue returns a call's value with its live parts, or nil if those cannot be its result.
func liveValue(made *call, parts map[int]string) *Value {
	value := &Value{Function: made.id.name, Parts: slices.Clone(made.value.Parts), FromCluster: true}
	for part, text := range parts {
		value.Parts[part] = []byte(text)
	}
	if len(value.Parts) != certificateParts {
		return value
	}
	live := parseCertificate(value.Parts[0])
	if !sameNames(live, parseCertificate(made.value.Parts[0])) {
		return nil
	}
	value.Partial = len(parts) < certificateParts
	value.Due = dueAfter(live.NotBefore, lifeOf(value.Parts[0]))
	return value
}

package slots

import (
	"encoding/json"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
)

// Change is what `berth slot set` was given. A nil field was not given.
type Change struct {
	Values  []kappctrl.Values
	Version *string
	Weight  *int32
	TTL     *metav1.Duration
	// Merge keeps what the slot has and the change does not mention.
	Merge bool
}

// applyTo returns the changed slot, and the names of what it had and no longer has.
func (c Change) applyTo(before kappctrl.Slot) (after kappctrl.Slot, dropped []string) {
	given := map[string]bool{}
	for _, entry := range c.Values {
		for _, name := range namesIn(entry) {
			given[name] = true
		}
	}
	notGiven := func(entry kappctrl.Values) []string {
		return slices.DeleteFunc(namesIn(entry), func(name string) bool { return given[name] })
	}
	if c.Merge {
		after = *before.DeepCopy()
		// An entry that is overridden whole goes, so a job that sets one tag again and again leaves one entry.
		after.Values = slices.DeleteFunc(after.Values, func(entry kappctrl.Values) bool { return len(notGiven(entry)) == 0 })
	} else {
		for _, entry := range before.Values {
			dropped = append(dropped, notGiven(entry)...)
		}
	}
	after.Values = append(after.Values, c.Values...)
	if c.Version != nil {
		after.Version = *c.Version
	}
	if c.Weight != nil {
		after.Weight = c.Weight
	}
	if c.TTL != nil {
		after.TTL = c.TTL
	}
	return after, append(dropped, droppedSettings(before, after)...)
}

func droppedSettings(before, after kappctrl.Slot) []string {
	lost := map[string]bool{
		"its version": before.Version != "" && after.Version == "",
		"its ref":     before.Ref != "" && after.Ref == "",
		"its weight":  before.Weight != nil && after.Weight == nil,
		"its ttl":     before.TTL != nil && after.TTL == nil,
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(lost)), func(setting string) bool { return !lost[setting] })
}

// namesIn names what an entry sets: the object that it refers to, or the path of each inline value. It gives no value.
func namesIn(entry kappctrl.Values) []string {
	prefix := ""
	for _, step := range entry.TemplateSteps {
		prefix += string(step) + ":"
	}
	switch {
	case entry.Inline != nil:
		return pathsIn(entry.Inline.Raw, prefix, "")
	case entry.SecretRef != nil && entry.SecretRef.Key == "":
		return []string{prefix + "Secret " + entry.SecretRef.Name}
	}
	entry.TemplateSteps = nil
	text, _ := json.Marshal(entry)
	return []string{prefix + string(text)}
}

func pathsIn(value json.RawMessage, path, separator string) []string {
	var fields map[string]json.RawMessage
	if json.Unmarshal(value, &fields) != nil || len(fields) == 0 {
		return []string{path}
	}
	var paths []string
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		paths = append(paths, pathsIn(fields[key], path+separator+key, ".")...)
	}
	return paths
}

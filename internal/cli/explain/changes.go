package explain

import (
	"slices"

	"berth.dev/berth/internal/base/manifest"
)

// Action is what a step did to an object.
type Action string

// The actions.
const (
	Made    Action = "made"
	Changed Action = "changed"
	Dropped Action = "dropped"
)

// Change is one object that a step made, changed or dropped.
type Change struct {
	Action     Action `json:"action"`
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace,omitempty"`
	Name       string `json:"name,omitempty"`
	// Fields are the paths that changed. Their values are left out, since they may be secret.
	Fields []string `json:"fields,omitempty"`
}

// changes compares the objects before and after a step.
func changes(before, after manifest.Stream) (all []Change) {
	add := func(action Action, doc manifest.Document, fields []string) {
		all = append(all, Change{action, doc.APIVersion, doc.Kind, doc.Namespace, doc.Name, fields})
	}
	unmatched := objectsOf(before)
	for _, doc := range objectsOf(after) {
		at := slices.IndexFunc(unmatched, func(old manifest.Document) bool { return old.ID() == doc.ID() })
		if at < 0 {
			at = movedFrom(unmatched, after, doc)
		}
		if at < 0 {
			add(Made, doc, nil)
			continue
		}
		if fields := manifest.Differences(unmatched[at], doc); len(fields) > 0 {
			add(Changed, doc, fields)
		}
		unmatched = slices.Delete(unmatched, at, at+1)
	}
	for _, doc := range unmatched {
		add(Dropped, doc, nil)
	}
	return all
}

// movedFrom finds the object that became doc by a change of namespace, which overlays often make.
func movedFrom(before, after manifest.Stream, doc manifest.Document) int {
	return slices.IndexFunc(before, func(old manifest.Document) bool {
		isAlike := old.Kind == doc.Kind && old.Name == doc.Name
		return isAlike && !slices.ContainsFunc(after, func(kept manifest.Document) bool { return kept.ID() == old.ID() })
	})
}

func objectsOf(stream manifest.Stream) manifest.Stream {
	docs, _ := stream.Flatten()
	return slices.DeleteFunc(docs, func(doc manifest.Document) bool { return doc.Kind == "" })
}

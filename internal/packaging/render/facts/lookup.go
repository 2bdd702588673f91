package facts

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"
)

// VolatileFields change while nobody edits the object. A change in one counts
// only for a step that may read it.
var VolatileFields = []string{"status", "resourceVersion", "managedFields", "generation"}

// Lookup is a question whose answer a render used.
type Lookup struct {
	Question

	// FieldPath, if set, is the one field that counts.
	FieldPath string `json:"fieldPath,omitempty"`
	// Watched are the VolatileFields that count.
	Watched []string `json:"watched,omitempty"`
	// Own are the App's own objects, as NAMESPACE/NAME, which a list leaves out.
	Own []string `json:"own,omitempty"`
	// Digest identifies the part of the answer that counts.
	Digest string `json:"digest"`
}

func (l Lookup) equals(other Lookup) bool {
	return l.Question == other.Question && l.FieldPath == other.FieldPath && l.Digest == other.Digest && slices.Equal(l.Watched, other.Watched)
}

// Objects returns new copies of the answer's object, or of its list's items.
func (a Answer) Objects(question Question) []unstructured.Unstructured {
	var content map[string]any
	if json.Unmarshal(a.Object, &content) != nil || content == nil {
		return nil
	}
	if !question.IsList() {
		return []unstructured.Unstructured{{Object: content}}
	}
	var objects []unstructured.Unstructured
	items, _ := content["items"].([]any)
	for _, item := range items {
		if fields, isMap := item.(map[string]any); isMap {
			objects = append(objects, unstructured.Unstructured{Object: fields})
		}
	}
	return objects
}

func (l Lookup) digest(answer Answer) string {
	if answer.Error != "" {
		return "refused"
	}
	if l.FieldPath != "" {
		return digestOf(ValueAt(answer.Object, l.FieldPath))
	}
	var digests []string
	for _, object := range answer.Objects(l.Question) {
		if l.IsList() && l.leavesOut(object) {
			continue
		}
		for _, field := range VolatileFields {
			if !slices.Contains(l.Watched, field) {
				unstructured.RemoveNestedField(object.Object, field)
				unstructured.RemoveNestedField(object.Object, "metadata", field)
			}
		}
		digests = append(digests, digestOf(object.Object))
	}
	return digestOf(digests)
}

// leavesOut reports whether a list's item is one that an apply writes.
func (l Lookup) leavesOut(item unstructured.Unstructured) bool {
	_, isOwn := slices.BinarySearch(l.Own, item.GetNamespace()+"/"+item.GetName())
	return isOwn || IsRecord(l.Question, item)
}

// IsRecord reports whether an object in an answer is a revision or an inventory. If those
// counted, a chart that lists Secrets would render again after every apply.
func IsRecord(question Question, item unstructured.Unstructured) bool {
	secretType, _, _ := unstructured.NestedString(item.Object, "type")
	if question.IsSecret() {
		return strings.HasPrefix(secretType, "berth.dev/")
	}
	return question.Kind == "ConfigMap" && strings.HasSuffix(item.GetName(), inventorySuffix)
}

// inventorySuffix ends the name of the ConfigMap in which deploy lists an App's objects.
const inventorySuffix = ".berth"

// Owned is an object that the App itself renders, in the namespace where it lands.
type Owned struct {
	Group, Kind, Namespace, Name string
}

// Ignoring returns the assumptions less what the App's own writes would change.
// answers must be those that the assumptions hold for.
func (a Assumptions) Ignoring(own []Owned, answers Answers) Assumptions {
	var lookups []Lookup
	for _, lookup := range a.Lookups {
		matching := slices.DeleteFunc(slices.Clone(own), func(object Owned) bool { return !lookup.covers(object) })
		if len(matching) > 0 && !lookup.IsList() && lookup.FieldPath == "" {
			continue
		}
		for _, object := range matching {
			lookup.Own = withName(lookup.Own, object.Namespace+"/"+object.Name)
			// A render cannot tell which kinds are cluster-scoped, and those have no namespace.
			lookup.Own = withName(lookup.Own, "/"+object.Name)
		}
		if len(matching) > 0 {
			lookup.Digest = lookup.digest(answers[lookup.Question])
		}
		lookups = append(lookups, lookup)
	}
	a.Lookups = lookups
	return a
}

// covers reports whether an object is, or is among, what the question asks for.
func (q Question) covers(object Owned) bool {
	group, _, hasGroup := strings.Cut(q.APIVersion, "/")
	if !hasGroup {
		group = ""
	}
	sameKind := group == object.Group && q.Kind == object.Kind
	sameNamespace := q.Namespace == "" || q.Namespace == object.Namespace
	sameName := q.IsList() || q.Name == object.Name
	return sameKind && sameNamespace && sameName
}

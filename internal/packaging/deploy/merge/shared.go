package merge

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"berth.dev/berth/internal/packaging/cluster/kube"
)

// An atomic list belongs wholly to whoever last changed it. So once berth has changed
// a shared one, this annotation says which items are the other controller's. Its value
// is the format's version and then a digest of each item, with commas between them.
const (
	sharedItemsAnnotation = "berth.dev/shared-items"
	sharedItemsVersion    = "v1"
)

// shareLists puts in the body the items that other controllers have added to
// atomic lists. An apply would take them out, and the controller would put them back.
func (p *Plan) shareLists() {
	recorded := strings.Split(p.Live.GetAnnotations()[sharedItemsAnnotation], ",")
	if recorded[0] != sharedItemsVersion {
		recorded = nil
	}
	mustRecord := len(recorded) > 0
	var digests []string
	for _, list := range p.findSharedLists(mustRecord) {
		merged, theirs := p.mergeList(list, recorded)
		unchanged := reflect.DeepEqual(merged, list.live)
		leftToThem := unchanged && list.rendered == nil && !mustRecord
		if merged == nil || leftToThem {
			continue
		}
		list.parent[*list.path[len(list.path)-1].FieldName] = runtime.DeepCopyJSONValue(merged)
		// What was read from the live object must not overwrite a later change to it.
		p.Body.SetResourceVersion(p.Live.GetResourceVersion())
		mustRecord = mustRecord || !unchanged
		digests = append(digests, theirs...)
	}
	if !mustRecord || len(digests) == 0 {
		return
	}
	annotations := p.Body.GetAnnotations()
	if annotations == nil {
		annotations = map[string]string{}
	}
	slices.Sort(digests)
	annotations[sharedItemsAnnotation] = sharedItemsVersion + "," + strings.Join(digests, ",")
	p.Body.SetAnnotations(annotations)
}

// atomicList is a list that may be shared.
type atomicList struct {
	path           fieldpath.Path
	live, rendered []any
	// parent is the map of the body that has the list, or would have it.
	parent map[string]any
	// controlled is true if another controller has the list at present.
	controlled bool
}

// findSharedLists returns the atomic lists that other controllers have. With all set, it returns berth's too.
func (p *Plan) findSharedLists(all bool) (lists []*atomicList) {
	byPath := map[string]*atomicList{}
	for _, m := range p.managers {
		if m.Subresource != "" || m.role != other && !all {
			continue
		}
		for path := range m.fields.Leaves().All() {
			list := p.atomicListAt(path.Copy())
			if list == nil {
				continue
			}
			controlled := p.addsTo(m, path)
			if first, seen := byPath[path.String()]; seen {
				first.controlled = first.controlled || controlled
			} else if controlled || all {
				list.controlled = controlled
				byPath[path.String()] = list
				lists = append(lists, list)
			}
		}
	}
	return lists
}

// atomicListAt returns nil unless the live object has a list there that may be shared, and the body has a place for it.
func (p *Plan) atomicListAt(path fieldpath.Path) *atomicList {
	live := listAt(p.Live.Object, path)
	name := path[len(path)-1].FieldName
	if len(live) == 0 || name == nil || !isContent(*path[0].FieldName) {
		return nil
	}
	// An item that is added to these grants access or changes what a program does, so it is always drift.
	kind := kube.RefOf(p.Body).GroupKind()
	grantsAccess := kind.Group == "rbac.authorization.k8s.io" || kind.Kind == "NetworkPolicy"
	if grantsAccess || *name == "command" || *name == "args" {
		return nil
	}
	found, _ := lookup(p.Body.Object, path[:len(path)-1])
	parent, isMap := found.(map[string]any)
	if !isMap {
		return nil
	}
	rendered, _ := parent[*name].([]any)
	return &atomicList{path: path, live: live, rendered: rendered, parent: parent}
}

// addsTo reports whether the manager of a list is a controller that adds to what others deploy.
func (p *Plan) addsTo(m *manager, path fieldpath.Path) bool {
	if m.role != other || m.setsValueOf(p.Body) {
		return false
	}
	// Jobs that hand out registry credentials do so with kubectl.
	pullSecrets := p.Body.GetKind() == "ServiceAccount" && under(path, "imagePullSecrets")
	return pullSecrets || !m.byHand()
}

// mergeList returns the rendered list with the other controller's items, and their digests. It returns nil if the list is not shared.
func (p *Plan) mergeList(list *atomicList, recorded []string) (merged []any, digests []string) {
	before, onlyAdded := p.lastApplied(list)
	merged = slices.Clone(list.rendered)
	place := 0
	for _, item := range list.live {
		describes := func(rendered any) bool { return includes(item, rendered) }
		digest := itemDigest(list.path, item)
		rendered := slices.IndexFunc(merged[place:], describes)
		applied := slices.IndexFunc(before, describes)
		switch {
		case rendered >= 0:
			place += rendered
			// An item that the render has not changed keeps what the controller has set in it.
			if applied >= 0 && reflect.DeepEqual(before[applied], merged[place]) {
				merged[place] = item
			}
			place++
		case slices.ContainsFunc(list.rendered, describes):
			// It is rendered, and has only moved.
		case onlyAdded && applied < 0, slices.Contains(recorded, digest):
			merged = slices.Insert(merged, place, item)
			digests = append(digests, digest)
			place++
		}
	}
	if !onlyAdded && len(digests) == 0 {
		return nil, nil
	}
	return merged, digests
}

// lastApplied returns the items that berth last applied, if another controller has the list and has kept them all.
func (p *Plan) lastApplied(list *atomicList) (before []any, onlyAdded bool) {
	if !list.controlled {
		return nil, false
	}
	last := p.lastRender()
	if last == nil {
		return nil, false
	}
	before = listAt(last, list.path)
	for _, applied := range before {
		if !slices.ContainsFunc(list.live, func(item any) bool { return includes(item, applied) }) {
			return nil, false
		}
	}
	return before, true
}

func itemDigest(path fieldpath.Path, item any) string {
	// What came from JSON can be printed.
	text, _ := json.Marshal(item)
	sum := sha256.Sum256(append([]byte(path.String()), text...))
	return fmt.Sprintf("%x", sum[:6])
}

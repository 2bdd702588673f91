package kapp

import (
	"encoding/json"
	"errors"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"berth.dev/berth/internal/packaging/cluster/kube"
)

// RebaseRule lets the live object have a say in some fields of an update.
type RebaseRule struct {
	Path  Path   `json:"path"`
	Paths []Path `json:"paths"`
	// Type is copy or remove.
	Type string `json:"type"`
	// Sources are new and existing. The first that has the field gives its value.
	Sources          []string `json:"sources"`
	ResourceMatchers Matchers `json:"resourceMatchers"`
}

const (
	copyRule   = "copy"
	removeRule = "remove"

	fromRender  = "new"
	fromCluster = "existing"
)

func (r RebaseRule) validate() error {
	unknownSource := slices.ContainsFunc(r.Sources, func(source string) bool { return source != fromRender && source != fromCluster })
	switch {
	case r.Type != copyRule && r.Type != removeRule:
		return errors.New("type must be copy or remove")
	case (len(r.Path) == 0) == (len(r.Paths) == 0):
		return errors.New("needs one of path and paths")
	case r.Type == copyRule && (len(r.Sources) == 0 || unknownSource):
		return errors.New("sources must list new, existing or both")
	}
	return nil
}

// patterns returns the rule's paths, however it spells them.
func (r RebaseRule) patterns() []Path {
	if len(r.Path) > 0 {
		return []Path{r.Path}
	}
	return r.Paths
}

const placeholderSecret = "secretgen.carvel.dev/image-pull-secret"

// Server-side apply keeps the fields that others set, so few rules are built in.
var (
	placeholders = Kinds("", "Secret").Unless(prefix + "disable-default-secretgen-rebase-rules")

	keepPlaceholderData = RebaseRule{Path: NewPath("data"), Type: copyRule, Sources: []string{fromCluster, fromRender}, ResourceMatchers: placeholders}
	// stringData would win over the data that is kept.
	dropPlaceholderText = RebaseRule{Path: NewPath("stringData"), Type: removeRule, ResourceMatchers: placeholders}

	keepBinding = RebaseRule{
		Paths:            []Path{NewPath("spec.storageClassName"), NewPath("spec.volumeName")},
		Type:             copyRule,
		Sources:          []string{fromRender, fromCluster},
		ResourceMatchers: Kinds("", "PersistentVolumeClaim"),
	}
)

// Rebases reports whether a rule of the Config selects the object.
func (c *Config) Rebases(object *unstructured.Unstructured) bool {
	return len(selectRules(c.RebaseRules, object)) > 0
}

func selectRules(rules []RebaseRule, object *unstructured.Unstructured) (selected []RebaseRule) {
	for _, rule := range rules {
		if rule.ResourceMatchers.Match(object) {
			selected = append(selected, rule)
		}
	}
	return selected
}

// Rebase returns a copy of rendered with the rules applied, and whether any rule selected it.
// inPlace says that live is the object to be updated, and not an earlier version of it.
func (c *Config) Rebase(rendered, live *unstructured.Unstructured, inPlace bool) (_ *unstructured.Unstructured, selected bool) {
	builtin := []RebaseRule{keepBinding}
	isPlaceholder := Annotated(rendered, placeholderSecret) || Annotated(live, placeholderSecret)
	if inPlace && isPlaceholder && live.Object["data"] != nil {
		builtin = append(builtin, keepPlaceholderData, dropPlaceholderText)
	}
	rules := selectRules(slices.Concat(builtin, c.RebaseRules), rendered)
	merge := rebase{rendered: rendered, live: live, result: rendered.DeepCopy()}
	if inPlace && len(rules) > 0 {
		merge.held = heldFields(live)
	}
	merge.applyAll(rules)
	return merge.result, len(rules) > 0
}

// rebase is one run of the rules, which change result.
type rebase struct {
	rendered, live, result *unstructured.Unstructured
	// held are the fields of live that berth manages. If it is nil, every copied field is put in result.
	held fieldSet
}

func (r rebase) applyAll(rules []RebaseRule) {
	for _, rule := range rules {
		for _, pattern := range rule.patterns() {
			switch rule.Type {
			case removeRule:
				for _, path := range pattern.Expand(r.result.Object) {
					path.Remove(r.result.Object)
				}
			case copyRule:
				for _, path := range slices.Concat(pattern.Expand(r.rendered.Object), pattern.Expand(r.live.Object)) {
					r.copyField(path, rule.Sources)
				}
			}
		}
	}
}

// copyField takes a field from the first source that has it.
func (r rebase) copyField(path Path, sources []string) {
	for _, source := range sources {
		from := r.rendered
		if source == fromCluster {
			from = r.live
		}
		value, found := path.Get(from.Object)
		if !found {
			continue
		}
		path.Set(r.result.Object, runtime.DeepCopyJSONValue(value))
		if source == fromCluster && r.leftToOthers(path) {
			path.Remove(r.result.Object)
		}
		return
	}
}

// leftToOthers reports whether a field keeps its live value if the apply leaves it out.
// That is better than repeating the value: its next change is then not drift.
func (r rebase) leftToOthers(path Path) bool {
	held := r.held
	for depth, step := range path {
		if len(held) == 0 || step.index != nil {
			return false
		}
		next, found := held["f:"+step.key]
		if found {
			held = next
			continue
		}
		if depth == len(path)-1 {
			return true
		}
		// A parent that is sent with other keys might be atomic, and so lose this one.
		parent, _ := path[:depth+1].Get(r.result.Object)
		siblings, _ := parent.(map[string]any)
		return depth == len(path)-2 && len(siblings) == 1
	}
	return false
}

// fieldSet is the FieldsV1 of a managedFields entry.
type fieldSet map[string]fieldSet

// heldFields returns the fields that berth's next apply may remove, or nil if that is not known.
func heldFields(live *unstructured.Unstructured) (held fieldSet) {
	for _, entry := range live.GetManagedFields() {
		ours := entry.Manager == kube.FieldManager && entry.Operation == metav1.ManagedFieldsOperationApply
		if !ours || entry.FieldsV1 == nil {
			continue
		}
		if err := json.Unmarshal(entry.FieldsV1.GetRawBytes(), &held); err != nil {
			return nil
		}
	}
	return held
}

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
	fromRender  = "new"
	fromCluster = "existing"
)

func (r RebaseRule) validate() error {
	switch {
	case r.Type != "copy" && r.Type != "remove":
		return errors.New("type must be copy or remove")
	case (len(r.Path) == 0) == (len(r.Paths) == 0):
		return errors.New("needs one of path and paths")
	case r.Type == "copy" && (len(r.Sources) == 0 || slices.ContainsFunc(r.Sources, func(s string) bool { return s != fromRender && s != fromCluster })):
		return errors.New("sources must list new, existing or both")
	}
	return nil
}

const placeholderSecret = "secretgen.carvel.dev/image-pull-secret"

// Server-side apply keeps the fields that others set, so few rules are built in.
var (
	keepPlaceholderData = RebaseRule{
		Path: NewPath("data"), Type: "copy", Sources: []string{fromCluster, fromRender},
		ResourceMatchers: Kinds("", "Secret").Unless(prefix + "disable-default-secretgen-rebase-rules"),
	}
	keepBinding = RebaseRule{
		Paths: []Path{NewPath("spec.storageClassName"), NewPath("spec.volumeName")},
		Type:  "copy", Sources: []string{fromRender, fromCluster},
		ResourceMatchers: Kinds("", "PersistentVolumeClaim"),
	}
)

// Rebases reports whether a rule of the Config selects the object.
func (c *Config) Rebases(object *unstructured.Unstructured) bool {
	return slices.ContainsFunc(c.RebaseRules, func(r RebaseRule) bool { return r.ResourceMatchers.Match(object) })
}

// Rebase returns a copy of rendered with the rules applied, and whether any rule selected it.
// inPlace says that live is the object to be updated, and not an earlier version of it.
func (c *Config) Rebase(rendered, live *unstructured.Unstructured, inPlace bool) (_ *unstructured.Unstructured, selected bool) {
	rules := []RebaseRule{keepBinding}
	if inPlace && (Annotated(rendered, placeholderSecret) || Annotated(live, placeholderSecret)) {
		rules = append(rules, keepPlaceholderData)
	}
	merge := rebase{rendered: rendered, live: live, result: rendered.DeepCopy()}
	for _, rule := range append(rules, c.RebaseRules...) {
		if !rule.ResourceMatchers.Match(rendered) {
			continue
		}
		if inPlace && !selected {
			merge.held = heldFields(live)
		}
		selected = true
		for _, path := range append(slices.Clip(rule.Paths), rule.Path) {
			merge.apply(rule, path)
		}
	}
	return merge.result, selected
}

type rebase struct {
	rendered, live, result *unstructured.Unstructured
	held                   fieldSet
}

func (r rebase) apply(rule RebaseRule, pattern Path) {
	if rule.Type == "remove" {
		for _, path := range pattern.Expand(r.result.Object) {
			path.Remove(r.result.Object)
		}
	}
	if rule.Type != "copy" {
		return
	}
	for _, path := range append(pattern.Expand(r.rendered.Object), pattern.Expand(r.live.Object)...) {
		for _, source := range rule.Sources {
			from := r.rendered
			if source == fromCluster {
				from = r.live
			}
			if value, found := path.Get(from.Object); found {
				path.Set(r.result.Object, runtime.DeepCopyJSONValue(value))
				if source == fromCluster && r.leftToOthers(path) {
					path.Remove(r.result.Object)
				}
				break
			}
		}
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
		if !found {
			// A parent that is sent with other keys might be atomic, and so lose this one.
			parent, _ := path[:depth+1].Get(r.result.Object)
			siblings, _ := parent.(map[string]any)
			return depth == len(path)-1 || depth == len(path)-2 && len(siblings) == 1
		}
		held = next
	}
	return false
}

// fieldSet is the FieldsV1 of a managedFields entry.
type fieldSet map[string]fieldSet

// heldFields returns the fields that berth's next apply may remove, or nil if that is not known.
func heldFields(live *unstructured.Unstructured) (held fieldSet) {
	for _, entry := range live.GetManagedFields() {
		if entry.Manager == kube.FieldManager && entry.Operation == metav1.ManagedFieldsOperationApply && entry.FieldsV1 != nil {
			if json.Unmarshal(entry.FieldsV1.GetRawBytes(), &held) != nil {
				return nil
			}
		}
	}
	return held
}

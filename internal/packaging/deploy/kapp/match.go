package kapp

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"berth.dev/berth/internal/packaging/cluster/kube"
)

// Matchers select an object when any one of them does.
type Matchers []Matcher

// Matcher is one entry of resourceMatchers. With no field set it selects nothing.
type Matcher struct {
	All            *struct{}      `json:"allMatcher,omitempty"`
	Any            *matcherList   `json:"anyMatcher,omitempty"`
	And            *matcherList   `json:"andMatcher,omitempty"`
	Not            *negation      `json:"notMatcher,omitempty"`
	GroupKind      *groupKind     `json:"apiGroupKindMatcher,omitempty"`
	VersionKind    *versionKind   `json:"apiVersionKindMatcher,omitempty"`
	Named          *named         `json:"kindNamespaceNameMatcher,omitempty"`
	HasAnnotation  *annotationSet `json:"hasAnnotationMatcher,omitempty"`
	HasNamespace   *namespaceSet  `json:"hasNamespaceMatcher,omitempty"`
	CustomResource *struct{}      `json:"customResourceMatcher,omitempty"`
	EmptyField     *field         `json:"emptyFieldMatcher,omitempty"`
}

// These are the arguments of the matchers, as a Config spells them.
type (
	matcherList struct {
		Matchers Matchers `json:"matchers"`
	}
	negation struct {
		Matcher Matcher `json:"matcher"`
	}
	groupKind struct {
		APIGroup string `json:"apiGroup"`
		Kind     string `json:"kind"`
	}
	versionKind struct {
		APIVersion string `json:"apiVersion"`
		Kind       string `json:"kind"`
	}
	named struct {
		Kind      string `json:"kind"`
		Namespace string `json:"namespace"`
		Name      string `json:"name"`
	}
	annotationSet struct {
		Keys []string `json:"keys"`
	}
	namespaceSet struct {
		Names []string `json:"names"`
	}
	field struct {
		Path Path `json:"path"`
	}
)

// Kinds returns matchers for kinds of one API group.
func Kinds(group string, kinds ...string) (matchers Matchers) {
	for _, kind := range kinds {
		matchers = append(matchers, Matcher{GroupKind: &groupKind{group, kind}})
	}
	return matchers
}

// Unless returns matchers that pass over objects with any of the annotations.
func (m Matchers) Unless(annotations ...string) Matchers {
	all := Matchers{{Any: &matcherList{m}}}
	for _, key := range annotations {
		all = append(all, Matcher{Not: &negation{Matcher{HasAnnotation: &annotationSet{[]string{key}}}}})
	}
	return Matchers{{And: &matcherList{all}}}
}

// Match reports whether the object is selected.
func (m Matchers) Match(object *unstructured.Unstructured) bool {
	return slices.ContainsFunc(m, func(one Matcher) bool { return one.match(object) })
}

func (m Matcher) match(object *unstructured.Unstructured) bool {
	switch {
	case m.Any != nil:
		return m.Any.Matchers.Match(object)
	case m.And != nil:
		return !slices.ContainsFunc(m.And.Matchers, func(one Matcher) bool { return !one.match(object) })
	case m.Not != nil:
		// The negation of a matcher that berth does not know must not select everything.
		return m.Not.Matcher != Matcher{} && !m.Not.Matcher.match(object)
	case m.GroupKind != nil:
		return m.GroupKind.Kind == object.GetKind() && m.GroupKind.APIGroup == object.GroupVersionKind().Group
	case m.VersionKind != nil:
		return *m.VersionKind == versionKind{object.GetAPIVersion(), object.GetKind()}
	case m.Named != nil:
		return *m.Named == named{object.GetKind(), object.GetNamespace(), object.GetName()}
	case m.HasAnnotation != nil:
		return !slices.ContainsFunc(m.HasAnnotation.Keys, func(key string) bool { return !Annotated(object, key) })
	case m.HasNamespace != nil:
		namespace := object.GetNamespace()
		listed := len(m.HasNamespace.Names) == 0 || slices.Contains(m.HasNamespace.Names, namespace)
		return namespace != "" && listed
	case m.CustomResource != nil:
		return kube.RefOf(object).Custom()
	case m.EmptyField != nil:
		return !slices.ContainsFunc(m.EmptyField.Path.Expand(object.Object), func(path Path) bool {
			value, _ := path.Get(object.Object)
			return !empty(value)
		})
	}
	return m.All != nil
}

func empty(value any) bool {
	switch value := value.(type) {
	case map[string]any:
		return len(value) == 0
	case []any:
		return len(value) == 0
	}
	return value == nil
}

// Annotated reports whether an object has an annotation, whatever its value.
func Annotated(object *unstructured.Unstructured, key string) bool {
	_, found, _ := unstructured.NestedFieldNoCopy(object.Object, "metadata", "annotations", key)
	return found
}

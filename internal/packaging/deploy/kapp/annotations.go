package kapp

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"berth.dev/berth/internal/packaging/cluster/kube"
	"berth.dev/berth/internal/packaging/deploy/health"
	"berth.dev/berth/internal/packaging/deploy/inventory"
	"berth.dev/berth/internal/packaging/deploy/order"
)

const prefix = "kapp.k14s.io/"

// Annotations that are read from live objects.
const (
	Versioned        = prefix + "versioned"
	OwnedForDeletion = prefix + "owned-for-deletion"
	deleteStrategy   = inventory.DeleteStrategyAnnotation
)

// UpdateStrategy says how a change reaches an object that exists.
type UpdateStrategy string

// The strategies. The zero value updates in place.
const (
	FallbackOnReplace UpdateStrategy = "fallback-on-replace"
	AlwaysReplace     UpdateStrategy = "always-replace"
	Skip              UpdateStrategy = "skip"
)

// ParseUpdateStrategy checks a strategy's name.
func ParseUpdateStrategy(name string) (UpdateStrategy, error) {
	return UpdateStrategy(name), oneOf(name, string(FallbackOnReplace), string(AlwaysReplace), string(Skip))
}

const defaultVersionsKept = 5

// Policy is what annotations and Config say about one object.
type Policy struct {
	// Update is nil where the object leaves the choice to the App.
	Update *UpdateStrategy
	// UpdateIfExists has the object adopted even by an App that adopts no other.
	UpdateIfExists bool
	// Exists makes the object one to wait for, and Noop one to pass over. Neither is written.
	Exists, Noop bool

	Versioned, KeepOriginal bool
	VersionsKept            int

	Wait     *health.Rule
	Sequence order.Sequence

	// Unsupported lists the kapp annotations that have no effect.
	Unsupported []string
}

// Policy reads an object's annotations, and the rules that select it.
func (c *Config) Policy(object *unstructured.Unstructured) (Policy, error) {
	policy := Policy{VersionsKept: defaultVersionsKept, Wait: c.waitRule(object)}
	annotations := object.GetAnnotations()
	for _, key := range slices.Sorted(maps.Keys(annotations)) {
		if name, ok := strings.CutPrefix(key, prefix); ok {
			if err := policy.read(name, annotations[key]); err != nil {
				return Policy{}, fmt.Errorf("annotation %s: %w", key, err)
			}
		}
	}
	if kube.RefOf(object).GroupKind() == kube.CRD {
		kind, _ := kube.Defines(object)
		policy.Sequence.Defines = kind.String()
	}
	if err := c.bind(object, &policy.Sequence); err != nil {
		return Policy{}, err
	}
	fillPlaceholders(object, &policy.Sequence)
	return policy, nil
}

// read follows one annotation, whose name lacks the prefix.
func (p *Policy) read(name, value string) (err error) {
	// An object can have several of a family, told apart by what follows a dot.
	family, _, _ := strings.Cut(name, ".")
	switch {
	case name == "update-strategy":
		p.Update = new(UpdateStrategy)
		*p.Update, err = ParseUpdateStrategy(value)
	case name == "create-strategy":
		p.UpdateIfExists = value != ""
		err = oneOf(value, "fallback-on-update", "fallback-on-update-or-noop")
	case name == "delete-strategy":
		err = oneOf(value, "orphan")
	case name == "exists":
		p.Exists = true
	case name == "noop":
		p.Noop = true
	case name == "disable-wait":
		p.Wait = &health.Rule{Disabled: true}
	case name == "versioned":
		p.Versioned = true
	case name == "versioned-keep-original":
		p.KeepOriginal = true
	case name == "num-versions":
		p.VersionsKept, err = parseCount(value)
	case family == "change-group":
		p.Sequence.Groups = append(p.Sequence.Groups, value)
	case family == "change-rule":
		var rule order.Rule
		rule, err = order.ParseRule(value)
		p.Sequence.Rules = append(p.Sequence.Rules, rule)
	case name == "disable-default-change-group-and-rules":
		p.Sequence.Unranked = true
	case !slices.Contains(readElsewhere, family):
		p.Unsupported = append(p.Unsupported, prefix+name)
	}
	return err
}

// readElsewhere are annotations that other code honours, or that turn off something berth never does.
var readElsewhere = []string{
	"owned-for-deletion", "versioned-explicit-ref", "disable-label-scoping", "disable-default-label-scoping-rules",
	"disable-default-ownership-label-rules", "disable-default-secretgen-rebase-rules",
	"disable-original", "disable-associated-resources-wait",
}

// oneOf accepts an empty value too, which stands for the default.
func oneOf(value string, allowed ...string) error {
	if value == "" || slices.Contains(allowed, value) {
		return nil
	}
	return fmt.Errorf("%q is not one of %s", value, strings.Join(allowed, ", "))
}

// waitRule returns the first wait rule that selects an object, or nil.
func (c *Config) waitRule(object *unstructured.Unstructured) *health.Rule {
	for _, rule := range c.WaitRules {
		// A rule with neither is one written in ytt, which Read has warned of.
		usable := len(rule.ConditionMatchers) > 0 || rule.SupportsObservedGeneration
		if usable && rule.ResourceMatchers.Match(object) {
			return &health.Rule{SupportsObservedGeneration: rule.SupportsObservedGeneration, ConditionMatchers: rule.ConditionMatchers}
		}
	}
	return nil
}

// bind adds the change groups and rules that the Config gives an object.
func (c *Config) bind(object *unstructured.Unstructured, sequence *order.Sequence) error {
	for _, binding := range c.ChangeGroupBindings {
		if binding.ResourceMatchers.Match(object) {
			sequence.Groups = append(sequence.Groups, binding.Name)
		}
	}
	for i, binding := range c.ChangeRuleBindings {
		if !binding.ResourceMatchers.Match(object) {
			continue
		}
		for _, text := range binding.Rules {
			rule, err := order.ParseRule(text)
			if err != nil {
				return fmt.Errorf("kapp Config: changeRuleBindings[%d]: %w", i, err)
			}
			rule.Optional = binding.IgnoreIfCyclical
			sequence.Rules = append(sequence.Rules, rule)
		}
	}
	return nil
}

// fillPlaceholders replaces {name} and its kin in the names of change groups.
func fillPlaceholders(object *unstructured.Unstructured, sequence *order.Sequence) {
	if len(sequence.Groups)+len(sequence.Rules) == 0 {
		return
	}
	defined, _ := kube.Defines(object)
	fill := strings.NewReplacer("{api-group}", object.GroupVersionKind().Group, "{kind}", object.GetKind(),
		"{name}", object.GetName(), "{namespace}", object.GetNamespace(),
		"{crd-group}", defined.Group, "{crd-kind}", defined.Kind).Replace
	for i, group := range sequence.Groups {
		sequence.Groups[i] = fill(group)
	}
	for i, rule := range sequence.Rules {
		sequence.Rules[i].Group = fill(rule.Group)
	}
}

// Orphans reports whether a live object asks to be left behind in place of being deleted.
func Orphans(live *unstructured.Unstructured) bool {
	return live.GetAnnotations()[deleteStrategy] == "orphan"
}

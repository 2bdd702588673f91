package kapp

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	strictjson "sigs.k8s.io/json"

	"berth.dev/berth/internal/base/yamldoc"
	"berth.dev/berth/internal/packaging/cluster/kube"
	"berth.dev/berth/internal/packaging/deploy/health"
)

const (
	configVersion = "kapp.k14s.io/v1alpha1"
	configLabel   = "kapp.k14s.io/config"
	configKey     = "config.yml"
)

// Config is the sum of an App's kapp Config documents.
type Config struct {
	RebaseRules         []RebaseRule      `json:"rebaseRules"`
	WaitRules           []WaitRule        `json:"waitRules"`
	OwnershipLabelRules []PathRule        `json:"ownershipLabelRules"`
	LabelScopingRules   []PathRule        `json:"labelScopingRules"`
	DiffMaskRules       []PathRule        `json:"diffMaskRules"`
	TemplateRules       []TemplateRule    `json:"templateRules"`
	AdditionalLabels    map[string]string `json:"additionalLabels"`
	ChangeGroupBindings []GroupBinding    `json:"changeGroupBindings"`
	ChangeRuleBindings  []RuleBinding     `json:"changeRuleBindings"`

	// Text is the documents as JSON, which changes when they do.
	Text string `json:"-"`
}

// PathRule names a field of the objects that it selects.
type PathRule struct {
	Path             Path     `json:"path"`
	ResourceMatchers Matchers `json:"resourceMatchers"`
}

// WaitRule says how to judge the health of the objects that it selects.
type WaitRule struct {
	SupportsObservedGeneration bool               `json:"supportsObservedGeneration"`
	ConditionMatchers          []health.Condition `json:"conditionMatchers"`
	ResourceMatchers           Matchers           `json:"resourceMatchers"`
}

// GroupBinding puts the objects that it selects in a change group.
type GroupBinding struct {
	Name             string   `json:"name"`
	ResourceMatchers Matchers `json:"resourceMatchers"`
}

// RuleBinding gives change rules to the objects that it selects.
type RuleBinding struct {
	Rules            []string `json:"rules"`
	IgnoreIfCyclical bool     `json:"ignoreIfCyclical"`
	ResourceMatchers Matchers `json:"resourceMatchers"`
}

// IsConfig reports whether an object is a Config document, which is read and never applied.
func IsConfig(object *unstructured.Unstructured) bool {
	return object.GetAPIVersion() == configVersion && object.GetKind() == "Config"
}

// Read adds the Config that an object is, or that it holds as a labelled
// ConfigMap. It warns of each key that has no effect.
func (c *Config) Read(object *unstructured.Unstructured) (warnings []string, err error) {
	where := "kapp Config"
	var text []byte
	_, labelled, _ := unstructured.NestedFieldNoCopy(object.Object, "metadata", "labels", configLabel)
	switch {
	case IsConfig(object):
		fields := maps.Clone(object.Object)
		delete(fields, "metadata")
		text, err = json.Marshal(fields)
	case labelled && kube.RefOf(object).GroupKind() == kube.ConfigMap:
		where += " in ConfigMap " + object.GetName()
		text, err = embeddedConfig(object)
	default:
		return nil, nil
	}
	var unknown []string
	if err == nil {
		unknown, err = c.add(text)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", where, err)
	}
	for _, key := range unknown {
		warnings = append(warnings, fmt.Sprintf("%s: %s is not supported, and is ignored", where, key))
	}
	return warnings, nil
}

// embeddedConfig returns, as JSON, the Config that a labelled ConfigMap holds.
func embeddedConfig(configMap *unstructured.Unstructured) ([]byte, error) {
	text, _, _ := unstructured.NestedString(configMap.Object, "data", configKey)
	roots, err := yamldoc.Parse([]byte(text))
	if err != nil {
		return nil, yamldoc.In(configKey, err)
	}
	if len(roots) != 1 {
		return nil, errors.New("the key " + configKey + " must hold one Config")
	}
	return yamldoc.JSON(roots[0])
}

// add merges one document, and returns the paths of the keys that berth does not know.
func (c *Config) add(text []byte) (unknown []string, err error) {
	var doc struct {
		Config
		APIVersion string          `json:"apiVersion"`
		Kind       string          `json:"kind"`
		Metadata   json.RawMessage `json:"metadata"`
	}
	strays, err := strictjson.UnmarshalStrict(text, &doc, strictjson.DisallowUnknownFields)
	if err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "json: "))
	}
	for _, stray := range strays {
		if key, ok := errors.AsType[strictjson.FieldError](stray); ok {
			unknown = append(unknown, key.FieldPath())
		}
	}
	for i, rule := range doc.RebaseRules {
		// A rule that is written in ytt has none of the usual fields, and gets a warning.
		inYtt := slices.Contains(unknown, fmt.Sprintf("rebaseRules[%d].ytt", i))
		if err := rule.validate(); err != nil && !inYtt {
			return nil, fmt.Errorf("rebaseRules[%d]: %w", i, err)
		}
	}
	// Each slot may bring the same Config, and a new slot must not look like a change to the others.
	if !strings.Contains(c.Text, "\n"+string(text)) {
		c.merge(doc.Config)
		c.Text += "\n" + string(text)
	}
	return unknown, nil
}

func (c *Config) merge(more Config) {
	c.RebaseRules = append(c.RebaseRules, more.RebaseRules...)
	c.WaitRules = append(c.WaitRules, more.WaitRules...)
	c.OwnershipLabelRules = append(c.OwnershipLabelRules, more.OwnershipLabelRules...)
	c.LabelScopingRules = append(c.LabelScopingRules, more.LabelScopingRules...)
	c.DiffMaskRules = append(c.DiffMaskRules, more.DiffMaskRules...)
	c.TemplateRules = append(c.TemplateRules, more.TemplateRules...)
	c.ChangeGroupBindings = append(c.ChangeGroupBindings, more.ChangeGroupBindings...)
	c.ChangeRuleBindings = append(c.ChangeRuleBindings, more.ChangeRuleBindings...)
	if c.AdditionalLabels == nil {
		c.AdditionalLabels = map[string]string{}
	}
	maps.Copy(c.AdditionalLabels, more.AdditionalLabels)
}

package kapp

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// The kinds whose pod template is at spec.template, and the one that has it further down.
var (
	Workloads = slices.Concat(Kinds("apps", "Deployment", "ReplicaSet", "StatefulSet", "DaemonSet"), Kinds("batch", "Job"))
	cronJobs  = Kinds("batch", "CronJob")
)

const noTemplateLabels = prefix + "disable-default-ownership-label-rules"

// templateLabels are where a workload keeps the labels of what it makes.
var templateLabels = []PathRule{
	{NewPath("spec.template.metadata.labels"), Workloads.Unless(noTemplateLabels)},
	{NewPath("spec.jobTemplate.spec.template.metadata.labels"), cronJobs.Unless(noTemplateLabels)},
	{NewPath("spec.volumeClaimTemplates.*.metadata.labels"), Kinds("apps", "StatefulSet").Unless(noTemplateLabels)},
}

// Label puts labels on an object, and on the templates from which it makes other objects.
func (c *Config) Label(object *unstructured.Unstructured, labels map[string]string) {
	if len(labels) == 0 {
		return
	}
	AddLabels(object, NewPath("metadata.labels"), labels)
	for _, path := range Fields(object, templateLabels, c.OwnershipLabelRules) {
		AddLabels(object, path, labels)
	}
}

// Fields returns the single fields of an object that the rules name.
func Fields(object *unstructured.Unstructured, rules ...[]PathRule) (paths []Path) {
	for _, rule := range slices.Concat(rules...) {
		if rule.ResourceMatchers.Match(object) {
			paths = append(paths, rule.Path.Expand(object.Object)...)
		}
	}
	return paths
}

// AddLabels adds labels to the map at path, and makes the map if need be.
func AddLabels(object *unstructured.Unstructured, path Path, labels map[string]string) {
	for key, value := range labels {
		path.child(key).Set(object.Object, value)
	}
}

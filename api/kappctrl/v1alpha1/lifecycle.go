package v1alpha1

import "slices"

// HelmLifecycleAnnotation, set to "true" on an App or a PackageInstall, turns
// helmTemplate.lifecycle on for each of its helm steps.
const HelmLifecycleAnnotation = "berth.dev/helm-lifecycle"

// HelmLifecycle reports whether one of the App's steps is a chart that behaves as it does under Helm.
func (a *App) HelmLifecycle(step Step) bool {
	if step.HelmTemplate == nil {
		return false
	}
	return step.HelmTemplate.Lifecycle || a.Annotations[HelmLifecycleAnnotation] == "true"
}

// UsesHelmLifecycle reports whether HelmLifecycle holds for any of the App's steps.
func (a *App) UsesHelmLifecycle() bool {
	return slices.ContainsFunc(a.Spec.Template, a.HelmLifecycle)
}

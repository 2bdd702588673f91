// Package dependency answers the questions that spec.dependsOn raises: whether an
// App may deploy, who holds up its deletion, and in what order several Apps go.
// It reads no cluster, so the command line and the controller share it.
package dependency

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/versions"
)

// Name returns the name of an App.
func Name(app *kappctrl.App) types.NamespacedName {
	return types.NamespacedName{Namespace: app.Namespace, Name: app.Name}
}

// Target returns the name of the App that one of app's dependencies means.
func Target(app *kappctrl.App, on kappctrl.Dependency) types.NamespacedName {
	return types.NamespacedName{Namespace: cmp.Or(on.Namespace, app.Namespace), Name: on.Name}
}

// Targets returns the names of the Apps that app depends on.
func Targets(app *kappctrl.App) []types.NamespacedName {
	var names []types.NamespacedName
	for _, on := range app.Spec.DependsOn {
		names = append(names, Target(app, on))
	}
	return names
}

// IsReady reports whether a status says that the given generation is ready.
func IsReady(status kappctrl.Status, generation int64) bool {
	return status.ObservedGeneration == generation && status.Is(kappctrl.Ready)
}

// VersionFault says why the version that a dependency runs does not do, or returns "".
// An App that is no install's has no version.
func VersionFault(on kappctrl.Dependency, running string) string {
	if on.Version == "" {
		return ""
	}
	wanted, err := versions.ParseRange(on.Version)
	if err != nil {
		return fmt.Sprintf("is asked for at a version that cannot be read: %v", err)
	}
	version, err := versions.Parse(running)
	if err != nil {
		return "is no install of a package, so it has no version to meet " + on.Version
	}
	if !wanted.Contains(version) {
		return fmt.Sprintf("is at version %s, which does not meet %s", running, on.Version)
	}
	return ""
}

// MayHold reports whether a dependent may hold up the deletion of app.
// Otherwise anyone could keep another team's App from going, by naming it.
func MayHold(dependent, app *kappctrl.App) bool {
	allowed := strings.Fields(strings.ReplaceAll(app.Annotations[kappctrl.AllowDependentsAnnotation], ",", " "))
	return dependent.Namespace == app.Namespace || slices.Contains(allowed, dependent.Namespace) || slices.Contains(allowed, "*")
}

package kapp

import (
	"crypto/md5"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/packaging/cluster/kube"
	"berth.dev/berth/internal/packaging/deploy/inventory"
)

const (
	appLabel           = "kapp.k14s.io/app"
	associationLabel   = "kapp.k14s.io/association"
	orphanedLabel      = "kapp.k14s.io/orphaned"
	identityAnnotation = "kapp.k14s.io/identity"
)

// Bookkeeping lists the annotations that kapp keeps for itself. The second
// holds a copy of the object, a Secret's data included.
var Bookkeeping = []string{
	identityAnnotation, "kapp.k14s.io/original", "kapp.k14s.io/original-diff-md5",
	"kapp.k14s.io/original-diff", "kapp.k14s.io/original-diff-full",
}

// optOuts are the annotations that keep the label out of a selector.
var optOuts = []string{"kapp.k14s.io/disable-label-scoping", "kapp.k14s.io/disable-default-label-scoping-rules"}

// selectors are where kapp adds its app label, so that an app's workloads select only its own pods.
var selectors = []PathRule{
	{Path: NewPath("spec.selector"), ResourceMatchers: Kinds("", "Service").Unless(optOuts...)},
	{Path: NewPath("spec.selector.matchLabels"), ResourceMatchers: Workloads.Unless(optOuts...)},
}

// LabelAdopted puts kapp's labels where kapp would have. Without them a selector would
// change, which is refused, and so would a pod template, which restarts the pods.
// A versioned object must still have its rendered name.
func LabelAdopted(app *inventory.Kapp, config *Config, object *unstructured.Unstructured) {
	if app == nil {
		return
	}
	appLabels := map[string]string{app.LabelKey: app.LabelValue}
	config.Label(object, appLabels)
	config.Label(object, map[string]string{associationLabel: fmt.Sprintf("v1.%x", md5.Sum([]byte(key(object))))})
	for _, path := range Fields(object, selectors, config.LabelScopingRules) {
		if _, found := path.Get(object.Object); found {
			AddLabels(object, path, appLabels)
		}
	}
}

// AnnotateAdopted gives an object that is about to be written the annotations of kapp's that it keeps. live may be nil.
func AnnotateAdopted(app *inventory.Kapp, object, live *unstructured.Unstructured) {
	if app == nil {
		return
	}
	kept := map[string]string{identityAnnotation: "v1;" + key(object) + ";" + object.GetAPIVersion()}
	// Any change to a Deployment's annotations raises its generation.
	if live != nil && kube.RefOf(live).GroupKind().String() == "Deployment.apps" {
		for name, value := range live.GetAnnotations() {
			if slices.Contains(Bookkeeping, name) {
				kept[name] = value
			}
		}
	}
	for name, value := range kept {
		// The caller has checked that the annotations are a map.
		_ = manifest.SetMetadata(object, "annotations", name, value)
	}
}

// Owns reports whether kapp deployed an object for this App.
func Owns(app *inventory.Kapp, live *unstructured.Unstructured) bool {
	return app != nil && live.GetLabels()[app.LabelKey] == app.LabelValue && deployedByKapp(live)
}

// Release adds to a label patch what kapp changes on an object that it leaves behind.
func Release(app *inventory.Kapp, labels map[string]*string) {
	if app != nil {
		labels[app.LabelKey] = nil
		labels[orphanedLabel] = new("")
	}
}

// deployedByKapp tells kapp's objects from their children. Pods inherit the
// labels, and ReplicaSets even the annotation, but it then names their parent.
func deployedByKapp(live *unstructured.Unstructured) bool {
	return strings.HasPrefix(live.GetAnnotations()[identityAnnotation], "v1;"+key(live)+";")
}

// key is how kapp spells an object's identity.
func key(object *unstructured.Unstructured) string {
	id := kube.RefOf(object).ID()
	return id.Namespace + "/" + id.Group + "/" + id.Kind + "/" + id.Name
}

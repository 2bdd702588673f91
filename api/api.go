// Package api gathers the resource types that berth serves. They keep the
// groups, kinds and fields of Carvel's kapp-controller, and add to them.
//
// Each validation rule on a field that the first release had is of the form
// VALID(self) || !VALID(oldSelf). It refuses a new fault, and lets an object
// that was stored with one be updated, so that its finalizer can still be removed.
//
// On a list, the API server finds such a rule too costly unless it knows both
// lengths. So the list has a MaxItems, and the rule is split in two: one for a
// new object, and one for an update, whose oldSelf is then not optional.
package api

import (
	"embed"
	"errors"

	"k8s.io/apimachinery/pkg/runtime"

	datapackaging "berth.dev/berth/api/datapackaging/v1alpha1"
	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	packaging "berth.dev/berth/api/packaging/v1alpha1"
)

// CRDs holds one CustomResourceDefinition for each kind, as crds/*.yaml.
//
//go:embed crds/*.yaml
var CRDs embed.FS

// AddToScheme registers every kind.
func AddToScheme(scheme *runtime.Scheme) error {
	return errors.Join(kappctrl.AddToScheme(scheme), packaging.AddToScheme(scheme), datapackaging.AddToScheme(scheme))
}

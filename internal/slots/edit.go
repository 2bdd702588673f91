// Package slots changes the slots of a live install.
//
//	edit.go, check.go  one slot is set or removed, and the rest is left as it is
//	change.go          what a `slot set` keeps and drops
//	promote.go         a slot becomes the install
//	status.go          how each slot fares
//	previews.go        which pull requests get a slot
//	forge/             the servers that have those
package slots

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/api"
	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	packaging "berth.dev/berth/api/packaging/v1alpha1"
	"berth.dev/berth/internal/base/suggest"
	"berth.dev/berth/internal/packaging/pipeline"
	"berth.dev/berth/internal/packaging/render/steps"
)

// Editor works on one install.
type Editor struct {
	client   client.Client
	name     types.NamespacedName
	pipeline *pipeline.Pipeline
}

// New returns an editor of the install namespace/name.
func New(config *rest.Config, resolver *pipeline.Pipeline, namespace, name string) (*Editor, error) {
	scheme := runtime.NewScheme()
	if err := api.AddToScheme(scheme); err != nil {
		return nil, err
	}
	c, err := client.New(config, client.Options{Scheme: scheme})
	return &Editor{client: c, name: types.NamespacedName{Namespace: namespace, Name: name}, pipeline: resolver}, err
}

// Install returns the install as it is now.
func (e *Editor) Install(ctx context.Context) (*packaging.PackageInstall, error) {
	install := &packaging.PackageInstall{}
	if err := e.client.Get(ctx, e.name, install); apierrors.IsNotFound(err) {
		return nil, fmt.Errorf("install %s not found; check its name and -n", e.name)
	} else if err != nil {
		return nil, fmt.Errorf("install %s: %w", e.name, err)
	}
	return install, nil
}

// Set adds a slot, or changes it. It returns the install's new generation, and the names of what the slot had and no longer has.
func (e *Editor) Set(ctx context.Context, name string, change Change) (generation int64, dropped []string, err error) {
	if err := steps.CheckSlotName(name); err != nil {
		return 0, nil, err
	}
	generation, err = e.edit(ctx, func(install *packaging.PackageInstall) ([]operation, error) {
		var slot kappctrl.Slot
		slot, dropped = change.applyTo(install.Spec.Slots[name])
		if install.Spec.Slots == nil {
			install.Spec.Slots = map[string]kappctrl.Slot{name: slot}
			return []operation{{Op: "add", Path: "/spec/slots", Value: install.Spec.Slots}}, e.check(ctx, install)
		}
		install.Spec.Slots[name] = slot
		return []operation{{Op: "add", Path: pointerTo(name), Value: slot}}, e.check(ctx, install)
	})
	return generation, dropped, err
}

// MissingError says that an install has no such slot.
type MissingError struct{ error }

// Remove removes a slot. It returns the install's new generation, or a MissingError.
func (e *Editor) Remove(ctx context.Context, name string) (generation int64, err error) {
	if name == kappctrl.DefaultSlot {
		return 0, fmt.Errorf("slot %q cannot be removed; delete the install to remove its objects", name)
	}
	return e.edit(ctx, func(install *packaging.PackageInstall) ([]operation, error) {
		if _, ok := install.Spec.Slots[name]; !ok {
			return nil, MissingError{fmt.Errorf("there is no slot %q%s", name, suggest.Hint(name, slices.Collect(maps.Keys(install.Spec.Slots))))}
		}
		return []operation{{Op: "remove", Path: pointerTo(name)}}, nil
	})
}

// operation is one entry of a JSON patch.
type operation struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value any    `json:"value,omitempty"`
}

func pointerTo(slot string) string {
	return "/spec/slots/" + strings.NewReplacer("~", "~0", "/", "~1").Replace(slot)
}

// patience outlasts some hundred jobs that edit one install at once.
var patience = wait.Backoff{Steps: 200, Duration: 50 * time.Millisecond, Jitter: 10}

// edit patches the very version that was checked, and starts again if someone else got there first.
func (e *Editor) edit(ctx context.Context, change func(*packaging.PackageInstall) ([]operation, error)) (generation int64, err error) {
	err = retry.RetryOnConflict(patience, func() error {
		install, err := e.Install(ctx)
		if err != nil {
			return err
		}
		operations, err := change(install)
		if err != nil {
			return fmt.Errorf("install %s: %w", e.name, err)
		}
		patch, err := json.Marshal(append(operations, operation{Op: "replace", Path: "/metadata/resourceVersion", Value: install.ResourceVersion}))
		if err != nil {
			return err
		}
		err = e.client.Patch(ctx, install, client.RawPatch(types.JSONPatchType, patch),
			client.FieldOwner(pipeline.SlotFieldManager), client.FieldValidation(metav1.FieldValidationStrict))
		generation = install.Generation
		return err
	})
	return generation, err
}

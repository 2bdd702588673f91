package kapp

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/packaging/deploy/inventory"
)

// Options are an App's spec.deploy.
type Options struct {
	// IntoNamespace takes every namespaced object. MapNamespaces then renames namespaces.
	IntoNamespace string
	MapNamespaces map[string]string

	// AllowEmpty lets a render with no objects prune them all.
	AllowEmpty bool
	// NoPrune keeps what leaves the render, until the App is deleted.
	NoPrune bool
	// NoAdopt refuses an object that exists and is not the App's.
	NoAdopt bool
	// OverrideOwnership takes objects from other Apps.
	OverrideOwnership bool
	// DeleteInUse prunes a Namespace or a CustomResourceDefinition though others' objects go with it.
	DeleteInUse    bool
	UpdateStrategy UpdateStrategy
	// Concurrency bounds the requests in flight. Zero is the default.
	Concurrency int

	// NoWait counts an object as Ready once it is written.
	NoWait bool
	// These are for the caller's loop. See Timeout.
	WaitTimeout  time.Duration
	ApplyTimeout time.Duration
	PollInterval time.Duration

	// Delete is what applies to deleting the App.
	Delete DeleteOptions
}

// DeleteOptions are from spec.deploy[].kapp.delete.
type DeleteOptions struct {
	// NoWait counts an object as gone once its deletion has begun.
	NoWait      bool
	WaitTimeout time.Duration
	// DeleteInUse and Concurrency are as in Options.
	DeleteInUse bool
	Concurrency int

	// Refusal, if set, says why the App must not be deleted with these options.
	Refusal error
}

const (
	defaultWaitTimeout  = 15 * time.Minute
	defaultPollInterval = time.Second
)

// ParseOptions reads an App's spec.deploy. defaults are rawOptions that the App's own override.
func ParseOptions(steps []kappctrl.Deploy, defaults []string) (options Options, warnings []string, err error) {
	if len(steps) > 1 {
		return Options{}, nil, fmt.Errorf("spec.deploy has %d entries, and may have one", len(steps))
	}
	var spec kappctrl.Kapp
	if len(steps) == 1 && steps[0].Kapp != nil {
		spec = *steps[0].Kapp
	}
	options = Options{IntoNamespace: spec.IntoNs, WaitTimeout: defaultWaitTimeout, PollInterval: defaultPollInterval}
	for _, pair := range spec.MapNs {
		if err := options.mapNamespace(pair); err != nil {
			return Options{}, nil, fmt.Errorf("spec.deploy[0].kapp.mapNs: %w", err)
		}
	}
	warnings, err = readRaw("rawOptions", slices.Concat(defaults, spec.RawOptions), options.set)
	if err != nil {
		return Options{}, nil, err
	}
	options.Delete = DeleteOptions{WaitTimeout: defaultWaitTimeout, DeleteInUse: options.DeleteInUse}
	if spec.Delete != nil {
		warnings = append(warnings, options.Delete.read(spec.Delete.RawOptions)...)
	}
	if spec.Inspect != nil {
		// These change only what kapp prints.
		for name := range eachOption(spec.Inspect.RawOptions) {
			warnings = append(warnings, ignoredOption("inspect.rawOptions", name))
		}
	}
	return options, warnings, nil
}

// read keeps its error for the deletion, since a fault here must not stop the App from being applied.
func (o *DeleteOptions) read(raw []string) (warnings []string) {
	warnings, o.Refusal = readRaw("delete.rawOptions", raw, o.set)
	if o.Refusal != nil {
		return []string{"the App cannot be deleted as it is: " + o.Refusal.Error()}
	}
	return warnings
}

func (o *Options) mapNamespace(pair string) error {
	from, to, _ := strings.Cut(pair, "=")
	if from == "" || to == "" {
		return fmt.Errorf("%q is not of the form FROM=TO", pair)
	}
	if o.MapNamespaces == nil {
		o.MapNamespaces = map[string]string{}
	}
	o.MapNamespaces[from] = to
	return nil
}

// Namespace returns where intoNs and mapNs put an object that was rendered with a namespace, or with none.
func (o Options) Namespace(rendered, fallback string) (string, error) {
	namespace := cmp.Or(o.IntoNamespace, rendered, fallback)
	if len(o.MapNamespaces) == 0 {
		return namespace, nil
	}
	mapped, found := o.MapNamespaces[namespace]
	if !found {
		return "", fmt.Errorf("mapNs does not say where namespace %s goes; add %[1]s=NAMESPACE", namespace)
	}
	return mapped, nil
}

// Timeout returns how long to wait for a slot. applying is true while it waits to make a change, and not for health.
func (o Options) Timeout(applying bool) time.Duration {
	if applying && o.ApplyTimeout > 0 {
		return o.ApplyTimeout
	}
	return o.WaitTimeout
}

// Digest identifies the options that change which objects there are, or how they are written.
func (o Options) Digest(defaultNamespace string) string {
	parts := []string{defaultNamespace, o.IntoNamespace, fmt.Sprint(o.MapNamespaces), string(o.UpdateStrategy)}
	// Inventories store the digest, so an option that is off must leave it as it was.
	if o.NoPrune {
		parts = append(parts, "no prune")
	}
	return inventory.Digest(parts...)
}

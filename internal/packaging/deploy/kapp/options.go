package kapp

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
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
	// OverrideOwnership takes objects from other Apps.
	OverrideOwnership bool
	UpdateStrategy    UpdateStrategy
	// Concurrency bounds the requests in flight. Zero is the default.
	Concurrency int

	// NoWait counts an object as Ready once it is written.
	NoWait bool
	// WaitTimeout and PollInterval are for the caller's loop.
	WaitTimeout, PollInterval time.Duration

	// Delete is what applies to deleting the App.
	Delete DeleteOptions
}

// DeleteOptions are from spec.deploy[].kapp.delete.
type DeleteOptions struct {
	// NoWait counts an object as gone once its deletion has begun.
	NoWait      bool
	WaitTimeout time.Duration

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
	var kapp kappctrl.Kapp
	if len(steps) == 1 && steps[0].Kapp != nil {
		kapp = *steps[0].Kapp
	}
	options = Options{IntoNamespace: kapp.IntoNs, WaitTimeout: defaultWaitTimeout, PollInterval: defaultPollInterval}
	for _, pair := range kapp.MapNs {
		if err := options.mapNamespace(pair); err != nil {
			return Options{}, nil, fmt.Errorf("spec.deploy[0].kapp.mapNs: %w", err)
		}
	}
	if warnings, err = options.read("rawOptions", slices.Concat(defaults, kapp.RawOptions)); err != nil {
		return Options{}, nil, err
	}
	deletion := Options{WaitTimeout: defaultWaitTimeout}
	if kapp.Delete != nil {
		var more []string
		// A fault here must not stop the App from being applied.
		if more, options.Delete.Refusal = deletion.read("delete.rawOptions", kapp.Delete.RawOptions); options.Delete.Refusal != nil {
			more = []string{"the App cannot be deleted as it is: " + options.Delete.Refusal.Error()}
		}
		warnings = append(warnings, more...)
	}
	options.Delete.NoWait, options.Delete.WaitTimeout = deletion.NoWait, deletion.WaitTimeout
	if kapp.Inspect != nil {
		for _, option := range kapp.Inspect.RawOptions {
			name, _, _ := strings.Cut(option, "=")
			warnings = append(warnings, unsupportedOption("inspect.rawOptions", name))
		}
	}
	return options, warnings, nil
}

// CheckDefaults refuses defaults that would fail every App. It names the option
// and not its value, which may be from a Secret.
func CheckDefaults(raw []string) error {
	for name, value := range eachOption(raw) {
		if err := new(Options).set(name, value); err != nil && !errors.Is(err, errUnknownOption) {
			return fmt.Errorf("berth cannot follow %s as it is given; correct or remove it", name)
		}
	}
	return nil
}

func unsupportedOption(field, name string) string {
	return fmt.Sprintf("spec.deploy[0].kapp.%s: %s is not supported, and is ignored", field, name)
}

var errUnknownOption = errors.New("unknown option")

// eachOption yields names with their values, which follow an = or are the next word.
func eachOption(raw []string) iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		for i := 0; i < len(raw); i++ {
			name, value, joined := strings.Cut(strings.TrimSpace(raw[i]), "=")
			if !joined && i+1 < len(raw) && !strings.HasPrefix(raw[i+1], "-") {
				i++
				value = raw[i]
			}
			if !yield(name, value) {
				return
			}
		}
	}
}

func (o *Options) read(field string, raw []string) (warnings []string, err error) {
	for name, value := range eachOption(raw) {
		if err := o.set(name, value); errors.Is(err, errUnknownOption) {
			warnings = append(warnings, unsupportedOption(field, name))
		} else if err != nil {
			return nil, fmt.Errorf("spec.deploy[0].kapp.%s: %s: %w", field, name, err)
		}
	}
	return warnings, nil
}

func (o *Options) set(name, value string) (err error) {
	switch name {
	case "--into-ns":
		o.IntoNamespace = value
	case "--map-ns":
		for pair := range strings.SplitSeq(value, ",") {
			err = cmp.Or(err, o.mapNamespace(pair))
		}
	case "--dangerous-allow-empty-list-of-resources":
		o.AllowEmpty, err = parseSwitch(value)
	case "--dangerous-override-ownership-of-existing-resources":
		o.OverrideOwnership, err = parseSwitch(value)
	case "--apply-default-update-strategy":
		o.UpdateStrategy, err = ParseUpdateStrategy(value)
	case "--apply-concurrency":
		if o.Concurrency, err = strconv.Atoi(value); err != nil || o.Concurrency < 1 {
			err = fmt.Errorf("%q is not a whole number of 1 or more", value)
		}
	case "--wait":
		o.NoWait, err = parseSwitch(value)
		o.NoWait = !o.NoWait
	case "--wait-timeout":
		o.WaitTimeout, err = parseDuration(value)
	case "--wait-check-interval":
		o.PollInterval, err = parseDuration(value)
	default:
		// To ignore these would write or delete what the author meant to spare.
		if dry, _ := parseSwitch(value); name == "--diff-run" && dry || strings.HasPrefix(name, "--filter") {
			return errors.New("berth cannot limit what it changes; remove the option, and use kapp.k14s.io/noop or kapp.k14s.io/delete-strategy on the objects to spare")
		}
		return errUnknownOption
	}
	return err
}

func parseSwitch(value string) (bool, error) {
	on, err := strconv.ParseBool(cmp.Or(value, "true"))
	if err != nil {
		return false, fmt.Errorf("%q is not true or false", value)
	}
	return on, nil
}

func parseDuration(value string) (time.Duration, error) {
	duration, err := time.ParseDuration(value)
	if err != nil || duration <= 0 {
		return 0, fmt.Errorf("%q is not a duration such as 30s or 5m", value)
	}
	return duration, nil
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

// Digest identifies the options that change which objects there are, or how they are written.
func (o Options) Digest(defaultNamespace string) string {
	return inventory.Digest(defaultNamespace, o.IntoNamespace, fmt.Sprint(o.MapNamespaces), string(o.UpdateStrategy))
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

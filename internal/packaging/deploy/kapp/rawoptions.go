package kapp

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"strconv"
	"strings"
	"time"
)

// DeleteInUseOption is berth's own. kapp always behaves as if it were given.
const DeleteInUseOption = "--dangerous-delete-in-use-resources"

var (
	errIgnored = errors.New("the option is ignored")
	errLimits  = errors.New("berth cannot limit what it changes in this way; remove the option, " +
		"and use kapp.k14s.io/noop or kapp.k14s.io/delete-strategy on the objects to spare")
)

// set follows one of the rawOptions of a deploy.
func (o *Options) set(name, value string) (err error) {
	switch name {
	case "--into-ns":
		o.IntoNamespace = value
	case "--map-ns":
		for pair := range strings.SplitSeq(value, ",") {
			err = cmp.Or(err, o.mapNamespace(pair))
		}
	case "--patch", "-p":
		o.NoPrune, err = parseSwitch(value)
	case "--existing-non-labeled-resources-check":
		o.NoAdopt, err = parseOff(value)
	case "--dangerous-allow-empty-list-of-resources":
		o.AllowEmpty, err = parseSwitch(value)
	case "--dangerous-override-ownership-of-existing-resources":
		o.OverrideOwnership, err = parseSwitch(value)
	case DeleteInUseOption:
		o.DeleteInUse, err = parseSwitch(value)
	case "--apply-default-update-strategy":
		o.UpdateStrategy, err = ParseUpdateStrategy(value)
	case "--apply-concurrency":
		o.Concurrency, err = parseCount(value)
	case "--apply-timeout":
		o.ApplyTimeout, err = parseDuration(value)
	case "--wait":
		o.NoWait, err = parseOff(value)
	case "--wait-timeout":
		o.WaitTimeout, err = parseDuration(value)
	case "--wait-check-interval":
		o.PollInterval, err = parseDuration(value)
	default:
		err = ignoreOrRefuse(name, value)
	}
	return err
}

// set follows one of the rawOptions of a delete.
func (o *DeleteOptions) set(name, value string) (err error) {
	switch name {
	case DeleteInUseOption:
		o.DeleteInUse, err = parseSwitch(value)
	case "--apply-concurrency":
		o.Concurrency, err = parseCount(value)
	case "--wait":
		o.NoWait, err = parseOff(value)
	case "--wait-timeout":
		o.WaitTimeout, err = parseDuration(value)
	default:
		err = ignoreOrRefuse(name, value)
	}
	return err
}

// ignoreOrRefuse decides on an option that berth cannot follow. One that has kapp write or
// delete less is refused, since to ignore it would touch what its author meant to spare.
// The others change what kapp prints, how fast it goes, or have it do more.
func ignoreOrRefuse(name, value string) error {
	switch name {
	case "--diff-run", "--diff-ui-alpha", "--allow-check", "--patch", "-p":
		if on, err := parseSwitch(value); on || err != nil {
			return errLimits
		}
	case "--diff-filter", "--preflight":
		return errLimits
	}
	if strings.HasPrefix(name, "--filter") {
		return errLimits
	}
	return errIgnored
}

// readRaw hands each option to set, and warns of those that it ignores. field is for messages.
func readRaw(field string, raw []string, set func(name, value string) error) (warnings []string, _ error) {
	for name, value := range eachOption(raw) {
		switch err := set(name, value); {
		case errors.Is(err, errIgnored):
			warnings = append(warnings, ignoredOption(field, name))
		case err != nil:
			return nil, fmt.Errorf("spec.deploy[0].kapp.%s: %s: %w", field, name, err)
		}
	}
	return warnings, nil
}

// CheckDefaults refuses defaults that would fail every App. It names the option
// and not its value, which may be from a Secret.
func CheckDefaults(raw []string) error {
	for name, value := range eachOption(raw) {
		if err := new(Options).set(name, value); err != nil && !errors.Is(err, errIgnored) {
			return fmt.Errorf("berth cannot follow %s as it is given; correct or remove it", name)
		}
	}
	return nil
}

func ignoredOption(field, name string) string {
	return fmt.Sprintf("spec.deploy[0].kapp.%s: %s is not supported, and is ignored", field, name)
}

// eachOption yields names with their values, which follow an = or are the next word.
func eachOption(raw []string) iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		for i := 0; i < len(raw); i++ {
			name, value, joined := strings.Cut(strings.TrimSpace(raw[i]), "=")
			valueFollows := !joined && i+1 < len(raw) && !strings.HasPrefix(raw[i+1], "-")
			if valueFollows {
				i++
				value = raw[i]
			}
			if !yield(name, value) {
				return
			}
		}
	}
}

// parseSwitch reads an option that is on when it has no value.
func parseSwitch(value string) (bool, error) {
	on, err := strconv.ParseBool(cmp.Or(value, "true"))
	if err != nil {
		return false, fmt.Errorf("%q is not true or false", value)
	}
	return on, nil
}

// parseOff reports whether a switch is turned off.
func parseOff(value string) (bool, error) {
	on, err := parseSwitch(value)
	return !on, err
}

func parseCount(value string) (int, error) {
	count, err := strconv.Atoi(value)
	if err != nil || count < 1 {
		return 0, fmt.Errorf("%q is not a whole number of 1 or more", value)
	}
	return count, nil
}

func parseDuration(value string) (time.Duration, error) {
	duration, err := time.ParseDuration(value)
	if err != nil || duration <= 0 {
		return 0, fmt.Errorf("%q is not a duration such as 30s or 5m", value)
	}
	return duration, nil
}

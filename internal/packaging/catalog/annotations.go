package catalog

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/suggest"
	"berth.dev/berth/internal/packaging/references"
	"berth.dev/berth/internal/packaging/render/steps"
)

const annotationPrefix = "ext.packaging.carvel.dev/"

// settingKind is an annotation's name without its prefix, index and suffix.
type settingKind string

const (
	helmName      settingKind = "helm-template-name"
	helmNamespace settingKind = "helm-template-namespace"
	helmValues    settingKind = "helm-template-values-from-secret-name"
	yttPaths      settingKind = "ytt-paths-from-secret-name"
	yttOverlays   settingKind = "ytt-data-values-overlays"
	fetchSecret   settingKind = "fetch-secret-name"
)

var settingKinds = []settingKind{helmName, helmNamespace, helmValues, yttPaths, yttOverlays, fetchSecret}

// setting is an annotation that has found its step or fetch.
type setting struct {
	kind    settingKind
	index   int
	indexed bool
	value   string
}

func isHelmValues(s setting) bool { return s.kind == helmValues }

var annotationSyntax = regexp.MustCompile(`^(helm|ytt|fetch)(?:-(0|[1-9]\d{0,8}))?(-[a-z-]+)(\..*)?$`)

// readAnnotations returns the install's settings in the order of their names, and warns of the rest.
func (b *builder) readAnnotations() (settings []setting) {
	for _, key := range slices.Sorted(maps.Keys(b.install.Annotations)) {
		name, ours := strings.CutPrefix(key, annotationPrefix)
		if !ours {
			continue
		}
		if s, err := b.readAnnotation(name, b.install.Annotations[key]); err != nil {
			b.warn("annotation %s is ignored: %v", key, err)
		} else {
			settings = append(settings, s)
		}
	}
	return settings
}

func (b *builder) readAnnotation(name, value string) (s setting, err error) {
	if annotationPrefix+name == ManuallyControlledAnnotation {
		return s, errors.New("it belongs on the App")
	}
	parts := annotationSyntax.FindStringSubmatch(name)
	if parts == nil || !slices.Contains(settingKinds, settingKind(parts[1]+parts[3])) {
		return s, errors.New("berth knows no such annotation" + suggest.Hint(name, knownAnnotations()))
	}
	s = setting{kind: settingKind(parts[1] + parts[3]), indexed: parts[2] != "", value: value}
	s.index, _ = strconv.Atoi(parts[2])
	mayBeEmpty := s.kind == yttOverlays || !s.indexed && (s.kind == helmName || s.kind == helmNamespace)
	switch {
	case parts[4] != "" && s.kind != helmValues && s.kind != yttPaths:
		return s, errors.New("it takes no suffix")
	case value == "" && !mayBeEmpty:
		return s, errors.New("it is empty")
	case s.kind == fetchSecret:
		return s, b.checkFetch(s)
	}
	s.index, err = b.stepFor(s, steps.Engine(parts[1]))
	return s, err
}

func knownAnnotations() (names []string) {
	for _, kind := range settingKinds {
		names = append(names, strings.Replace(string(kind), "fetch-", "fetch-0-", 1))
	}
	return names
}

func (b *builder) stepFor(s setting, engine steps.Engine) (int, error) {
	switch {
	case !s.indexed && b.steps.First(engine) >= 0:
		return b.steps.First(engine), nil
	case !s.indexed:
		return 0, fmt.Errorf("there is no %s step; %s", engine, b.steps)
	case s.index >= len(b.steps):
		return 0, fmt.Errorf("there is no step %d; %s", s.index, b.steps)
	case steps.EngineOf(b.steps[s.index]) != engine:
		return 0, fmt.Errorf("step %d is not a %s step; %s", s.index, engine, b.steps)
	}
	return s.index, nil
}

func (b *builder) checkFetch(s setting) error {
	switch fetches := b.app.Spec.Fetch; {
	case !s.indexed:
		return errors.New("it needs the index of a fetch, as in fetch-0-secret-name")
	case s.index >= len(fetches):
		return fmt.Errorf("there is no fetch %d; the package has %d", s.index, len(fetches))
	case references.CredentialsOf(&fetches[s.index]) == nil:
		return fmt.Errorf("fetch %d takes no credentials", s.index)
	}
	return nil
}

// apply carries out either the indexed settings or the others. Later wins.
func (b *builder) apply(settings []setting, indexed bool) {
	for _, s := range settings {
		if s.indexed != indexed {
			continue
		}
		switch s.kind {
		case helmName:
			b.steps[s.index].HelmTemplate.Name = s.value
		case helmNamespace:
			b.steps[s.index].HelmTemplate.Namespace = s.value
		case helmValues:
			b.steps.Add(steps.Delivery{Step: s.index, Source: kappctrl.ValuesSource{SecretRef: &kappctrl.KeyRef{Name: s.value}}})
		case yttPaths:
			b.addFiles(s.index, kappctrl.InlineSource{SecretRef: &kappctrl.DirectoryRef{Name: s.value}})
		case fetchSecret:
			*references.CredentialsOf(&b.app.Spec.Fetch[s.index]) = &kappctrl.Ref{Name: s.value}
		case yttOverlays: // deliver reads it
		}
	}
}

// checkAnnotationValues holds the values that annotations bring to the package's
// valuesSchema too. They are listed in the order in which they reach their step.
func (b *builder) checkAnnotationValues(settings []setting) {
	check := b.app.Spec.ValuesSchema
	if check == nil {
		return
	}
	var before, after []kappctrl.Values
	for _, s := range settings {
		entry := kappctrl.Values{
			SecretRef:     &kappctrl.KeyRef{Name: s.value},
			TemplateSteps: []kappctrl.StepRef{kappctrl.StepRef(strconv.Itoa(s.index))},
		}
		switch {
		case isHelmValues(s) && s.indexed:
			after = append(after, entry)
		case isHelmValues(s):
			before = append(before, entry)
		}
	}
	check.Values = slices.Concat(before, check.Values, after)
}

package importer

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/manifest"
)

// SourceGroup is the API group of Flux's sources.
const SourceGroup = "source.toolkit.fluxcd.io"

// schedulingFields say only when Flux polls a source. The App's syncPeriod stands for them.
var schedulingFields = []string{"spec.interval", "spec.timeout"}

// carryChart makes the App's first fetch.
func (f *fluxImport) carryChart() error {
	chart := f.spec.Chart.Spec
	// A reference with no namespace is to that of the object which holds it.
	namespace := f.App.Namespace
	if ref := f.spec.ChartRef; ref.Kind == "HelmChart" {
		namespace = cmp.Or(ref.Namespace, namespace)
		referred, err := readSource[chartSpec](f, sourceID(ref, namespace))
		if err != nil {
			return err
		}
		chart = referred
	} else if ref.Kind != "" {
		chart = chartSpec{SourceRef: ref}
	}
	if chart.SourceRef.Name == "" {
		return errors.New("it has neither spec.chart.spec.sourceRef nor spec.chartRef")
	}
	id := sourceID(chart.SourceRef, namespace)
	source, err := readSource[sourceSpec](f, id)
	if err != nil {
		return err
	}
	if source.Provider != "" && source.Provider != "generic" {
		f.omit("spec.provider of %s (give the fetch a secretRef)", id)
	}
	if source.SecretRef != nil && id.Namespace != f.App.Namespace {
		f.omit("spec.secretRef of %s (copy the Secret %s to namespace %s)", id, source.SecretRef.Name, f.App.Namespace)
	}
	fetch, err := f.fetchOf(id, chart, source)
	f.App.Spec.Fetch = []kappctrl.Fetch{fetch}
	f.valuesFiles = chart.ValuesFiles
	return err
}

func sourceID(ref sourceRef, namespace string) manifest.ID {
	return manifest.ID{Group: SourceGroup, Kind: ref.Kind, Namespace: cmp.Or(ref.Namespace, namespace), Name: ref.Name}
}

// readSource finds a source, and notes its fields that cannot be carried over.
func readSource[Spec any](f *fluxImport, id manifest.ID) (spec Spec, _ error) {
	object, err := f.find(id)
	if err != nil {
		return spec, fmt.Errorf("reading %s: %w", id, err)
	}
	if object == nil {
		return spec, fmt.Errorf("its source, %s, is not found; give it with -f", id)
	}
	spec, unknown, err := readSpec[Spec](object)
	for _, field := range unknown {
		if !slices.Contains(schedulingFields, field) {
			f.omit("%s of %s", field, id)
		}
	}
	return spec, err
}

func (f *fluxImport) fetchOf(id manifest.ID, chart chartSpec, source sourceSpec) (kappctrl.Fetch, error) {
	switch id.Kind {
	case "HelmRepository":
		repository := &kappctrl.HelmRepository{URL: source.URL, SecretRef: source.SecretRef}
		return kappctrl.Fetch{HelmChart: &kappctrl.HelmChart{Name: chart.Chart, Version: chart.Version, Repository: repository}}, nil
	case "OCIRepository":
		prefix, name := path.Split(source.URL)
		repository := &kappctrl.HelmRepository{URL: strings.TrimSuffix(prefix, "/"), SecretRef: source.SecretRef}
		// A tag cannot hold the plus sign of a version, so Helm writes an underscore.
		version := cmp.Or(source.Ref.SemVer, strings.ReplaceAll(source.Ref.Tag, "_", "+"))
		if version == "latest" {
			version = ""
			f.omit("spec.ref.tag of %s (the highest version is taken)", id)
		}
		return kappctrl.Fetch{HelmChart: &kappctrl.HelmChart{Name: name, Version: version, Repository: repository}}, nil
	case "GitRepository":
		f.helmStep().Path = path.Clean(chart.Chart)
		if chart.ReconcileStrategy != "Revision" {
			f.omit("spec.chart.spec.reconcileStrategy (any change to the chart deploys, and not only a new version)")
		}
		return kappctrl.Fetch{Git: f.gitOf(id, source)}, nil
	}
	return kappctrl.Fetch{}, fmt.Errorf("its chart comes from %s, and berth fetches no source of that kind; publish the chart in a repository or a registry", id)
}

// gitOf takes the parts of a ref in Flux's order: a commit, a range, a tag, and then a branch.
func (f *fluxImport) gitOf(id manifest.ID, source sourceSpec) *kappctrl.Git {
	git := &kappctrl.Git{URL: source.URL, SecretRef: source.SecretRef}
	switch ref := source.Ref; {
	case ref.Commit != "":
		git.Ref = ref.Commit
	case ref.SemVer != "":
		git.RefSelection = &kappctrl.VersionSelection{Semver: &kappctrl.SemverSelection{Constraints: ref.SemVer}}
	case ref.Tag != "":
		git.Ref = ref.Tag
	default:
		git.Ref = "origin/" + cmp.Or(ref.Branch, "master")
	}
	if source.SecretRef != nil && strings.HasPrefix(source.URL, "ssh://") {
		f.omit("spec.secretRef of %s (the Secret %s needs the keys ssh-privatekey and ssh-knownhosts)", id, source.SecretRef.Name)
	}
	return git
}

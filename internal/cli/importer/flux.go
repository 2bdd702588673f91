package importer

import (
	"cmp"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/packaging/cluster/kube"
	"berth.dev/berth/internal/packaging/deploy/helmrelease"
)

// Finder returns one of Flux's sources, or nil if it is not there.
type Finder func(manifest.ID) (*unstructured.Unstructured, error)

// fluxImport is the work of importing one HelmRelease.
type fluxImport struct {
	*Import
	spec helmReleaseSpec
	find Finder
	// valuesFiles are paths in the chart's fetch.
	valuesFiles []string
}

// FromFlux returns the App of a HelmRelease. account is for one that names no identity.
func FromFlux(helmRelease *unstructured.Unstructured, find Finder, account string) (*Import, error) {
	spec, unknown, err := readSpec[helmReleaseSpec](helmRelease)
	if err != nil {
		return nil, err
	}
	f := &fluxImport{
		Import: newImport(kube.RefOf(helmRelease).String(), helmRelease.GetNamespace(), helmRelease.GetName(), account),
		spec:   spec,
		find:   find,
	}
	for _, path := range unknown {
		f.omit("%s", path)
	}
	f.carryRelease(helmrelease.FluxRecords(helmRelease))
	f.carrySettings()
	f.carryRemediation()
	if err := f.carryChart(); err != nil {
		return nil, fmt.Errorf("%s: %w", f.From, err)
	}
	return f.Import, f.carryValues()
}

// carryRelease carries over the release's name and place, and who deploys it.
func (f *fluxImport) carryRelease(records helmrelease.Records) {
	target := cmp.Or(f.spec.TargetNamespace, f.App.Namespace)
	f.setRelease(target, records.Name)
	if records.Namespace != target && records.Namespace != f.App.Namespace {
		f.omit("spec.storageNamespace (berth looks for Helm's records in %s and %s; put the App in %s)", target, f.App.Namespace, records.Namespace)
	}
	settings := &f.App.Spec.Settings
	settings.ServiceAccountName = cmp.Or(f.spec.ServiceAccountName, settings.ServiceAccountName)
	if kubeconfig := f.spec.KubeConfig.SecretRef; kubeconfig != nil {
		settings.ServiceAccountName = ""
		settings.Cluster = &kappctrl.Cluster{Namespace: records.Namespace, KubeconfigSecretRef: kubeconfig}
		settings.DefaultNamespace = target
		if f.spec.ServiceAccountName != "" {
			f.omit("spec.serviceAccountName (in another cluster, the App acts as the kubeconfig's user)")
		}
	}
}

func (f *fluxImport) carrySettings() {
	app := &f.App.Spec
	kapp := app.Deploy[0].Kapp
	app.SyncPeriod = f.spec.Interval
	f.helmStep().Test = f.spec.Test.Enable
	for _, dependency := range f.spec.DependsOn {
		app.DependsOn = append(app.DependsOn, kappctrl.Dependency{Name: dependency.Name, Namespace: dependency.Namespace})
	}
	if timeout := f.spec.Timeout; timeout != nil {
		kapp.RawOptions = append(kapp.RawOptions, "--wait-timeout="+timeout.Duration.String())
	}
	if f.spec.Upgrade.DisableWait {
		kapp.RawOptions = append(kapp.RawOptions, "--wait=false")
	}
	if f.spec.Install.DisableWait != f.spec.Upgrade.DisableWait {
		f.omit("spec.install.disableWait (an install waits as an upgrade does)")
	}
	if limit := f.spec.MaxHistory; limit != nil && *limit < 1 {
		f.omit("spec.maxHistory (a history has a limit)")
	} else {
		app.RevisionHistoryLimit = limit
	}
	if f.spec.Suspend {
		f.omit("spec.suspend (the App is to take over; set spec.paused to hold it back)")
	}
	if mode := f.spec.DriftDetection.Mode; mode != "" && mode != "enabled" {
		f.omit("spec.driftDetection.mode (drift is always repaired)")
	}
	if policy := f.spec.Install.CRDs; policy != "" && policy != "CreateReplace" {
		f.omit("spec.install.crds (crds/ is always applied and upgraded)")
	}
	if policy := f.spec.Upgrade.CRDs; policy != "" && policy != "CreateReplace" {
		f.omit("spec.upgrade.crds (crds/ is always applied and upgraded)")
	}
}

// carryRemediation turns Flux's way back from a failed upgrade into a rollback.
func (f *fluxImport) carryRemediation() {
	given := f.spec.Upgrade.Remediation
	// Flux goes back after the last failure too, by default, if it retries at all.
	goesBack := given.Retries != 0
	if given.RemediateLastFailure != nil {
		goesBack = *given.RemediateLastFailure
	}
	if given.Strategy == "uninstall" {
		goesBack = false
		f.omit("spec.upgrade.remediation.strategy (a failed upgrade never uninstalls)")
	}
	if goesBack {
		f.App.Spec.Rollback = &kappctrl.Rollback{OnFailure: true}
	}
	if given.Retries != 0 {
		f.omit("spec.upgrade.remediation.retries (rejected inputs are tried again only at a kick)")
	}
}

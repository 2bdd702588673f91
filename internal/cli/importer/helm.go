package importer

import (
	"encoding/json"
	"fmt"
	"strings"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/packaging/deploy/helmrelease"
)

// FromHelm returns the App of a release. Helm does not record where a chart came from, so repository must say.
func FromHelm(release *helmrelease.Release, repository, account string) (*Import, error) {
	imported := newImport("Helm release "+release.Records.String(), release.Records.Namespace, release.Records.Name, account)
	imported.setRelease(release.Namespace, release.Records.Name)
	chart := release.Chart.Metadata
	imported.App.Spec.Fetch = []kappctrl.Fetch{{HelmChart: &kappctrl.HelmChart{
		Name:       chart.Name,
		Version:    chart.Version,
		Repository: &kappctrl.HelmRepository{URL: strings.TrimSuffix(repository, "/")},
	}}}
	if len(release.Config) == 0 {
		return imported, imported.addValues([]byte("{}"))
	}
	values, err := json.Marshal(release.Config)
	if err != nil {
		return nil, fmt.Errorf("%s: its values cannot be read", imported.From)
	}
	return imported, imported.addValues(values)
}

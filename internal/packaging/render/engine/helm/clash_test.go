package helm

import (
	"strings"
	"testing"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
)

func TestOnlyALibraryThatRedefinesPhsTemplatesIsAClash(t *testing.T) {
	library := func(name, text string) *chart.Chart {
		return &chart.Chart{
			Metadata:  &chart.Metadata{Name: name, Type: "library"},
			Templates: []*common.File{{Name: "templates/_all.tpl", Data: []byte(text)}},
		}
	}
	const ph = `{{- define "ph.sa.render" }}ours{{ end }}{{ define "ph.strict" }}false{{ end }}`
	for other, want := range map[*chart.Chart]string{
		library("prefapp-helm", `{{ define "ph.sa.render" }}theirs{{ end }}`): "shop/charts/ph and shop/charts/legacy/charts/prefapp-helm both define templates such as ph.sa.render",
		library("ph", ph+"a later version"):                                   "shop/charts/legacy/charts/ph both define",
		library("ph", ph):                                                     "",
		library("team", `{{ define "ph.strict" }}true{{ end }}{{ define "ph.team.render" }}{{ end }}`): "",
	} {
		legacy := &chart.Chart{Metadata: &chart.Metadata{Name: "legacy"}}
		legacy.AddDependency(other)
		shop := &chart.Chart{Metadata: &chart.Metadata{Name: "shop"}}
		shop.AddDependency(library("ph", ph), legacy)
		got := strings.Join(phClashes(shop), "\n")
		if !strings.Contains(got, want) || (want == "") != (got == "") {
			t.Errorf("%s: got %q, want %q", other.Name(), got, want)
		}
	}
}

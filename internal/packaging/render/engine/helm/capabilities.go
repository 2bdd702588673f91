package helm

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"berth.dev/berth/internal/packaging/render/engine"
)

// capabilities is .Capabilities. It answers as Helm's type does, but asks the
// cluster only for what a template reads, so that nothing else runs the step again.
// Its fields are exported functions because charts deepCopy their scope, which keeps only those.
type capabilities struct {
	Version func() *common.KubeVersion
	// List returns every API, and Serves asks about one.
	List   func() common.VersionSet
	Serves func(string) bool
	// OnlyAsks says that the chart does nothing with .APIVersions but call Has.
	OnlyAsks bool
}

// KubeVersion is .Capabilities.KubeVersion.
func (c capabilities) KubeVersion() *common.KubeVersion { return c.Version() }

// HelmVersion is .Capabilities.HelmVersion, whose type Helm does not export.
func (capabilities) HelmVersion() any { return common.DefaultCapabilities.HelmVersion }

// APIVersions is .Capabilities.APIVersions. A chart that ranges over it needs a real list.
func (c capabilities) APIVersions() interface{ Has(string) bool } {
	if c.OnlyAsks {
		return apiQuestion(c.Serves)
	}
	return c.List()
}

type apiQuestion func(string) bool

func (serves apiQuestion) Has(api string) bool { return serves(api) }

func (c capabilities) whole() *common.Capabilities {
	return &common.Capabilities{KubeVersion: *c.Version(), APIVersions: c.List(), HelmVersion: common.DefaultCapabilities.HelmVersion}
}

// MarshalJSON serves toYaml and toJson.
func (c capabilities) MarshalJSON() ([]byte, error) { return json.Marshal(c.whole()) }

func (c capabilities) String() string { return fmt.Sprint(c.whole()) }

func (s Step) newCapabilities(loaded *chart.Chart, in engine.Input) (capabilities, error) {
	text := s.KubeVersion
	if text == "" {
		text = in.Cluster.PeekVersion()
	}
	version, err := common.ParseKubeVersion(text)
	if err != nil {
		return capabilities{}, engine.Errorf("Kubernetes version %q is not a version such as 1.34.0", text)
	}
	// `helm template` adds the given APIs to a list of its own. `helm install` has the cluster's alone.
	fixed := slices.Concat(common.DefaultCapabilities.APIVersions, s.APIs)
	var own ownAPIs
	if s.Lifecycle && s.ClusterAPIs && in.Cluster.KnowsAPIs() {
		fixed = nil
		own = ownAPIs{chart: loaded, byFile: map[string][]string{}}
	}
	c := capabilities{
		Version: func() *common.KubeVersion {
			if s.KubeVersion == "" {
				in.Cluster.Version()
			}
			return version
		},
		List: func() common.VersionSet {
			if s.ClusterAPIs {
				return own.addedTo(slices.Concat(fixed, in.Cluster.APIs()))
			}
			return fixed
		},
		Serves:   func(api string) bool { return fixed.Has(api) || own.has(api) || in.Cluster.Serves(api) },
		OnlyAsks: s.ClusterAPIs && !mentions(loaded, in, "APIVersions", readsWholeList),
	}
	if needs := loaded.Metadata.KubeVersion; needs != "" && !chartutil.IsCompatibleRange(needs, c.Version().String()) {
		return c, engine.Errorf("Chart.yaml: kubeVersion asks for Kubernetes %s, and this is %s; offline, set it with --kube-version", needs, version.Version)
	}
	return c, nil
}

// readsWholeList reports whether a mention of APIVersions is anything but a call of Has.
func readsWholeList(_, after []byte) bool {
	return !bytes.HasPrefix(bytes.TrimLeft(after, ")"), []byte(".Has"))
}

// mentions reports whether a template action in the chart or its values has a
// word, in a place that counts. Values and plain files matter because tpl can run them.
func mentions(c *chart.Chart, in engine.Input, word string, counts func(before, after []byte) bool) bool {
	inAction := func(text []byte) bool {
		for from := 0; ; {
			at := bytes.Index(text[from:], []byte(word))
			if at < 0 {
				return false
			}
			before := text[:from+at]
			from += at + len(word)
			if counts(before, text[from:]) && endsInAction(before) {
				return true
			}
		}
	}
	for _, file := range in.Values {
		if inAction(file.Text) {
			return true
		}
	}
	return anyFile(c, inAction)
}

// endsInAction reports whether a text ends between {{ and }}, and not in a comment.
// It looks back a bounded way, which keeps the scan of a large CRD linear.
func endsInAction(text []byte) bool {
	const longestAction = 2000
	text = text[max(0, len(text)-longestAction):]
	opened := bytes.LastIndex(text, []byte("{{"))
	if opened < 0 || bytes.Contains(text[opened:], []byte("}}")) {
		return false
	}
	return !bytes.HasPrefix(bytes.TrimLeft(text[opened:], "{- "), []byte("/*"))
}

// anyFile reports whether a file of a chart or its subcharts matches. Notes and manuals make no objects.
func anyFile(c *chart.Chart, matches func([]byte) bool) bool {
	for _, file := range c.Raw {
		isProse := strings.HasSuffix(file.Name, notesFile) || strings.HasSuffix(file.Name, ".md")
		if !isProse && !strings.HasPrefix(file.Name, "charts/") && matches(file.Data) {
			return true
		}
	}
	return slices.ContainsFunc(c.Dependencies(), func(dependency *chart.Chart) bool { return anyFile(dependency, matches) })
}

// Package helm renders a chart as `helm template --include-crds` does.
package helm

import (
	"context"
	"fmt"
	"slices"
	"text/template"

	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	helmengine "helm.sh/helm/v4/pkg/engine"

	"berth.dev/berth/internal/packaging/render/engine"
)

// Step is one release of one chart.
type Step struct {
	// Path is the chart's folder or archive.
	Path            string
	Name, Namespace string
	KubeVersion     string
	// APIs are added to the ones built into Helm.
	APIs []string
}

// Run renders the chart.
func (s Step) Run(ctx context.Context, in engine.Input) (out engine.Output, err error) {
	if chartutil.ValidateReleaseName(s.Name) != nil {
		return out, engine.Errorf("release name %q is not one that Helm takes: use at most 53 lower-case letters, digits, '-' and '.'", s.Name)
	}
	// Loaded for each render, because processing dependencies changes a chart.
	loaded, err := loadChart(in.Files, s.Path)
	if err != nil {
		return out, err
	}
	scope, err := s.scope(loaded, in, &out)
	if err != nil {
		return out, err
	}
	out.Warnings = append(out.Warnings, phClashes(loaded)...)
	if in.Explain {
		out.Defaults = defaults(loaded, nil)
	}
	renderer := helmengine.Engine{CustomTemplateFuncs: template.FuncMap{"lookup": lookupNothing(&out)}}
	rendered, err := renderer.RenderWithContext(ctx, loaded, scope)
	if err != nil {
		return out, err
	}
	return out, collect(loaded, rendered, &out)
}

// scope returns what templates see as the dot, and drops the chart's disabled dependencies.
func (s Step) scope(loaded *chart.Chart, in engine.Input, out *engine.Output) (scope common.Values, err error) {
	capabilities, err := s.capabilities(loaded)
	if err != nil {
		return nil, err
	}
	merged, err := mergeValues(in.Values)
	if err != nil {
		return nil, err
	}
	release := common.ReleaseOptions{Name: s.Name, Namespace: s.Namespace, Revision: 1, IsInstall: true}
	out.Notes = captureLog(func() {
		if err = chartutil.ProcessDependencies(loaded, merged); err == nil {
			// Helm's own schema check would fetch a $ref.
			scope, err = commonutil.ToRenderValuesWithSchemaValidation(loaded, merged, release, capabilities, true)
		}
	})
	if err != nil {
		return nil, err
	}
	final, _ := scope["Values"].(common.Values)
	return scope, checkSchemas(loaded, final, out)
}

func (s Step) capabilities(loaded *chart.Chart) (*common.Capabilities, error) {
	version, err := common.ParseKubeVersion(s.KubeVersion)
	if err != nil {
		return nil, engine.Errorf("Kubernetes version %q is not a version such as 1.34.0", s.KubeVersion)
	}
	if needs := loaded.Metadata.KubeVersion; needs != "" && !chartutil.IsCompatibleRange(needs, version.String()) {
		return nil, engine.Errorf("Chart.yaml: kubeVersion asks for Kubernetes %s, and this is %s; offline, set it with --kube-version", needs, version.Version)
	}
	capabilities := common.DefaultCapabilities.Copy()
	capabilities.KubeVersion = *version
	capabilities.APIVersions = slices.Concat(capabilities.APIVersions, s.APIs)
	return capabilities, nil
}

func lookupNothing(out *engine.Output) func(apiVersion, kind, namespace, name string) map[string]any {
	return func(_, kind, _, _ string) map[string]any {
		warning := fmt.Sprintf("the chart calls lookup for a %s, which finds nothing, so every render is a first install; pass what it looks for as a value", kind)
		if !slices.Contains(out.Warnings, warning) {
			out.Warnings = append(out.Warnings, warning)
		}
		return map[string]any{}
	}
}

// Package helm renders a chart as `helm template --include-crds` does or, with
// the lifecycle on, as `helm install` and `helm upgrade` do.
//
//   - kind.go declares the step, and this file runs it.
//   - load.go reads the chart, values.go merges its values, and schema.go checks them.
//   - capabilities.go and lookup.go are what templates may ask of the cluster.
//   - output.go orders the result as Helm does.
//   - clash.go warns of libraries that redefine the templates of ph.
//   - log.go keeps Helm's log lines, which may hold values, out of the process's log.
package helm

import (
	"context"
	"maps"
	"path"
	"text/template"

	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	helmengine "helm.sh/helm/v4/pkg/engine"

	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/packaging/render/engine"
	"berth.dev/berth/internal/packaging/render/generated"
)

// Step is one release of one chart.
type Step struct {
	// Path is the chart's folder or archive.
	Path            string
	Name, Namespace string
	// KubeVersion stands in for the cluster's, unless it is empty.
	KubeVersion string
	// APIs are added to the ones built into Helm, and so are the cluster's if ClusterAPIs is set.
	APIs        []string
	ClusterAPIs bool
	// Lifecycle lets templates look objects up, and tells them of earlier revisions.
	Lifecycle bool
}

// renderer renders one loaded chart, as often as its generated values need.
type renderer struct {
	Step

	in           engine.Input
	chart        *chart.Chart
	values       common.Values
	release      common.ReleaseOptions
	capabilities capabilities
	lookups      *lookups
	// unused is a scope that no template has run in yet.
	unused common.Values
	// outputs has what each pass made.
	outputs map[*generated.Pass]engine.Output
}

// Run renders the chart.
func (s Step) Run(ctx context.Context, in engine.Input) (engine.Output, error) {
	if chartutil.ValidateReleaseName(s.Name) != nil {
		return engine.Output{}, engine.Errorf("release name %q is not one that Helm takes: use at most 53 lower-case letters, digits, '-' and '.'", s.Name)
	}
	var prepared engine.Output
	r, err := s.newRenderer(in, &prepared)
	if err != nil {
		return engine.Output{}, err
	}
	settled, err := r.settle(ctx)
	if err != nil {
		// The message may quote what was looked up.
		return engine.Output{Secrets: r.lookups.secrets}, err
	}
	out := r.outputs[settled.Pass]
	out.Stream = settled.Stream
	out.Generated = settled.Values
	out.Secrets = r.lookups.secrets
	out.Lookups = r.lookups.record
	out.Notes = append(prepared.Notes, settled.Warnings...)
	out.Warnings = append(append(prepared.Warnings, r.lookups.warnings...), out.Warnings...)
	if in.Explain {
		out.Defaults = defaults(r.chart, nil)
	}
	return out, nil
}

// newRenderer loads the chart, drops its disabled dependencies and checks its values.
func (s Step) newRenderer(in engine.Input, out *engine.Output) (*renderer, error) {
	// Loaded for each render, because processing dependencies changes a chart.
	loaded, err := loadChart(in.Files, s.Path)
	if err != nil {
		return nil, err
	}
	r := &renderer{Step: s, in: in, chart: loaded, release: s.releaseOptions(in.History), outputs: map[*generated.Pass]engine.Output{}}
	if r.capabilities, err = s.newCapabilities(loaded, in); err != nil {
		return nil, err
	}
	if r.values, err = mergeValues(in.Values); err != nil {
		return nil, err
	}
	r.lookups = s.newLookups(loaded, in)
	out.Notes = captureLog(func() {
		if err = chartutil.ProcessDependencies(loaded, r.values); err == nil {
			r.unused, err = r.newScope()
		}
	})
	if err != nil {
		return nil, err
	}
	out.Warnings = append(out.Warnings, phClashes(loaded)...)
	final, _ := r.unused["Values"].(common.Values)
	return r, checkSchemas(loaded, final, out)
}

// releaseOptions returns .Release. Without the lifecycle, every render is a first install.
func (s Step) releaseOptions(history engine.History) common.ReleaseOptions {
	options := common.ReleaseOptions{Name: s.Name, Namespace: s.Namespace, Revision: 1, IsInstall: true}
	if !s.Lifecycle {
		return options
	}
	// A new slot's release is installed, though its App is upgraded.
	isKnown := history.Releases == nil || history.Releases[s.Namespace+"/"+s.Name]
	options.Revision = max(history.Revision, 1)
	options.IsUpgrade = history.IsUpgrade && isKnown
	options.IsInstall = !options.IsUpgrade
	return options
}

// newScope returns what templates see as the dot. Each pass needs its own, since templates can change .Values.
func (r *renderer) newScope() (common.Values, error) {
	// Helm's own schema check would fetch a $ref.
	const skipSchema = true
	scope, err := commonutil.ToRenderValuesWithSchemaValidation(r.chart, r.values, r.release, nil, skipSchema)
	if err != nil {
		return nil, err
	}
	scope["Capabilities"] = r.capabilities
	return scope, nil
}

// execute runs the templates once, and returns each file's text.
func (r *renderer) execute(ctx context.Context, functions template.FuncMap) (rendered map[string]string, err error) {
	scope := r.unused
	r.unused = nil
	if scope == nil {
		// What Helm says of the values was noted the first time.
		captureLog(func() { scope, err = r.newScope() })
	}
	if err != nil {
		return nil, err
	}
	return helmengine.Engine{CustomTemplateFuncs: functions}.RenderWithContext(ctx, r.chart, scope)
}

// templates returns the chart in the form that generated.Settle runs.
func (r *renderer) templates(ctx context.Context) generated.Templates {
	render := func(pass *generated.Pass) (manifest.Stream, error) {
		functions := pass.Functions()
		functions["lookup"] = r.lookups.function(pass)
		rendered, err := r.execute(ctx, functions)
		if err != nil && len(r.in.Cluster.Open()) > 0 {
			// A chart may stop at the first thing that it cannot find. Going on collects its other questions in the same round.
			maps.Copy(functions, lenient)
			_, _ = r.execute(ctx, functions)
		}
		if err != nil {
			return nil, err
		}
		out := engine.Output{Release: r.describe(rendered)}
		err = r.collect(rendered, &out)
		r.outputs[pass] = out
		return out.Stream, err
	}
	return generated.Templates{Render: render, Namespace: r.Namespace}
}

// lenient replaces the functions by which a chart gives up.
var lenient = template.FuncMap{
	"fail":     func(string) string { return "" },
	"required": func(_ string, value any) any { return value },
}

func (r *renderer) describe(rendered map[string]string) *engine.Release {
	return &engine.Release{
		Name:         r.Name,
		Namespace:    r.Namespace,
		Chart:        r.chart.Name(),
		ChartVersion: r.chart.Metadata.Version,
		AppVersion:   r.chart.Metadata.AppVersion,
		// Like Helm, this leaves out the notes of subcharts.
		Notes: rendered[path.Join(r.chart.Name(), "templates", notesFile)],
	}
}

// Package helm renders a chart as `helm template --include-crds` does or, with
// the lifecycle on, as `helm install` and `helm upgrade` do.
//
//   - kind.go declares the step, and this file runs it.
//   - load.go reads the chart, values.go merges its values, and schema.go checks them.
//   - capabilities.go and lookup.go are what templates may ask of the cluster.
//   - passwords.go renders with the kept passwords, past the checks that charts have for Helm.
//   - crds.go adds the APIs that the chart itself defines.
//   - output.go orders the result as Helm does.
//   - nulls.go warns where Helm 3 would render the chart differently.
//   - clash.go warns of libraries that redefine the templates of ph.
//   - log.go keeps Helm's log lines, which may hold values, out of the process's log.
package helm

import (
	"context"
	"maps"
	"path"
	"slices"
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
	// waivesPasswords says that the chart may not refuse an upgrade for want of its passwords.
	waivesPasswords bool
	// unused is a scope that no template has run in yet.
	unused common.Values
	// nulls are the defaults that may make Helm 3 render the chart differently.
	nulls  []nullDefault
	passes map[*generated.Pass]passOutput
}

// passOutput is what one run of the templates made.
type passOutput struct {
	engine.Output

	// rendered has each template's text.
	rendered map[string]string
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
		return engine.Output{Secrets: slices.Concat(r.lookups.secrets, r.lookups.listed)}, err
	}
	out := r.passes[settled.Pass].Output
	out.Stream = settled.Stream
	out.Generated = settled.Values
	nullWarnings := r.nullWarnings(ctx, settled.Pass)
	out.Secrets = r.lookups.secretsFor(r.passes[settled.Pass].rendered)
	out.Lookups = r.lookups.record
	out.Notes = append(prepared.Notes, settled.Warnings...)
	out.Warnings = slices.Concat(prepared.Warnings, r.lookups.warnings, out.Warnings, nullWarnings)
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
	r := &renderer{Step: s, in: in, chart: loaded, release: s.releaseOptions(in.History), passes: map[*generated.Pass]passOutput{}}
	if r.capabilities, err = s.newCapabilities(loaded, in); err != nil {
		return nil, err
	}
	if r.values, err = mergeValues(in.Values); err != nil {
		return nil, err
	}
	r.lookups = s.newLookups(loaded, in)
	// Processing dependencies mixes the subcharts' values into these.
	nulls := nullsIn(loaded.Values, nil)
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
	r.nulls = r.suspectNulls(nulls, final)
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
		functions := r.functionsFor(pass)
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
		r.passes[pass] = passOutput{out, rendered}
		return out.Stream, err
	}
	return generated.Templates{Render: render, Namespace: r.Namespace, Repeatable: len(r.nulls) > 0}
}

// functionsFor returns the template functions that stand in for Helm's own.
func (r *renderer) functionsFor(pass *generated.Pass) template.FuncMap {
	functions := pass.Functions()
	functions["lookup"] = r.lookups.function(pass)
	if r.waivesPasswords {
		functions["fail"] = failUnlessPasswords
	}
	return functions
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

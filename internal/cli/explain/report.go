// Package explain says where a render's values and objects came from: as data,
// as text, and as a picture.
//
//   - report.go has the Report, which is also the JSON.
//   - changes.go says what each step did to the objects.
//   - cluster.go has what outlives a render: generated values and lookups.
//   - text.go and mermaid.go print a Report.
package explain

import (
	"encoding/json"
	"slices"
	"strings"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/cli/local"
	"berth.dev/berth/internal/packaging/fetch"
	"berth.dev/berth/internal/packaging/render"
	"berth.dev/berth/internal/packaging/render/steps"
	"berth.dev/berth/internal/packaging/render/values"
)

// Report is the output of `berth explain -o json`.
type Report struct {
	Apps []App `json:"apps"`
}

// App is one install, App or chart.
type App struct {
	Title     string          `json:"title"`
	Namespace string          `json:"namespace"`
	Name      string          `json:"name"`
	Package   *Package        `json:"package,omitempty"`
	Sources   []fetch.Fetched `json:"sources"`
	// Steps has a perSlot step once for each slot.
	Steps    []Step   `json:"steps"`
	Warnings []string `json:"warnings,omitempty"`
}

// Package is the version that was picked.
type Package struct {
	RefName string `json:"refName"`
	Version string `json:"version"`
}

// Step is one run of one step.
type Step struct {
	Index  int          `json:"index"`
	Name   string       `json:"name,omitempty"`
	Engine steps.Engine `json:"engine"`
	Slot   string       `json:"slot,omitempty"`
	// Receives names the values files, lowest precedence first.
	Receives []string `json:"receives,omitempty"`
	Overlays []string `json:"overlays,omitempty"`
	Values   []Value  `json:"values,omitempty"`
	Objects  []Change `json:"objects,omitempty"`
	// Generated are the random values that later renders give again.
	Generated []Kept   `json:"generated,omitempty"`
	Lookups   []Lookup `json:"lookups,omitempty"`

	title string
}

// Value is a value in effect, with those that it overrode, latest first.
type Value struct {
	Setting

	Overrode []Setting `json:"overrode,omitempty"`
}

// Setting is what one file says of one key.
type Setting struct {
	Path string `json:"path"`
	// Value is absent when Masked.
	Value  json.RawMessage `json:"value,omitempty"`
	Masked bool            `json:"masked,omitempty"`
	Source string          `json:"source"`
	Line   int             `json:"line,omitempty"`
}

// Options narrow a report, or reveal more.
type Options struct {
	ShowSecrets bool
	// Slug keeps the shared steps and one slot's runs.
	Slug string
	// Key keeps the values at or below one path.
	Key string
}

// New reports on Apps that were rendered with a trace.
func New(apps []*local.App, options Options) Report {
	var report Report
	for _, rendered := range apps {
		spec := rendered.Inputs.App
		app := App{Title: rendered.Title, Namespace: spec.Namespace, Name: spec.Name, Sources: rendered.Fetched, Warnings: rendered.Warnings}
		if pkg := rendered.Package; pkg != nil {
			app.Package = &Package{pkg.Spec.RefName, pkg.Spec.Version}
		}
		for _, trace := range rendered.Result.Trace.Steps {
			isShared := trace.Slot == ""
			if options.Slug == "" || isShared || steps.Slug(trace.Slot) == options.Slug {
				app.Steps = append(app.Steps, options.step(spec, trace))
			}
		}
		report.Apps = append(report.Apps, app)
	}
	return report
}

func (o Options) step(app *kappctrl.App, trace render.StepTrace) Step {
	list := steps.List(app.Spec.Template)
	step := Step{
		Index: trace.Index, Name: list[trace.Index].Name, Engine: steps.EngineOf(list[trace.Index]), Slot: trace.Slot,
		Receives: trace.Sources, Overlays: trace.Overlays, title: list.Title(trace.Index),
	}
	for _, resolved := range trace.Values {
		value := Value{Setting: o.setting(resolved.Setting)}
		for _, earlier := range resolved.Overrode {
			value.Overrode = append(value.Overrode, o.setting(earlier))
		}
		step.Values = append(step.Values, value)
	}
	if o.Key == "" {
		step.Objects = changes(trace.Before, trace.After)
		step.Generated = keptValues(trace.Generated)
		step.Lookups = o.lookups(trace.Lookups)
	} else {
		step.Values = slices.DeleteFunc(step.Values, func(v Value) bool { return !strings.HasPrefix(v.Path+".", o.Key+".") })
	}
	return step
}

func (o Options) setting(from values.Setting) Setting {
	setting := Setting{Path: from.Path.String(), Value: from.Value, Source: from.Source, Line: from.Line}
	if from.Secret && !o.ShowSecrets {
		setting.Value = nil
		setting.Masked = true
	}
	return setting
}

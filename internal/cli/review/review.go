// Package review compares the Apps of two sets of files, with no cluster.
//
//	review.go    pairing the Apps, and rendering those whose inputs differ
//	random.go    keeping random text out of the comparison
//	causes.go    why each field has changed
//	markdown.go  the report, as a pull request's comment
package review

import (
	"context"
	"slices"
	"strings"

	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/cli/local"
	"berth.dev/berth/internal/packaging/deploy"
	"berth.dev/berth/internal/packaging/deploy/revision"
)

// Report is what differs. It holds no Secret's value.
type Report struct {
	// Apps are those that change. Compared counts the others too.
	Apps     []App
	Compared int
	Warnings []string
}

// App is one App's changes.
type App struct {
	Title, Namespace, Name string
	Changes                []Change
}

// Change is what happens to one object.
type Change struct {
	deploy.Change
	// Fields is set for an update.
	Fields []Field
	// Restarts is true for a workload whose pods are replaced.
	Restarts bool
}

// Field is one that changes.
type Field struct {
	Path string `json:"path"`
	// Cause is empty if none can be shown.
	Cause string `json:"cause,omitempty"`
}

// pair is one App on both sides. Either may be nil.
type pair struct{ before, after *local.App }

// Compare renders the Apps whose inputs differ between two plans, which must ask for a trace.
func Compare(ctx context.Context, before, after *local.Plan) (Report, error) {
	pairs, compared, err := changedPairs(ctx, before, after)
	if err != nil {
		return Report{}, err
	}
	report := Report{Compared: compared}
	after.Apps = nil
	before.Apps = nil
	for _, p := range pairs {
		if p.before != nil {
			before.Apps = append(before.Apps, p.before)
		}
		if p.after != nil {
			after.Apps = append(after.Apps, p.after)
		}
	}
	// A change may be what mends an App, so a failure on the earlier side is no error.
	for _, err := range before.RenderEach(ctx) {
		if err != nil {
			report.Warnings = append(report.Warnings, "before the change, "+err.Error()+"\n  so all of its objects are shown as new")
		}
	}
	for _, p := range pairs {
		if p.after != nil && p.before.Rendered() {
			p.after.Generated = p.before.Result.Memo.GeneratedOnly()
		}
	}
	if err := after.Render(ctx); err != nil {
		return Report{}, err
	}
	report.Warnings = append(report.Warnings, after.Warnings()...)
	for _, p := range pairs {
		app, err := p.compare(ctx, after)
		if err != nil {
			return Report{}, err
		}
		if len(app.Changes) > 0 {
			report.Apps = append(report.Apps, app)
		}
	}
	return report, nil
}

func nameOf(app *local.App) string { return app.Inputs.App.Namespace + "/" + app.Inputs.App.Name }

func changedPairs(ctx context.Context, before, after *local.Plan) (pairs []pair, compared int, _ error) {
	earlier := map[string]*local.App{}
	for _, app := range before.Apps {
		earlier[nameOf(app)] = app
	}
	for _, app := range after.Apps {
		p := pair{before: earlier[nameOf(app)], after: app}
		delete(earlier, nameOf(app))
		now, err := after.Fingerprint(ctx, app)
		if err != nil {
			return nil, 0, err
		}
		if p.before != nil {
			if then, err := before.Fingerprint(ctx, p.before); err == nil && then == now {
				continue
			}
		}
		pairs = append(pairs, p)
	}
	for _, app := range before.Apps {
		if earlier[nameOf(app)] != nil {
			pairs = append(pairs, pair{before: app})
		}
	}
	return pairs, len(after.Apps) + len(earlier), nil
}

func (p pair) compare(ctx context.Context, plan *local.Plan) (App, error) {
	named := p.after
	if named == nil {
		named = p.before
	}
	app := App{Title: named.Title, Namespace: named.Inputs.App.Namespace, Name: named.Inputs.App.Name}
	before, err := steadyRevision(ctx, p.before)
	if err != nil {
		return app, err
	}
	after, err := steadyRevision(ctx, p.after)
	if err != nil {
		return app, err
	}
	changes, err := deploy.Compare(before, after)
	if err != nil {
		return app, err
	}
	// The report may be posted where anyone reads it, so a Secret's value is hidden in other objects too.
	hide := before.Masker.With(after.Masker).Func()
	old := byID(before)
	next := byID(after)
	var causes *causes
	for _, change := range changes {
		change.Diff = hideInHunks(change.Diff, hide)
		reviewed := Change{Change: change}
		if change.Action == deploy.Update {
			if causes == nil {
				causes = newCauses(p, plan.Set)
			}
			reviewed.Fields = causes.of(old[change.ID], next[change.ID])
			reviewed.Restarts = restarts(change.ID, reviewed.Fields)
		}
		app.Changes = append(app.Changes, reviewed)
	}
	return app, nil
}

// hideInHunks leaves alone the lines that number a hunk, since a short value such as 3 is in many.
func hideInHunks(diff string, hide func(string) string) string {
	var hidden strings.Builder
	for line := range strings.Lines(diff) {
		if !strings.HasPrefix(line, "@@") {
			line = line[:1] + hide(line[1:])
		}
		hidden.WriteString(line)
	}
	return hidden.String()
}

func byID(r *revision.Revision) map[manifest.ID]manifest.Document {
	docs := map[manifest.ID]manifest.Document{}
	for _, doc := range r.Objects {
		docs[doc.ID()] = doc
	}
	return docs
}

func restarts(id manifest.ID, fields []Field) bool {
	runsPods := slices.Contains([]string{"Deployment", "StatefulSet", "DaemonSet", "Rollout"}, id.Kind)
	return runsPods && slices.ContainsFunc(fields, func(field Field) bool { return strings.HasPrefix(field.Path, "spec.template.") })
}

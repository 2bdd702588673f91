package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"berth.dev/berth/internal/cli/local"
	"berth.dev/berth/internal/cli/review"
	"berth.dev/berth/internal/packaging/deploy"
	"berth.dev/berth/internal/packaging/render/steps"
)

// runAgainst compares the inputs with themselves at a git commit.
func (c *diffCommand) runAgainst(ctx context.Context, args []string) (changed bool, err error) {
	report, err := c.review(ctx, args)
	if err != nil {
		return false, err
	}
	for _, warning := range report.Warnings {
		c.streams.warn(warning)
	}
	if c.inputs.strict && len(report.Warnings) > 0 {
		return false, errors.New("--strict makes the warnings above errors")
	}
	if c.slot != "" {
		report = onlySlot(report, steps.Slug(string(c.slot)))
	}
	switch c.format.value {
	case "markdown":
		_, err = io.WriteString(c.streams.Out, report.Markdown(c.against))
	case "json":
		err = writeJSON(c.streams.Out, newReviewReport(report))
	default:
		c.printReview(report)
	}
	return len(report.Apps) > 0, err
}

func (c *diffCommand) review(ctx context.Context, args []string) (review.Report, error) {
	request, err := c.inputs.complete(c.streams, args)
	if err != nil {
		return review.Report{}, err
	}
	request.Trace = true
	request.Repeat = false
	// Either side may have no App, when a change adds the first or removes the last.
	request.MayBeEmpty = true
	after, err := local.NewPlan(ctx, request)
	if err != nil {
		return review.Report{}, err
	}
	checkout, err := local.CheckOut(ctx, request, c.against)
	if err != nil {
		return review.Report{}, fmt.Errorf("--against: %w", err)
	}
	defer checkout.Close()
	before, err := local.NewPlan(ctx, checkout.Request)
	if err != nil {
		return review.Report{}, errors.New(checkout.Relabel(err.Error()))
	}
	if len(before.Apps)+len(after.Apps) == 0 {
		return review.Report{}, errors.New("nothing to compare: neither side holds an App, a PackageInstall or a Package")
	}
	report, err := review.Compare(ctx, before, after)
	for i, warning := range report.Warnings {
		report.Warnings[i] = checkout.Relabel(warning)
	}
	return report, err
}

func onlySlot(report review.Report, slug string) review.Report {
	for i, app := range report.Apps {
		report.Apps[i].Changes = slices.DeleteFunc(app.Changes, func(change review.Change) bool { return steps.Slug(change.Slot) != slug })
	}
	report.Apps = slices.DeleteFunc(report.Apps, func(app review.App) bool { return len(app.Changes) == 0 })
	return report
}

func (c *diffCommand) printReview(report review.Report) {
	if len(report.Apps) == 0 {
		fmt.Fprintf(c.streams.Err, "no changes since %s\n", c.against)
	}
	for _, app := range report.Apps {
		plan := &deploy.Plan{}
		for _, change := range app.Changes {
			causes := ""
			for _, field := range change.Fields {
				if field.Cause != "" {
					causes += field.Path + ": " + field.Cause + "\n"
				}
			}
			change.Diff = causes + change.Diff
			plan.Changes = append(plan.Changes, change.Change)
		}
		printPlan(c.streams.Out, &placedApp{title: app.Title}, plan, true)
	}
}

func newReviewReport(report review.Report) diffReport {
	converted := diffReport{Apps: []appChanges{}}
	for _, app := range report.Apps {
		changes := appChanges{Namespace: app.Namespace, Name: app.Name}
		for _, change := range app.Changes {
			object := newObjectChange(change.Change)
			object.Fields = change.Fields
			object.Restarts = change.Restarts
			changes.Changes = append(changes.Changes, object)
		}
		converted.Apps = append(converted.Apps, changes)
	}
	return converted
}

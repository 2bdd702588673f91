package ui

import (
	"cmp"
	"context"
	"slices"
	"strings"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/mask"
	"berth.dev/berth/internal/fleet"
	"berth.dev/berth/internal/packaging/render"
	"berth.dev/berth/internal/packaging/render/steps"
	"berth.dev/berth/internal/packaging/render/values"
)

const (
	// maxValues is the most rows of one step. The filter reaches the rest.
	maxValues = 500
	// maxValueLength is the most characters shown of one value.
	maxValueLength = 2000
)

// valuesView is what each step receives in one slot, and from where.
type valuesView struct {
	Install fleet.Key
	Search  string
	Slot    string
	// Slots is empty for an install that has only the default slot.
	Slots []string
	Steps []stepValues
}

type stepValues struct {
	Title  string
	Values []valueRow
	// More counts the matching values that are not shown.
	More int
}

type valueRow struct {
	Path string
	setting
	// Overrode has the latest first.
	Overrode []setting
}

type setting struct {
	Value  string
	Origin string
}

func (s *Server) values(ctx context.Context, r request) (content, error) {
	rendered, err := s.source.Render(ctx, r.key)
	if err != nil {
		return nil, err
	}
	hide, err := hider(Manifests{Objects: rendered.Result.Objects, Masker: rendered.Result.Masker})
	if err != nil {
		return nil, err
	}
	v := valuesView{Install: r.key, Search: r.query.Get("q"), Slot: cmp.Or(r.query.Get("slot"), kappctrl.DefaultSlot)}
	for _, slot := range rendered.Result.Slots {
		v.Slots = append(v.Slots, slot.Name)
	}
	if v.Slot != kappctrl.DefaultSlot && !slices.Contains(v.Slots, v.Slot) {
		return nil, notFoundError("This install has no slot " + v.Slot + ".")
	}

	words := strings.Fields(strings.ToLower(v.Search))
	for _, trace := range rendered.Result.Trace.Steps {
		inSlot := trace.Slot == "" || trace.Slot == v.Slot
		if inSlot && len(trace.Values) > 0 {
			step := valuesOf(trace, words, hide)
			step.Title = steps.List(rendered.App.Spec.Template).Title(trace.Index)
			v.Steps = append(v.Steps, step)
		}
	}
	if len(v.Steps) == 0 {
		return nil, emptyError("No step of this install receives a value.")
	}
	return v, nil
}

// valuesOf lists first the values of the source that wins, so that the user's own stand above a chart's defaults.
func valuesOf(trace render.StepTrace, words []string, hide func(string) string) stepValues {
	sorted := slices.Clone(trace.Values)
	slices.SortStableFunc(sorted, func(a, b values.Resolved) int {
		return cmp.Compare(slices.Index(trace.Sources, b.Source), slices.Index(trace.Sources, a.Source))
	})
	var step stepValues
	for _, value := range sorted {
		// The filter never sees a value, or it could be used to guess a hidden one.
		if !containsAll(words, value.Path.String(), value.Source) {
			continue
		}
		if len(step.Values) == maxValues {
			step.More++
			continue
		}
		row := valueRow{Path: value.Path.String(), setting: settingOf(value.Setting, hide)}
		for _, earlier := range value.Overrode {
			row.Overrode = append(row.Overrode, settingOf(earlier, hide))
		}
		step.Values = append(step.Values, row)
	}
	return step
}

func settingOf(from values.Setting, hide func(string) string) setting {
	shown := setting{Value: string(from.Value), Origin: from.Position()}
	switch {
	case from.Secret:
		shown.Value = mask.Hidden
	case shown.Value != "true" && shown.Value != "false":
		shown.Value = shorten(hide(shown.Value), maxValueLength)
	}
	return shown
}

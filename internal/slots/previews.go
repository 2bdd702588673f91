package slots

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/packaging/render/steps"
	"berth.dev/berth/internal/slots/forge"
)

const defaultPreviewLimit = 10

// PreviewName returns the name of a pull request's slot.
func PreviewName(number int64) string { return "pr-" + strconv.FormatInt(number, 10) }

// RunningPreviews returns the pull requests that have a slot in a spec, by number.
func RunningPreviews(spec kappctrl.AppSpec) map[int64]kappctrl.PullRequest {
	running := map[int64]kappctrl.PullRequest{}
	for name, slot := range spec.Slots {
		if pull := slot.PullRequest; pull != nil && name == PreviewName(pull.Number) {
			running[pull.Number] = *pull
		}
	}
	return running
}

// Previews are the pull requests that should have a slot, by number.
type Previews struct {
	Wanted   map[int64]kappctrl.PullRequest
	Warnings []string
}

// ChoosePreviews asks the forge which pull requests should have a slot. With an error, nothing is to change.
func ChoosePreviews(ctx context.Context, client *forge.Client, spec kappctrl.AppSpec) (Previews, error) {
	running := RunningPreviews(spec)
	open, err := client.OpenPulls(ctx, slices.Collect(maps.Keys(running)))
	if err != nil {
		return Previews{}, err
	}
	chosen := Previews{Wanted: map[int64]kappctrl.PullRequest{}}
	limit := int(cmp.Or(spec.Previews.Limit, defaultPreviewLimit))
	declared := declaredSlugs(spec)
	waiting := 0
	for _, number := range runningFirst(open, running) {
		pull := open[number]
		before, isRunning := running[number]
		switch {
		case !qualifies(pull, spec.Previews):
			continue
		case declared[PreviewName(number)]:
			chosen.Warnings = append(chosen.Warnings, fmt.Sprintf("pull request %d has no preview, because spec.slots has a slot of its name", number))
			continue
		case !isRunning && len(chosen.Wanted) >= limit:
			waiting++
			continue
		}
		approved := !pull.Fork || isRunning && before.SHA == pull.SHA
		if !approved {
			approved, err = client.Approved(ctx, pull)
		}
		// One fork whose approvals cannot be read must not hold up the others.
		if err != nil {
			chosen.Warnings = append(chosen.Warnings, err.Error())
			err = nil
		}
		if approved {
			chosen.Wanted[number] = pull.PullRequest
		} else if isRunning {
			// It stays at the commit that was approved.
			chosen.Wanted[number] = before
		}
	}
	if waiting > 0 {
		chosen.Warnings = append(chosen.Warnings, fmt.Sprintf("the limit of %d previews is reached, and %d more pull requests wait", limit, waiting))
	}
	return chosen, nil
}

// runningFirst orders the open pull requests so that those with a preview keep their places, and the oldest of the others come next.
func runningFirst(open map[int64]forge.PullRequest, running map[int64]kappctrl.PullRequest) []int64 {
	var first, then []int64
	for _, number := range slices.Sorted(maps.Keys(open)) {
		if _, isRunning := running[number]; isRunning {
			first = append(first, number)
		} else {
			then = append(then, number)
		}
	}
	return append(first, then...)
}

func qualifies(pull forge.PullRequest, previews *kappctrl.Previews) bool {
	lacksLabel := slices.ContainsFunc(previews.Labels, func(label string) bool { return !slices.Contains(pull.Labels, label) })
	leftOut := pull.Draft && !previews.Drafts || pull.Fork && !previews.Forks
	return !lacksLabel && !leftOut
}

func declaredSlugs(spec kappctrl.AppSpec) map[string]bool {
	slugs := map[string]bool{}
	for name, slot := range spec.Slots {
		if slot.PullRequest == nil {
			slugs[steps.Slug(name)] = true
		}
	}
	return slugs
}

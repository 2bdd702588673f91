package previews

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/slots"
	"berth.dev/berth/internal/slots/forge"
)

// progress is all that a pull request is told. It has no error text, since the
// repository may be public, and no text of the pull request's author.
type progress struct {
	sha   string
	state forge.State
	// address is where the preview answers, once that is known.
	address string
}

// removed is the state of a preview that has gone. It is no commit status.
const removed forge.State = "removed"

var descriptions = map[forge.State]string{
	forge.Pending: "The preview is being deployed",
	forge.Success: "The preview is ready",
	forge.Failure: "The preview has failed",
	removed:       "The preview has been removed",
}

// report tells each pull request what has become of its preview, if that is news.
func (m *memory) report(ctx context.Context, app *kappctrl.App) {
	if !m.canWrite {
		return
	}
	current := map[int64]progress{}
	for number, before := range m.reported {
		current[number] = progress{sha: before.sha, state: removed}
	}
	for number, pull := range slots.RunningPreviews(app.Spec) {
		current[number] = progressOf(app, pull, m.reported[number])
	}
	for _, number := range slices.Sorted(maps.Keys(current)) {
		now := current[number]
		if now == m.reported[number] {
			continue
		}
		err := m.tell(ctx, app, number, now)
		m.reportWarning = ""
		if err != nil {
			m.reportWarning = err.Error()
		}
		// A forge that is down is told later. One that refuses would only refuse again.
		if _, refused := errors.AsType[*forge.RefusedError](err); err != nil && !refused {
			return
		}
		m.reported[number] = now
		if now.state == removed {
			delete(m.reported, number)
			m.client.Forget(number)
		}
	}
}

var plainAddress = regexp.MustCompile(`^https?://[a-z0-9.-]+$`)

// progressOf reads a preview's state from its App's status.
func progressOf(app *kappctrl.App, pull kappctrl.PullRequest, before progress) progress {
	now := progress{sha: pull.SHA, state: forge.Pending}
	status := app.Status
	upToDate := status.ObservedGeneration == app.Generation
	// Until the App is ready, the slots' states may be those of earlier commits.
	if !upToDate || !status.Is(kappctrl.Ready) {
		if before.sha == pull.SHA && before.state != forge.Pending {
			return before
		}
		if upToDate && status.Is(kappctrl.ReconcileFailed) {
			now.state = forge.Failure
		}
		return now
	}
	for _, slot := range status.Slots {
		if slot.Name != slots.PreviewName(pull.Number) {
			continue
		}
		// A branch's name may be a part of the host.
		if plainAddress.MatchString(slot.Address) {
			now.address = slot.Address
		}
		switch slot.State {
		case kappctrl.SlotReady:
			now.state = forge.Success
		case kappctrl.SlotFailed:
			now.state = forge.Failure
		}
	}
	return now
}

func (m *memory) tell(ctx context.Context, app *kappctrl.App, number int64, now progress) error {
	name := app.Namespace + "/" + app.Name
	text := fmt.Sprintf("**%s.**\n\n| Install | Slot | Commit |\n|---|---|---|\n| `%s` | `%s` | %s |\n", descriptions[now.state], name, slots.PreviewName(number), now.sha)
	if now.address != "" {
		text += "\nIt is at <" + now.address + ">.\n"
	}
	if now.state == forge.Failure {
		text += fmt.Sprintf("\nFor the cause, run `berth status --name %s -n %s`.\n", app.Name, app.Namespace)
	}
	err := m.client.Comment(ctx, number, "<!-- berth preview "+name+" -->", text)
	if now.state == removed {
		return err
	}
	// A token may be allowed one of the two and not the other.
	status := forge.Status{Name: "berth/" + name, State: now.state, Description: descriptions[now.state], URL: now.address}
	return errors.Join(err, m.client.SetStatus(ctx, now.sha, status))
}

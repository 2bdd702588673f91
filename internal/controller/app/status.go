package app

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/controller/report"
	"berth.dev/berth/internal/packaging/deploy"
	"berth.dev/berth/internal/packaging/deploy/inventory"
)

// describe fills in status.deploy and status.inspect. Unless this reconcile holds a
// sync, they keep their times while they say the same, so polling writes nothing.
func (s *appSync) describe(started time.Time, result deploy.Result, state report.State) {
	var failure error
	if state.IsFailure() {
		failure = errors.New(state.Message)
	}
	previous := cmp.Or(s.status.Deploy, &kappctrl.DeployStatus{})
	output := changes(result)
	if !result.Wrote() && !s.synced && !strings.HasPrefix(previous.Stdout, nothingWritten) {
		output = cmp.Or(previous.Stdout, output)
	}
	next := &kappctrl.DeployStatus{
		StageStatus: *report.Stage(started, output, failure),
		Finished:    state.Condition != kappctrl.Reconciling && state.Condition != kappctrl.Deleting,
		Kapp:        associated(result.Inventory),
	}
	if !s.synced && previous.StartedAt != nil {
		next.StartedAt = previous.StartedAt
		if !result.Wrote() && next.Finished == previous.Finished && next.Stderr == previous.Stderr {
			next.UpdatedAt = previous.UpdatedAt
		}
	}
	s.status.Deploy = next
	s.inspect(result)
}

func (s *appSync) inspect(result deploy.Result) {
	if !slices.ContainsFunc(s.app.Spec.Deploy, func(d kappctrl.Deploy) bool { return d.Kapp != nil && d.Kapp.Inspect != nil }) {
		s.status.Inspect = nil
		return
	}
	var lines []string
	for _, object := range result.Objects {
		if object.Action != deploy.Delete && object.Action != deploy.Orphan {
			lines = append(lines, strings.TrimSuffix(fmt.Sprintf("%s: %s: %s", object.ID, object.State, object.Message), ": "))
		}
	}
	slices.Sort(lines)
	if next := report.Stage(time.Now(), strings.Join(lines, "\n"), nil); s.status.Inspect == nil || s.status.Inspect.Stdout != next.Stdout {
		s.status.Inspect = next
	}
}

// deployFailed records an error of the App as a whole.
func (s *appSync) deployFailed(started time.Time, err error) report.State {
	// kctrl takes it that the earlier stages are there.
	s.status.Fetch = cmp.Or(s.status.Fetch, &kappctrl.StageStatus{})
	s.status.Template = cmp.Or(s.status.Template, &kappctrl.StageStatus{})
	previous := cmp.Or(s.status.Deploy, &kappctrl.DeployStatus{})
	if stage := report.Stage(started, "", err); s.synced || stage.Stderr != previous.Stderr {
		s.status.Deploy = &kappctrl.DeployStatus{StageStatus: *stage, Finished: true, Kapp: previous.Kapp}
	}
	return report.Failed(report.DeployFailed, err)
}

var errCanceled = errors.New("the sync was canceled by spec.canceled; unset that to carry on")

// describeCancellation records the sync under way as one that failed, so that whoever waits for its end is told.
func (s *appSync) describeCancellation() {
	if stage := s.status.Deploy; stage != nil && !stage.Finished {
		s.deployFailed(time.Now(), errCanceled)
	}
	report.Set(&s.status.Status, s.app.Generation, report.Failed(report.DeployFailed, errCanceled))
}

const nothingWritten = "nothing written"

// changes lists what a deploy wrote.
func changes(result deploy.Result) string {
	const most = 50
	var lines []string
	ready := 0
	for _, object := range result.Objects {
		if object.State == deploy.Ready {
			ready++
		}
		if object.Action != deploy.None {
			lines = append(lines, fmt.Sprintf("%s %s", object.Action, object.ID))
		}
	}
	switch {
	case len(lines) == 0:
		return fmt.Sprintf(nothingWritten+"; %d of %d objects are ready", ready, len(result.Objects))
	case len(lines) > most:
		lines = append(lines[:most], fmt.Sprintf("and %d more", len(lines)-most))
	}
	return strings.Join(lines, "\n")
}

// associated says how to find the objects of an inventory.
func associated(inv *inventory.Inventory) *kappctrl.KappStatus {
	if len(inv.Entries) == 0 {
		return nil
	}
	found := kappctrl.AssociatedResources{Label: labels.Set(inv.Owner.Labels()).String()}
	for i := range inv.Entries {
		entry := &inv.Entries[i]
		if kind := metav1.GroupKind(entry.GroupKind()); !slices.Contains(found.GroupKinds, kind) {
			found.GroupKinds = append(found.GroupKinds, kind)
		}
		// Entries are sorted by namespace. "(cluster)" is kapp's word for none.
		found.Namespaces = slices.Compact(append(found.Namespaces, cmp.Or(entry.Namespace, "(cluster)")))
	}
	return &kappctrl.KappStatus{AssociatedResources: found}
}

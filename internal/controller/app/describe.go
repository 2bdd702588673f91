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

// describe fills in status.deploy and status.inspect. Unless this pass began a
// sync, they keep their times while they say the same, so polling writes nothing.
func (p *pass) describe(started time.Time, result deploy.Result, state report.State) {
	var failure error
	if state.IsFailure() {
		failure = errors.New(state.Message)
	}
	previous := cmp.Or(p.status.Deploy, &kappctrl.DeployStatus{})
	output := changes(result)
	if !result.Wrote() && !p.due && !strings.HasPrefix(previous.Stdout, nothingWritten) {
		output = cmp.Or(previous.Stdout, output)
	}
	next := &kappctrl.DeployStatus{
		StageStatus: *report.Stage(started, output, failure),
		Finished:    state.Condition != kappctrl.Reconciling && state.Condition != kappctrl.Deleting,
		Kapp:        associated(result.Inventory),
	}
	if !p.due && previous.StartedAt != nil {
		next.StartedAt = previous.StartedAt
		if !result.Wrote() && next.Finished == previous.Finished && next.Stderr == previous.Stderr {
			next.UpdatedAt = previous.UpdatedAt
		}
	}
	p.status.Deploy = next
	p.inspect(result)
}

func (p *pass) inspect(result deploy.Result) {
	if !slices.ContainsFunc(p.app.Spec.Deploy, func(d kappctrl.Deploy) bool { return d.Kapp != nil && d.Kapp.Inspect != nil }) {
		p.status.Inspect = nil
		return
	}
	var lines []string
	for _, object := range result.Objects {
		if object.Action != deploy.Delete && object.Action != deploy.Orphan {
			lines = append(lines, strings.TrimSuffix(fmt.Sprintf("%s: %s: %s", object.ID, object.State, object.Message), ": "))
		}
	}
	slices.Sort(lines)
	if next := report.Stage(time.Now(), strings.Join(lines, "\n"), nil); p.status.Inspect == nil || p.status.Inspect.Stdout != next.Stdout {
		p.status.Inspect = next
	}
}

// deployFailed records an error of the App as a whole.
func (p *pass) deployFailed(started time.Time, err error) outcome {
	// kctrl takes it that the earlier stages are there.
	p.status.Fetch = cmp.Or(p.status.Fetch, &kappctrl.StageStatus{})
	p.status.Template = cmp.Or(p.status.Template, &kappctrl.StageStatus{})
	previous := cmp.Or(p.status.Deploy, &kappctrl.DeployStatus{})
	if stage := report.Stage(started, "", err); p.due || stage.Stderr != previous.Stderr {
		p.status.Deploy = &kappctrl.DeployStatus{StageStatus: *stage, Finished: true, Kapp: previous.Kapp}
	}
	return outcome{State: report.Failed(report.DeployFailed, err)}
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

package app

import (
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/packaging/catalog"
	"berth.dev/berth/internal/packaging/render"
)

// timesInterval is how long the times in the status of an idle App may stand.
const timesInterval = 10 * time.Minute

// isIdle reports whether the status to be saved says only that the App has been synced again, and the saved one is recent.
func (s *appSync) isIdle() bool {
	saved := s.app.Status
	next := s.status
	if saved.SyncedInputs == "" || !hasAllStages(saved) || !hasAllStages(next) {
		return false
	}
	if s.synced && time.Since(saved.Fetch.UpdatedAt.Time) >= timesInterval {
		return false
	}
	deploy := *next.Deploy
	deploy.StageStatus = *withTimesOf(&deploy.StageStatus, &saved.Deploy.StageStatus)
	if strings.HasPrefix(deploy.Stdout, nothingWritten) {
		deploy.Stdout = saved.Deploy.Stdout
	}
	next.Fetch = withTimesOf(next.Fetch, saved.Fetch)
	next.Template = withTimesOf(next.Template, saved.Template)
	next.Deploy = &deploy
	next.ConsecutiveReconcileSuccesses = saved.ConsecutiveReconcileSuccesses
	return equality.Semantic.DeepEqual(saved, next)
}

func hasAllStages(status kappctrl.AppStatus) bool {
	return status.Fetch != nil && status.Fetch.UpdatedAt != nil && status.Template != nil && status.Deploy != nil
}

func withTimesOf(stage, other *kappctrl.StageStatus) *kappctrl.StageStatus {
	aged := *stage
	aged.StartedAt = other.StartedAt
	aged.UpdatedAt = other.UpdatedAt
	return &aged
}

// canResume reports whether this controller meets for the first time an App that an earlier one left ready, with the same inputs.
func (s *appSync) canResume() bool {
	if s.schedule.Begun() || s.notices.Load() > 0 {
		return false
	}
	if s.status.SyncedInputs != s.lastingInputs || !hasAllStages(s.status) {
		return false
	}
	// Nothing tells whether another object's field has changed meanwhile, so it must be read.
	spec, err := catalog.ExpandSlots(s.app.Spec)
	return err == nil && len(render.Inputs{App: &kappctrl.App{Spec: spec}}.ObjectFields()) == 0
}

// resume carries on from the earlier controller's last sync. The App's objects are still checked at once.
func (s *appSync) resume() {
	s.schedule.Resume(s.inputs, s.status.Fetch.UpdatedAt.Time, s.period)
	s.counted = true
	// Only a fetch would give these again.
	s.fetchWarnings = s.status.Warnings
}

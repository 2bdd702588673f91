package app

import (
	"crypto/sha256"
	"encoding/json"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/controller/report"
	"berth.dev/berth/internal/controller/schedule"
	"berth.dev/berth/internal/packaging/deploy"
	"berth.dev/berth/internal/packaging/pipeline"
)

// memory is what is known of one App between reconciles. Losing it costs
// requests, and never a write to an object.
type memory struct {
	uid types.UID
	// isNew is true of an App that no controller has seen before, until its first revision.
	isNew    bool
	schedule schedule.Schedule
	// notices counts the times that something outside has asked for a sync. Other goroutines add to it.
	notices atomic.Int64
	// specDigest identifies the spec that was last seen, but for its pause.
	specDigest [sha256.Size]byte
	// counted is true once the sync under way has been counted as a success or a failure.
	counted bool
	// unsavedSuccesses counts the syncs that changed nothing, and that the status does not count yet.
	unsavedSuccesses int
	// kicked runs failed Jobs and rejected inputs again.
	kicked bool

	// fetch is the one under way, if any.
	fetch *fetchJob
	// awaited names the dependencies that were last found not to be ready.
	awaited string
	// blocker is why the last sync reached no revision, if it did not.
	blocker      *report.State
	failedRender failedRender

	deployed *pipeline.Deployed
	// deployedAs is who read deployed, and where.
	deployedAs string
	// waitingSince says when each slot that is not ready began to be waited for. It is nil before the first deploy.
	waitingSince map[string]time.Time
	causes       deploy.CauseSearch
	repairs      *rate.Limiter
	// deletionBegan is when its objects began to be deleted.
	deletionBegan time.Time
	// deletionSeen is set at the first sight of a deletion, and objectsGone once only the finalizer is left.
	deletionSeen bool
	objectsGone  bool
	// noRollback identifies the failures that were found to have no revision to go back to.
	noRollback string

	fetchWarnings, deployWarnings []string
}

// Another controller may keep changing a field that the App sets, as an
// autoscaler does with replicas. The two must not fight at full speed.
const (
	repairBurst    = 10
	repairInterval = 15 * time.Second
)

func newMemory(app *kappctrl.App) *memory {
	return &memory{
		uid:     app.UID,
		isNew:   app.Status.Deploy == nil && !controllerutil.ContainsFinalizer(app, finalizer),
		repairs: rate.NewLimiter(rate.Every(repairInterval), repairBurst),
	}
}

func digestOfSpec(spec kappctrl.AppSpec) [sha256.Size]byte {
	spec.Paused = false
	spec.Canceled = false
	text, _ := json.Marshal(spec)
	return sha256.Sum256(text)
}

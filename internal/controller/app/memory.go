package app

import (
	"crypto/sha256"
	"encoding/json"
	"time"

	"golang.org/x/time/rate"
	"k8s.io/apimachinery/pkg/types"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/controller/pace"
	"berth.dev/berth/internal/controller/report"
	"berth.dev/berth/internal/packaging/deploy/inventory"
)

// memory is what is known of one App between reconciles. Losing it costs
// requests and a render, and never a write to an object.
type memory struct {
	uid      types.UID
	schedule pace.Schedule
	// spec identifies the spec that was last seen, but for its pause.
	spec [sha256.Size]byte
	// concluded is true once the sync under way has been counted as a success or a failure.
	concluded bool

	goal goal
	// fault is why the last sync found no new goal, if it did not.
	fault  *report.State
	failed failedRender
	// retry runs failed Jobs again, after a kick.
	retry bool

	inventory *inventory.Inventory
	// identity is who read the inventory, and where.
	identity string
	// waiting says since when each slot that is not ready has been waited for. It is nil before the first deploy.
	waiting map[string]time.Time
	repairs *rate.Limiter

	warnings struct{ fetch, render, deploy []string }
}

// goal is what the cluster should hold: the render of some inputs.
type goal struct {
	digest string
	// generation is the App's when the goal was set.
	generation int64
	// unresolved is the digest before tags were resolved.
	unresolved string
	tags       []string
}

// failedRender saves running a broken template again at each retry.
type failedRender struct {
	digest string
	err    error
	until  time.Time
}

// Another controller may keep changing a field that the App sets, as an
// autoscaler does with replicas. The two must not fight at full speed.
const (
	repairBurst    = 10
	repairInterval = 15 * time.Second
)

func newMemory(app *kappctrl.App) *memory {
	m := &memory{uid: app.UID, repairs: rate.NewLimiter(rate.Every(repairInterval), repairBurst)}
	// Unless something has changed, there will be no render to give them again.
	m.warnings.render = app.Status.Warnings
	return m
}

func specDigest(spec kappctrl.AppSpec) [sha256.Size]byte {
	spec.Paused, spec.Canceled = false, false
	text, _ := json.Marshal(spec)
	return sha256.Sum256(text)
}

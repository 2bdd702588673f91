package deploy

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/base/mask"
	"berth.dev/berth/internal/packaging/cluster/kube"
	"berth.dev/berth/internal/packaging/deploy/inventory"
	"berth.dev/berth/internal/packaging/deploy/kapp"
)

const defaultConcurrency = 8

// rollout is the working state of one plan, from when it is made until it has been applied.
type rollout struct {
	App
	phase phase
	// deleting is true when the whole App goes.
	deleting bool

	// stored is the inventory as last loaded or saved.
	stored  *inventory.Inventory
	desired Desired
	config  kapp.Config
	objects []*managedObject
	slots   map[string]*slot
	helm    helmState
	// queues holds the objects that are ordered among each other, by slotKey.
	queues map[string][]*managedObject

	// accessChecked is true once a deletion has looked for what the App's own account needs.
	accessChecked bool
	// kindsGone holds the answers of checkKindGone.
	kindsMutex sync.Mutex
	kindsGone  map[schema.GroupKind]error

	// lastObjects are those of the revision before this one. They are read when first needed.
	lastObjectsOnce sync.Once
	lastObjects     manifest.Stream

	// masker must have all its secrets before maskFunc is first called.
	masker   mask.Masker
	maskFunc func() func(string) string

	warningsMutex sync.Mutex
	warnings      map[string]bool
}

func (a App) newRollout(inv *inventory.Inventory, desired Desired) *rollout {
	r := &rollout{
		App:       a,
		phase:     rolloutPlanned,
		stored:    inv,
		desired:   desired,
		slots:     map[string]*slot{kappctrl.DefaultSlot: {}},
		kindsGone: map[schema.GroupKind]error{},
		warnings:  map[string]bool{},
	}
	r.masker.Secrets = slices.Clip(desired.Masker.Secrets)
	r.masker.Names = slices.Clip(desired.Masker.Names)
	r.maskFunc = sync.OnceValue(func() func(string) string { return r.masker.Func() })
	// A search that found nothing, where nothing was stored, has rebuilt nothing.
	installed := inv.Stored() || len(inv.Entries) > 0
	if inv.Rebuilt && installed {
		r.warn(rebuiltWarning)
	}
	// Until the render says otherwise, every slot of the inventory is on its way out.
	for _, entry := range inv.Entries {
		if r.slots[entry.Slot] == nil {
			r.slots[entry.Slot] = &slot{removed: true}
		}
	}
	r.recallHelm()
	return r
}

// collectWarnings returns a context whose requests add the server's warnings to the rollout's.
func (r *rollout) collectWarnings(ctx context.Context) context.Context {
	return kube.WithWarnings(ctx, func(text string) { r.warn("the API server warns: " + r.hide(text)) })
}

func (r *rollout) warn(message string) {
	r.warningsMutex.Lock()
	defer r.warningsMutex.Unlock()
	r.warnings[message] = true
}

func (r *rollout) sortedWarnings() []string { return slices.Sorted(maps.Keys(r.warnings)) }

// hide masks a message that berth did not write.
func (r *rollout) hide(message string) string {
	if r.Mask != nil {
		message = r.Mask(message)
	}
	if len(r.masker.Secrets) > 0 {
		message = r.maskFunc()(message)
	}
	return message
}

// explain returns an error's message, masked if the API server had a hand in it.
func (r *rollout) explain(err error) string {
	if _, fromServer := errors.AsType[*apierrors.StatusError](err); fromServer {
		return r.hide(err.Error())
	}
	return err.Error()
}

// noWait reports whether a change counts as done once it is written.
func (r *rollout) noWait() bool {
	if r.deleting {
		return r.Options.Delete.NoWait
	}
	return r.Options.NoWait
}

func (r *rollout) concurrency() int {
	if r.deleting && r.Options.Delete.Concurrency > 0 {
		return r.Options.Delete.Concurrency
	}
	return cmp.Or(r.Options.Concurrency, defaultConcurrency)
}

// inParallel runs work for several objects at a time.
func (r *rollout) inParallel(objects []*managedObject, work func(*managedObject)) {
	queue := make(chan *managedObject, len(objects))
	for _, obj := range objects {
		queue <- obj
	}
	close(queue)
	// A goroutine for each object would spend a tenth of its time growing its stack.
	var workers sync.WaitGroup
	for range min(r.concurrency(), len(objects)) {
		workers.Go(func() {
			for obj := range queue {
				work(obj)
			}
		})
	}
	workers.Wait()
}

// inPhase returns the objects that are in a phase.
func (r *rollout) inPhase(p phase) (objects []*managedObject) {
	for _, obj := range r.objects {
		if obj.phase == p {
			objects = append(objects, obj)
		}
	}
	return objects
}

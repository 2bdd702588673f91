package deploy

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/mask"
	"berth.dev/berth/internal/packaging/cluster/kube"
	"berth.dev/berth/internal/packaging/deploy/inventory"
	"berth.dev/berth/internal/packaging/deploy/order"
	"berth.dev/berth/internal/packaging/deploy/rules"
)

// rollout is the working state of one call.
type rollout struct {
	App
	// stored is the inventory as last loaded or saved.
	stored  *inventory.Inventory
	desired Desired
	config  rules.Config
	items   []*item
	slots   map[string]*slot
	// deleting is true when the whole App goes.
	deleting, foundClaims bool

	masker mask.Masker
	masks  func() func(string) string

	mutex    sync.Mutex
	warnings map[string]bool
}

type slot struct {
	// key identifies what the slot's objects are made from. It stands if they were last applied from the same.
	key      string
	standing bool
	// removed is true of a slot that only the inventory still has.
	removed bool
	// With err set, the slot's objects are not pruned. If it is also refused, none is written.
	err     error
	refused bool
}

// item is one object. While work goes on in parallel, one goroutine has it.
type item struct {
	// Entry is what the inventory is to say, and old what it said before the call.
	inventory.Entry
	old *inventory.Entry

	// want is nil for an object that is not in the render. text is its digest.
	want   *unstructured.Unstructured
	text   string
	policy rules.Policy
	// versions are the versioned objects that it refers to. previous is the version before it, if it is one.
	versions []*item
	previous *inventory.Entry

	live            *unstructured.Unstructured
	read, inspected bool

	rank order.Rank
	// due is true while there is something to do, and gone once the entry can be dropped.
	due, gone bool
	drifted   bool
	action    Action
	diff      string
	// waiting and err say why what was due is not done.
	waiting string
	blocked bool
	err     error
}

func (a App) newRollout(ctx context.Context, inv *inventory.Inventory, desired Desired) (context.Context, *rollout) {
	r := &rollout{App: a, stored: inv, desired: desired, slots: map[string]*slot{}, warnings: map[string]bool{}}
	r.masker = mask.Masker{Secrets: slices.Clip(desired.Masker.Secrets), Names: slices.Clip(desired.Masker.Names)}
	r.masks = sync.OnceValue(func() func(string) string { return r.masker.Func() })
	// Until the render says otherwise, every slot of the inventory is on its way out.
	r.slots[kappctrl.DefaultSlot] = &slot{}
	for _, entry := range inv.Entries {
		if r.slots[entry.Slot] == nil {
			r.slots[entry.Slot] = &slot{removed: true}
		}
	}
	return r.listen(ctx), r
}

func (r *rollout) listen(ctx context.Context) context.Context {
	return kube.WithWarnings(ctx, func(text string) { r.warn("the API server warns: " + r.hide(text)) })
}

// recordedItem returns an item for an entry that the render does not speak for.
func recordedItem(entry *inventory.Entry) *item { return &item{Entry: *entry, old: entry} }

func (r *rollout) warn(message string) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.warnings[message] = true
}

// hide masks a message that berth did not write.
func (r *rollout) hide(message string) string {
	if r.Mask != nil {
		message = r.Mask(message)
	}
	if len(r.masker.Secrets) > 0 {
		message = r.masks()(message)
	}
	return message
}

// explain returns an error's message, masked if the API server had a hand in it.
func (r *rollout) explain(err error) string {
	if _, foreign := errors.AsType[*apierrors.StatusError](err); foreign {
		return r.hide(err.Error())
	}
	return err.Error()
}

// each runs work for several items at a time, and leaves its error in the item.
func (r *rollout) each(ctx context.Context, items []*item, work func(context.Context, *item) error) {
	var group errgroup.Group
	group.SetLimit(cmp.Or(r.Options.Concurrency, defaultConcurrency))
	for _, it := range items {
		group.Go(func() error {
			if it.err = ctx.Err(); it.err == nil {
				it.err = work(ctx, it)
			}
			return nil
		})
	}
	_ = group.Wait()
}

func (r *rollout) slotNames() []string {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(r.slots)), func(name string) bool { return name == kappctrl.DefaultSlot })
	return append([]string{kappctrl.DefaultSlot}, names...)
}

func (r *rollout) result() Result {
	result := Result{Inventory: r.stored, Warnings: slices.Sorted(maps.Keys(r.warnings))}
	bySlot := map[string][]Status{}
	for _, it := range slices.SortedStableFunc(slices.Values(r.items), func(a, b *item) int { return cmp.Compare(a.rank, b.rank) }) {
		if it.gone && it.action == None || it.Mode == inventory.Retired {
			continue
		}
		status := r.status(it)
		result.Objects = append(result.Objects, status)
		bySlot[it.Slot] = append(bySlot[it.Slot], status)
	}
	for _, name := range r.slotNames() {
		status := summarize(name, bySlot[name])
		if slot := r.slots[name]; slot.err != nil {
			status.State, status.Message = Failed, slot.err.Error()
		} else if slot.removed && status.State == Ready {
			continue
		}
		result.Slots = append(result.Slots, status)
	}
	return result
}

func (r *rollout) status(it *item) Status {
	status := Status{ID: it.ID(), Slot: it.Slot, Action: it.action, State: Progressing, Drifted: it.drifted, Blocked: it.blocked}
	switch {
	case it.err != nil:
		if status.Message = r.explain(it.err); !kube.Transient(it.err) {
			status.State = Failed
		}
	case it.waiting != "":
		status.Message = it.waiting
	case it.gone, it.Mode == inventory.Ignored:
		status.State = Ready
	case it.Departing():
		status.Message = "is not deleted yet"
	case it.Pending:
		status.Message = "is not applied yet"
	case it.drifted && it.live == nil:
		status.Message = "was deleted"
	case it.drifted:
		status.Message = "was edited"
	case r.Options.NoWait:
		status.State = Ready
	default:
		status.State, status.Message = it.State, it.Message
	}
	return status
}

package deploy

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/packaging/cluster/kube"
	"berth.dev/berth/internal/packaging/deploy/adopt"
	"berth.dev/berth/internal/packaging/deploy/inventory"
	"berth.dev/berth/internal/packaging/deploy/rules"
)

// Plan is what Apply or Delete would do.
type Plan struct {
	// Changes are in the order in which they would be made.
	Changes []Change
	// Slots are Failed where the render or the server refuses something, and otherwise Ready.
	Slots    []SlotStatus
	Warnings []string

	rollout *rollout
	steps   map[string][]*step
}

// Change is what would be done to one object.
type Change struct {
	ID     manifest.ID
	Slot   string
	Action Action
	// Diff is the hunks of a unified diff, with Secret data masked.
	Diff string
	// Err is why the server would refuse it.
	Err error
}

// Changed reports whether there is anything to do.
func (p Plan) Changed() bool { return len(p.Changes) > 0 }

// Err says what would fail, or is nil.
func (p Plan) Err() error {
	if summary := summarizeSlots(p.Slots); summary != "" {
		return errors.New(summary)
	}
	return nil
}

// Only returns the part of the plan that concerns one slot.
func (p Plan) Only(slot string) *Plan {
	p.Changes = slices.DeleteFunc(slices.Clone(p.Changes), func(c Change) bool { return c.Slot != slot })
	p.Slots = slices.DeleteFunc(slices.Clone(p.Slots), func(s SlotStatus) bool { return s.Name != slot })
	return &p
}

// Plan works out what it takes to bring the cluster to desired. It writes nothing.
func (a App) Plan(ctx context.Context, inv *inventory.Inventory, desired Desired) (*Plan, error) {
	ctx, r := a.newRollout(ctx, inv, desired)
	steps, err := r.plan(ctx)
	if err != nil {
		return nil, err
	}
	return &Plan{rollout: r, steps: steps}, nil
}

// PlanDelete works out what it takes to delete the App. It writes nothing.
func (a App) PlanDelete(ctx context.Context, inv *inventory.Inventory) (*Plan, error) {
	ctx, r, err := a.newDeletion(ctx, inv)
	if err != nil {
		return nil, err
	}
	r.foundClaims = r.addClaims(ctx)
	return &Plan{rollout: r, steps: r.scheduleDeletion()}, nil
}

// DryRun fills in the plan's diffs and refusals, by asking the server for dry runs.
func (a App) DryRun(ctx context.Context, plan *Plan) error {
	r := plan.rollout
	r.Client = a.Client.DryRun()
	var before []item
	for _, it := range r.items {
		before = append(before, *it)
	}
	tried, err := r.rehearse(r.listen(ctx), plan.steps)
	plan.Changes, plan.Slots, plan.Warnings = tried.Changes, tried.Slots, tried.Warnings
	for i, it := range r.items {
		*it = before[i]
		it.read = false
	}
	return err
}

// Diff returns a plan that has had its dry run.
func (a App) Diff(ctx context.Context, inv *inventory.Inventory, desired Desired) (*Plan, error) {
	plan, err := a.Plan(ctx, inv, desired)
	if err != nil {
		return nil, err
	}
	return plan, a.DryRun(ctx, plan)
}

func (r *rollout) rehearse(ctx context.Context, slots map[string][]*step) (Plan, error) {
	var steps []*step
	var due []*item
	for _, key := range slices.Sorted(maps.Keys(slots)) {
		slices.SortStableFunc(slots[key], func(a, b *step) int { return cmp.Compare(a.rank, b.rank) })
		for _, s := range slots[key] {
			if steps = append(steps, s); s.due && s.err == nil && s.Mode != inventory.Awaited {
				due = append(due, s.item)
			}
		}
	}
	r.each(ctx, due, r.foresee)

	plan := Plan{Warnings: slices.Sorted(maps.Keys(r.warnings))}
	failures := map[string][]Status{}
	for _, s := range steps {
		change := Change{ID: s.ID(), Slot: s.Slot, Action: s.action, Diff: s.diff}
		if s.err != nil && !r.excused(s) {
			change.Err = errors.New(r.explain(s.err))
			failures[s.Slot] = append(failures[s.Slot], Status{ID: s.ID(), State: Failed, Message: change.Err.Error()})
		}
		if change.Action != None || change.Err != nil {
			plan.Changes = append(plan.Changes, change)
		}
	}
	for _, name := range r.slotNames() {
		status := summarize(name, failures[name])
		if err := r.slots[name].err; err != nil {
			status.State, status.Message = Failed, err.Error()
		}
		plan.Slots = append(plan.Slots, status)
	}
	return plan, ctx.Err()
}

// foresee sets an item's action and diff. If the server refuses the dry run, they are a best guess.
func (r *rollout) foresee(ctx context.Context, it *item) (err error) {
	if it.Departing() {
		if it.action, err = r.fate(ctx, it); it.action == Delete {
			it.diff = r.unified(it.live, nil)
		}
		return err
	}
	if err := r.fetch(ctx, it); err != nil {
		return err
	}
	if it.live == nil || it.live.GetDeletionTimestamp() != nil {
		return r.foreseeCreate(ctx, it)
	}
	if err := r.claim(ctx, it.live); err != nil || it.Mode == inventory.CreateOnly {
		return err
	}
	after, err := r.preview(ctx, it, it.live)
	strategy := r.strategy(it)
	switch {
	case err == nil:
		if it.action = r.updateAction(it.live, after); strategy == rules.AlwaysReplace && differ(it.live, after) {
			it.action = Replace
		}
		it.diff = r.unified(it.live, after)
	case apierrors.IsInvalid(err) && (strategy == rules.AlwaysReplace || strategy == rules.FallbackOnReplace):
		it.action, it.diff = Replace, r.unified(overlap(it.live, it.want), it.want)
		return r.checkReplacement(ctx, it)
	default:
		it.action, it.diff = Update, r.unified(overlap(it.live, it.want), it.want)
	}
	return adviseOnImmutable(err)
}

func (r *rollout) foreseeCreate(ctx context.Context, it *item) error {
	body, err := r.newBody(ctx, it)
	if err != nil {
		return err
	}
	it.action, it.diff = Create, r.unified(nil, body)
	// A new version is easier to review beside the one before it.
	if it.previous != nil {
		if previous, err := r.Client.Get(ctx, it.previous.Ref); err == nil && previous != nil {
			it.diff = r.unified(previous, body)
		}
	}
	if it.live == nil {
		_, err = r.Client.Apply(ctx, body)
	}
	if errors.Is(err, kube.ErrNotServed) {
		return unserved(it.Ref)
	}
	if kube.IsMissingNamespace(err) && it.Namespace != r.Namespace {
		// The server validates nothing in a namespace that is yet to be created, so borrow one.
		body.SetNamespace(r.Namespace)
		if _, verdict := r.Client.Create(ctx, body); apierrors.IsInvalid(verdict) {
			return verdict
		}
	}
	return err
}

// preview returns what an update would make of a live object.
func (r *rollout) preview(ctx context.Context, it *item, live *unstructured.Unstructured) (_ *unstructured.Unstructured, err error) {
	body := r.updateBody(it, live)
	body.SetResourceVersion("")
	for range conflictRetries {
		var after *unstructured.Unstructured
		if after, err = r.Client.DryRun().Apply(ctx, body); err == nil {
			after, err = adopt.AsIfTaken(ctx, r.Client.DryRun(), after)
		}
		if !apierrors.IsConflict(err) {
			return after, err
		}
	}
	return nil, err
}

// excused reports whether a dry run may have failed only because the changes before it were dry runs too.
func (r *rollout) excused(s *step) bool {
	if s.action == None || s.Departing() {
		return false
	}
	if r.desired.FollowsOthers && (errors.Is(s.err, kube.ErrNotServed) || apierrors.IsNotFound(s.err) || kube.IsWebhookDown(s.err)) {
		return true
	}
	changes := func(it *item) bool {
		return it != s.item && (it.action != None || it.due && it.Mode == inventory.Awaited)
	}
	explains := func(it *item) bool {
		return changes(it) && (it.GroupKind() != kube.Namespace || kube.IsMissingNamespace(s.err))
	}
	if slices.ContainsFunc(s.after, explains) {
		return true
	}
	// A binding needs its role, a Pod its account, and a webhook its server.
	lacking := apierrors.IsNotFound(s.err) && !kube.IsMissingNamespace(s.err) || apierrors.IsForbidden(s.err) && s.Kind == "Pod" || kube.IsWebhookDown(s.err)
	return lacking && slices.ContainsFunc(r.items, changes)
}

package pipeline

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/packaging/deploy"
	"berth.dev/berth/internal/packaging/deploy/inventory"
	"berth.dev/berth/internal/packaging/deploy/revision"
	"berth.dev/berth/internal/packaging/render"
	"berth.dev/berth/internal/packaging/render/steps"
)

// RollBackTo returns a new revision with the objects of an earlier one. Zero
// means the last good one before the latest. It is not stored until it is committed.
func (t *Target) RollBackTo(ctx context.Context, number int) (*revision.Revision, error) {
	listing, err := t.Revisions.List(ctx)
	if err != nil {
		return nil, err
	}
	record, err := pickRollback(listing.History, number)
	if err != nil {
		return nil, err
	}
	earlier, err := t.Revisions.Load(ctx, record.Number)
	if err != nil {
		return nil, err
	}
	next := *earlier
	next.Helm = revision.Helm{Releases: earlier.Helm.Releases}
	next.Record = t.rollbackRecord(earlier.Record, &revision.Rollback{To: record.Number})
	next.Record.Cause = fmt.Sprintf("rollback to %d", record.Number)
	next.Digest = inventory.Digest(earlier.Digest, strconv.Itoa(next.Record.Number))
	current, err := t.Revision(ctx)
	if errors.Is(err, ErrNoRevision) {
		return &next, nil
	}
	if err != nil {
		return nil, err
	}
	next.Basis = current.Basis
	next.Memo, err = mergedMemo(&next, earlier, current)
	return &next, err
}

func pickRollback(history revision.History, number int) (*revision.Record, error) {
	latest := history.Latest()
	if latest == nil {
		return nil, errors.New("it has no stored revision to go back to")
	}
	if number == 0 {
		good := history.Before(latest.Number).LastGood(kappctrl.DefaultSlot)
		if good == nil {
			return nil, fmt.Errorf("no revision before %d succeeded; see `berth history`, and choose one with --to", latest.Number)
		}
		return good, nil
	}
	record := history.Find(number)
	if record == nil {
		return nil, fmt.Errorf("it has no revision %d; see `berth history`", number)
	}
	return record, nil
}

// rollbackRecord returns the record of a rollback whose default slot is that of another record.
func (t *Target) rollbackRecord(from revision.Record, rollback *revision.Rollback) revision.Record {
	record := t.newRecord(revision.RollBack)
	record.Package = from.Package
	record.Version = from.Version
	record.Sources = from.Sources
	record.Rollback = rollback
	return record
}

// mergedMemo returns the memo of main for next. It adds what only the others
// generated, since a volume may still hold a password whose Secret a rollback removes.
func mergedMemo(next, main *revision.Revision, others ...*revision.Revision) ([]byte, error) {
	memo, err := render.DecodeMemo(main.Memo, main.Objects)
	if err != nil {
		return nil, err
	}
	for _, other := range others {
		more, err := render.DecodeMemo(other.Memo, other.Objects)
		if err != nil {
			return nil, err
		}
		memo = memo.WithDrawsOf(more)
	}
	return memo.Encode(next.Objects)
}

// RollBackFailures returns a new revision in which each slot whose deploy has
// failed has its last good objects. It returns nil if the App does not ask for
// that, or if no slot has anything to go back to.
func (t *Target) RollBackFailures(ctx context.Context, slots []deploy.SlotStatus) (*revision.Revision, error) {
	failures := t.DeployFailures(slots)
	if len(failures) == 0 {
		return nil, nil
	}
	current, err := t.Revision(ctx)
	if err != nil {
		return nil, err
	}
	good, err := t.lastGood(ctx, current, failures)
	if err != nil {
		return nil, err
	}
	if len(good) == 0 {
		return nil, nil
	}
	return t.combine(current, good, failures)
}

// DeployFailures returns the errors of the slots that spec.rollback.onFailure applies to, by name.
func (t *Target) DeployFailures(slots []deploy.SlotStatus) map[string]string {
	if !t.Resource.Spec.RollsBackOnFailure() || t.Head == nil || t.storage != inCluster {
		return nil
	}
	record := t.Head.Record
	// A rollback that a person asked for, or that fails itself, is not taken back.
	if record.Rollback != nil && !record.Rollback.Automatic() {
		return nil
	}
	failures := map[string]string{}
	for _, slot := range slots {
		_, wentBack := RolledBack(t.Head)[slot.Name]
		// A slot that was ready and fails later has not failed to deploy.
		if slot.State == deploy.Failed && !wentBack && !record.Outcome.Good(slot.Name) {
			failures[slot.Name] = clip(slot.Message)
		}
	}
	return failures
}

// RolledBack returns the first error of each slot that a revision took back by itself, by name.
func RolledBack(head *revision.Head) map[string]string {
	if head == nil || head.Record.Rollback == nil {
		return nil
	}
	return head.Record.Rollback.Errors
}

// lastGood returns, by name, the revision that each failed slot can go back to.
func (t *Target) lastGood(ctx context.Context, current *revision.Revision, failures map[string]string) (map[string]*revision.Revision, error) {
	listing, err := t.Revisions.List(ctx)
	if err != nil {
		return nil, err
	}
	history := listing.History.Before(current.Record.Number)
	loaded := map[int]*revision.Revision{}
	good := map[string]*revision.Revision{}
	for name := range failures {
		record := history.LastGood(name)
		if record == nil || !hasSlot(current, name) {
			continue
		}
		if loaded[record.Number] == nil {
			loaded[record.Number], err = t.Revisions.Load(ctx, record.Number)
			if err != nil {
				return nil, err
			}
		}
		// With the same objects, the deploy is not what failed.
		slug := map[string]bool{steps.Slug(name): true}
		if objectsOf(loaded[record.Number], slug).Digest() != objectsOf(current, slug).Digest() {
			good[name] = loaded[record.Number]
		}
	}
	return good, nil
}

// hasSlot is false for a slot that is on its way out, which a rollback must not bring back.
func hasSlot(r *revision.Revision, name string) bool {
	return name == kappctrl.DefaultSlot || slices.ContainsFunc(r.Slots, func(slot revision.Slot) bool { return slot.Name == name })
}

// combine returns current with some slots as they were in their last good revisions.
func (t *Target) combine(current *revision.Revision, good map[string]*revision.Revision, failures map[string]string) (*revision.Revision, error) {
	rollback := &revision.Rollback{Errors: map[string]string{}}
	if earlier := current.Record.Rollback; earlier != nil {
		rollback.To = earlier.To
		maps.Copy(rollback.Errors, earlier.Errors)
	}
	main := current
	if earlier := good[kappctrl.DefaultSlot]; earlier != nil {
		main = earlier
		rollback.To = earlier.Record.Number
	}
	next := *current
	next.Helm = revision.Helm{Releases: current.Helm.Releases}
	next.Slots = slices.Clone(current.Slots)
	next.Objects = objectsOf(main, map[string]bool{kappctrl.DefaultSlot: true})
	next.Objects = withObjects(next.Objects, otherSlots(current, good))
	var causes []string
	for _, name := range slices.Sorted(maps.Keys(good)) {
		rollback.Errors[name] = failures[name]
		next.Helm = next.Helm.WithSlotOf(good[name].Helm, steps.Slug(name))
		next.Masker = next.Masker.With(good[name].Masker)
		causes = append(causes, fmt.Sprintf("slot %s to %d", name, good[name].Record.Number))
	}
	digestSlotsByText(&next)
	next.Record = t.rollbackRecord(main.Record, rollback)
	next.Record.Cause = fmt.Sprintf("revision %d failed, so rollback of %s", current.Record.Number, clip(strings.Join(causes, ", ")))
	next.Digest = inventory.Digest(current.Digest, strconv.Itoa(next.Record.Number))
	memo, err := mergedMemo(&next, main, append(slices.Collect(maps.Values(good)), current)...)
	next.Memo = memo
	return &next, err
}

// otherSlots returns the objects of every slot but the default one, each from its good revision or else from current.
func otherSlots(current *revision.Revision, good map[string]*revision.Revision) manifest.Stream {
	staying := map[string]bool{}
	var objects manifest.Stream
	for _, slot := range current.Slots {
		switch {
		case slot.Name == kappctrl.DefaultSlot:
		case good[slot.Name] != nil:
			objects = append(objects, objectsOf(good[slot.Name], map[string]bool{slot.Slug: true})...)
		default:
			staying[slot.Slug] = true
		}
	}
	return slices.Concat(objectsOf(current, staying), objects)
}

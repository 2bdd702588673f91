package deploy

import (
	"context"
	"slices"

	"berth.dev/berth/internal/packaging/deploy/inventory"
	"berth.dev/berth/internal/packaging/deploy/order"
)

// step is an item in its place in the order.
type step struct {
	*item
	late  bool
	after []*item
	tried bool
}

// schedule returns each slot's steps, by slotKey. When the App is deleted they are all in one.
func (r *rollout) schedule() (map[string][]*step, map[string]error) {
	changes := make([]order.Change, len(r.items))
	for i, it := range r.items {
		changes[i] = order.Change{Sequence: it.Sequence, Ref: it.Ref, Delete: it.Departing(), Awaited: it.Mode == inventory.Awaited}
		if !r.deleting {
			changes[i].Slot = slotKey(it.Slot)
		}
	}
	plan, cycles := order.Plan(changes)
	steps := map[string][]*step{}
	for i, it := range r.items {
		it.rank = plan[i].Rank
		s := &step{item: it, late: plan[i].Late, tried: it.err != nil}
		for _, earlier := range plan[i].After {
			s.after = append(s.after, r.items[earlier])
		}
		steps[changes[i].Slot] = append(steps[changes[i].Slot], s)
	}
	return steps, cycles
}

// advance does what is due, wave by wave, until the rest must wait. The default
// slot goes first, because the others may use its namespaces and configuration.
func (r *rollout) advance(ctx context.Context, slots map[string][]*step) {
	for _, shared := range []bool{true, false} {
		for {
			var wave []*item
			for key, steps := range slots {
				if (key == "") == shared {
					wave = append(wave, r.nextWave(steps)...)
				}
			}
			if len(wave) == 0 {
				break
			}
			r.each(ctx, wave, r.perform)
		}
	}
}

// nextWave returns what can go now, and notes on the rest what it waits for.
func (r *rollout) nextWave(steps []*step) (wave []*item) {
	var front *step
	for _, s := range steps {
		if s.unfinished() && (front == nil || s.rank < front.rank) {
			front = s
		}
	}
	var free []*step
	for _, s := range steps {
		if !s.due || s.tried {
			continue
		}
		blocker := r.blocker(s)
		if blocker == nil && s.rank > front.rank && !s.Sequence.Unranked {
			blocker = front.item
		}
		if s.blocked, s.waiting = blocker != nil, ""; s.blocked {
			s.waiting = "waits for " + blocker.String()
		} else {
			free = append(free, s)
		}
	}
	anyEarly := slices.ContainsFunc(free, func(s *step) bool { return !s.late })
	for _, s := range free {
		if s.late != anyEarly {
			s.tried, wave = true, append(wave, s.item)
		}
	}
	return wave
}

func (it *item) unfinished() bool { return it.due || it.Pending && it.err != nil }

func (r *rollout) blocker(s *step) *item {
	for _, version := range s.versions {
		// A version whose slot was refused has been given back, or was never recorded.
		if version.Pending || version.err != nil {
			return version
		}
	}
	// A repair restores what was there, so it need not wait for health.
	repair := !s.Pending && !s.Departing()
	for _, earlier := range s.after {
		healthy := earlier.State == Ready || earlier.Unblocks || earlier.Departing() || earlier.Mode == inventory.Ignored || earlier.Mode == inventory.Retired
		if earlier.unfinished() || !healthy && !repair && (!r.Options.NoWait || earlier.Sequence.Defines != "") {
			return earlier
		}
	}
	return nil
}

func (r *rollout) perform(ctx context.Context, it *item) error {
	switch {
	case it.Departing():
		return r.remove(ctx, it)
	case it.Mode == inventory.Awaited:
		return r.await(ctx, it)
	}
	return r.write(ctx, it)
}

func (r *rollout) await(ctx context.Context, it *item) (err error) {
	if it.live, err = r.Client.Get(ctx, it.Ref); err != nil {
		return err
	}
	if it.due = it.live == nil; it.due {
		it.waiting = "does not exist yet"
	} else {
		r.judge(it, it.live)
	}
	return nil
}

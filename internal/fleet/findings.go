package fleet

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"golang.org/x/sync/errgroup"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/packaging/deploy"
	"berth.dev/berth/internal/packaging/deploy/revision"
)

// With returns the summary with what the objects show. Where a controller
// reports the state, the objects can only deepen its cause.
func (i Install) With(objects Objects) Install {
	slots := slotsOf(objects.Result.WithCauses(objects.Causes))
	if len(slots) == 0 {
		return i
	}
	main := slots[0]
	cause := cmp.Or(main.Message, slotCause(slots))

	if i.Kind == Applied {
		i.State = State(main.State)
		i.Cause = cause
		if len(slots) > 1 {
			i.Slots = slots
		}
		i.addRevision(objects)
		return i
	}
	if i.Healthy() || i.OwnFailure() {
		return i
	}
	// A preview's cause must not replace the reason why production failed.
	concernsSameSlot := main.Message != "" || i.State == Ready
	if objects.Causes.Found() && concernsSameSlot {
		i.Cause = cause
	}
	return i
}

// addRevision gives an Applied App what its last apply recorded. A refused
// update and a rollback both leave healthy objects, and are failures all the same.
func (i *Install) addRevision(objects Objects) {
	latest := objects.Latest
	if latest == nil {
		return
	}
	i.Revision = latest.Number
	i.Package = latest.Package
	i.Version = latest.Version
	unfinished := latest.Outcome.State == revision.Failed && !objects.Result.Inventory.Settled
	switch {
	case latest.Rollback.Automatic() && latest.Rollback.To != 0:
		i.State = Failed
		i.Reason = kappctrl.RolledBack
		i.Cause = fmt.Sprintf("rolled back to revision %d: %s", latest.Rollback.To, latest.Rollback.Errors[kappctrl.DefaultSlot])
	case unfinished && !objects.Causes.Found():
		i.State = Failed
		i.Reason = reasonDeploy
		i.Cause = latest.Outcome.Message
	}
}

func slotsOf(result deploy.Result) []kappctrl.SlotStatus {
	objects := map[string]int{}
	for _, object := range result.Objects {
		objects[object.Slot]++
	}
	var slots []kappctrl.SlotStatus
	for _, slot := range result.Slots {
		slots = append(slots, kappctrl.SlotStatus{
			Name:    slot.Name,
			State:   kappctrl.SlotState(slot.State),
			Message: slot.Message,
			Objects: objects[slot.Name],
		})
	}
	return slots
}

const (
	// maxSecondLooks is the most controlled installs whose objects one round reads.
	// The others keep the controller's cause, so an outage does not become a flood of requests.
	maxSecondLooks = 20
	// inspectors is how many installs are read at once.
	inspectors = 4
)

// inspectAll reads the objects of each Applied App, and of the first unhealthy
// installs: the user may be able to read deeper than their service accounts.
func (c *Cluster) inspectAll(ctx context.Context, reported []Install) map[Key]finding {
	findings := map[Key]finding{}
	var mutex sync.Mutex
	var group errgroup.Group
	group.SetLimit(inspectors)
	secondLooks := 0
	for _, install := range reported {
		if install.Kind != Applied {
			objectsAtFault := install.Cause != "" && !install.OwnFailure()
			if !objectsAtFault || secondLooks == maxSecondLooks {
				continue
			}
			secondLooks++
		}
		group.Go(func() error {
			inspected := c.inspect(ctx, install)
			mutex.Lock()
			defer mutex.Unlock()
			findings[install.Key] = finding{before: install, after: inspected}
			return nil
		})
	}
	_ = group.Wait()
	return findings
}

func (c *Cluster) inspect(ctx context.Context, install Install) Install {
	found := Resources{Summary: install}
	var err error
	if install.Kind != Applied {
		// The App says which cluster its objects are in, and which Secrets to mask.
		found.App, _, err = read[kappctrl.App](ctx, c, install.Key, App, apps)
		if err != nil {
			return install
		}
	}
	objects, err := c.Objects(ctx, found)
	if err != nil && install.Kind == Applied {
		install.Cause = err.Error()
	}
	return install.With(objects)
}

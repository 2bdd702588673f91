package deploy

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/packaging/cluster/kube"
	"berth.dev/berth/internal/packaging/deploy/helmrelease"
	"berth.dev/berth/internal/packaging/deploy/hooks"
	"berth.dev/berth/internal/packaging/deploy/inventory"
	"berth.dev/berth/internal/packaging/deploy/revision"
)

// planTakeover adds the objects that Helm has and the render lacks, so that they
// are pruned as Helm's own upgrade would prune them. The others are adopted like any object.
func (r *rollout) planTakeover(ctx context.Context) error {
	takeovers := r.desired.Helm.Takeovers
	isNewRevision := r.stored.Digest != r.desired.Digest
	r.helm.takingOver = len(takeovers) > 0 && (isNewRevision || r.helm.takingOver)
	if !r.helm.takingOver {
		return nil
	}
	known := map[manifest.ID]bool{}
	for _, obj := range r.objects {
		known[obj.ID()] = true
	}
	for _, takeover := range takeovers {
		records := inventory.HelmRecords{Namespace: takeover.RecordsNamespace, Name: takeover.Name}
		if !slices.Contains(r.helm.takenOver, records) {
			r.helm.takenOver = append(r.helm.takenOver, records)
		}
		if r.slots[kappctrl.DefaultSlot].err != nil {
			continue
		}
		for _, ref := range takeover.Objects {
			if err := r.addIfLeftOver(ctx, takeover, ref, known); err != nil {
				return fmt.Errorf("%s, of the Helm release %s/%s: %w", ref, takeover.Namespace, takeover.Name, err)
			}
		}
	}
	return nil
}

func (r *rollout) addIfLeftOver(ctx context.Context, takeover revision.Takeover, ref kube.Ref, known map[manifest.ID]bool) error {
	if known[ref.ID()] || r.helm.isHook(ref.ID()) {
		return nil
	}
	if resource, err := r.Client.Resource(ctx, ref.GroupVersionKind()); err == nil && !resource.Namespaced {
		ref.Namespace = ""
	}
	if known[ref.ID()] {
		return nil
	}
	live, err := r.Client.Get(ctx, ref)
	if live == nil {
		return err
	}
	ref = kube.RefOf(live)
	hasApp := inventory.OwnerOf(live.GetLabels()) != inventory.Owner{}
	if known[ref.ID()] || hasApp || hooks.KeptByHelm(live) || !helmrelease.Marks(live, takeover.Namespace, takeover.Name) {
		return nil
	}
	known[ref.ID()] = true
	if r.Options.NoPrune || r.desired.Helm.OnlyTurnedOn {
		r.warn(ref.String() + " is the Helm release's, and is not in the render; it is left as it is")
		return nil
	}
	// It has none of the App's labels, so its UID is what lets it be deleted.
	entry := inventory.Entry{Ref: ref, Slot: kappctrl.DefaultSlot, Mode: inventory.Dependent, UID: live.GetUID()}
	obj := &managedObject{Entry: entry, phase: objectUnchecked, live: live, liveRead: true}
	obj.depart()
	r.objects = append(r.objects, obj)
	return nil
}

// openTakeovers describes the releases that the rollout takes over.
func (r *rollout) openTakeovers() []string {
	if !r.helm.takingOver {
		return nil
	}
	var releases []string
	for _, takeover := range r.desired.Helm.Takeovers {
		releases = append(releases, fmt.Sprintf("the Helm release %s/%s, at its revision %d", takeover.Namespace, takeover.Name, takeover.Version))
	}
	return releases
}

// finishTakeover sets Helm's records aside once every object is the App's. Until then Helm can carry on as if nothing had happened.
func (r *rollout) finishTakeover(ctx context.Context) error {
	if !r.helm.takingOver || r.deleting || r.slots[kappctrl.DefaultSlot].err != nil {
		return nil
	}
	if slices.ContainsFunc(r.objects, func(obj *managedObject) bool { return obj.Slot == kappctrl.DefaultSlot && obj.Pending }) {
		return nil
	}
	for _, records := range r.helm.takenOver {
		if err := helmrelease.Records(records).SetAside(ctx, r.Client); err != nil {
			return err
		}
	}
	r.helm.takingOver = false
	return nil
}

// removeHelmRecords deletes the records that were set aside, as `helm uninstall` would have.
func (r *rollout) removeHelmRecords(ctx context.Context) error {
	for _, records := range r.helm.takenOver {
		err := helmrelease.Records(records).DeleteSetAside(ctx, r.Client)
		if apierrors.IsForbidden(err) {
			r.warn(err.Error())
		} else if err != nil {
			return err
		}
	}
	return nil
}

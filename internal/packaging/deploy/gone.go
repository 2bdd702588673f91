package deploy

import (
	"context"
	"errors"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"berth.dev/berth/internal/packaging/cluster/kube"
)

// errKindNotServed holds back the removal of an object that is still stored, and cannot be reached.
var errKindNotServed = errors.New("cannot be deleted while its CustomResourceDefinition serves no version of it")

// readDeparting is readLive for an object that is to be removed. To take it for gone by
// mistake would orphan it, so obj.live is nil only on the API server's word.
func (r *rollout) readDeparting(ctx context.Context, obj *managedObject) error {
	if obj.liveRead {
		return nil
	}
	live, err := r.Client.Find(ctx, obj.Ref)
	// Each write follows a read, and the UID is recorded from its answer.
	neverWritten := obj.UID == ""
	switch {
	case err == nil:
	case neverWritten && ctx.Err() == nil && !kube.Transient(err):
		// What kept it from being written, such as a missing right, must not keep it from leaving.
	case errors.Is(err, kube.ErrNotServed):
		if err := r.checkKindGone(ctx, obj.GroupKind()); err != nil {
			return err
		}
	default:
		return err
	}
	obj.live = live
	obj.liveRead = true
	return nil
}

// checkKindGone returns nil if a kind that is not served has gone for good, with all its objects. It asks once for each kind.
func (r *rollout) checkKindGone(ctx context.Context, kind schema.GroupKind) error {
	r.kindsMutex.Lock()
	defer r.kindsMutex.Unlock()
	err, asked := r.kindsGone[kind]
	if !asked {
		err = r.askIfKindGone(ctx, kind)
		r.kindsGone[kind] = err
	}
	return err
}

func (r *rollout) askIfKindGone(ctx context.Context, kind schema.GroupKind) error {
	if err := r.Client.CheckGroup(ctx, kind.Group); err != nil {
		return err
	}
	defined, err := r.Client.Defined(ctx, kind)
	if apierrors.IsForbidden(err) && r.Definitions != nil {
		defined, err = r.Definitions.Defined(ctx, kind)
	}
	switch {
	case apierrors.IsForbidden(err):
		r.warn("the cluster does not serve " + kind.String() + ", so the App's objects of that kind count as deleted; " +
			"to be sure, berth would need the right to list CustomResourceDefinitions")
		return nil
	case defined:
		return errKindNotServed
	}
	return err
}

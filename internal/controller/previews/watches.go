package previews

import (
	"context"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/controller/schedule"
	"berth.dev/berth/internal/controller/watch"
	"berth.dev/berth/internal/packaging/references"
	"berth.dev/berth/internal/slots"
)

// concurrency is high because a reconcile mostly waits for a forge, and one that hangs must not hold up the rest.
const concurrency = 256

type queue = workqueue.TypedRateLimitingInterface[reconcile.Request]

// Register adds the reconciler to m. Any change of an App with previews wakes it, since it reports their status. So does a change of its token.
func (r *Reconciler) Register(ctx context.Context, m manager.Manager) error {
	var requests atomic.Pointer[queue]
	r.wake = func(app types.NamespacedName) {
		if q := requests.Load(); q != nil {
			(*q).Add(reconcile.Request{NamespacedName: app})
		}
	}
	concerned := predicate.NewPredicateFuncs(hasPreviews)
	concerned.UpdateFunc = func(e event.UpdateEvent) bool { return hasPreviews(e.ObjectOld) || hasPreviews(e.ObjectNew) }
	b := builder.ControllerManagedBy(m).
		Named("previews").
		For(&kappctrl.App{}, builder.WithPredicates(concerned)).
		WatchesRawSource(source.Func(func(_ context.Context, q queue) error {
			requests.Store(&q)
			return nil
		})).
		WithOptions(schedule.Options("App", concurrency))
	tokens := watch.Inputs[*kappctrl.App]{
		Object: &kappctrl.App{},
		List:   &kappctrl.AppList{},
		Kinds:  []references.Kind{references.Secret},
		Of:     tokenOf,
		Reader: "previews",
	}
	if err := tokens.Watch(ctx, m, b); err != nil {
		return err
	}
	return b.Complete(schedule.IgnoreConflicts(r))
}

func tokenOf(app *kappctrl.App) []references.Key {
	if ref := tokenRef(app); ref != nil {
		return []references.Key{{Kind: references.Secret, Name: ref.Name}}
	}
	return nil
}

func hasPreviews(object client.Object) bool {
	spec := object.(*kappctrl.App).Spec
	return spec.Previews != nil || len(slots.RunningPreviews(spec)) > 0
}

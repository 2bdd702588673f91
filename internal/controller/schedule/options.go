package schedule

import (
	"context"
	"time"

	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// Options are those of the controller of one kind.
func Options(kind string, concurrency int) controller.Options {
	logger := log.Log.WithValues("kind", kind)
	return controller.Options{
		MaxConcurrentReconciles: concurrency,
		// An error means that the API server is out of reach. The default would wait up to 16 minutes after an outage.
		RateLimiter: workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](100*time.Millisecond, 30*time.Second),
		LogConstructor: func(request *reconcile.Request) logr.Logger {
			if request == nil {
				// A line for each watch that starts or stops.
				return logger.V(1)
			}
			return logger.WithValues("namespace", request.Namespace, "name", request.Name)
		},
	}
}

// IgnoreConflicts keeps two ordinary events out of the error log: a write that lost to
// a newer one, which is tried again, and the controller's own shutdown.
func IgnoreConflicts(inner reconcile.Reconciler) reconcile.Reconciler {
	return reconcile.Func(func(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
		result, err := inner.Reconcile(ctx, request)
		if apierrors.IsConflict(err) || err != nil && ctx.Err() != nil {
			return reconcile.Result{RequeueAfter: 100 * time.Millisecond}, nil
		}
		return result, err
	})
}

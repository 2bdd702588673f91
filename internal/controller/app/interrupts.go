package app

import (
	"context"
	"sync"

	"k8s.io/apimachinery/pkg/types"
)

// running lets an edit interrupt the reconcile that it makes pointless, such as one whose template loops.
type running struct {
	mu         sync.Mutex
	reconciles map[types.NamespacedName]interrupts
}

// interrupts are contexts that end with the App's next edit.
type interrupts struct {
	// edited ends at any change of the App's spec, and at its deletion. It stops a render.
	edited context.Context
	// canceled ends at spec.canceled, and stops a deploy too.
	canceled context.Context

	endEdited, endCanceled context.CancelFunc
}

// begin notes that an App is being reconciled, until end is called.
func (r *running) begin(ctx context.Context, app types.NamespacedName) (i interrupts, end func()) {
	i.canceled, i.endCanceled = context.WithCancel(ctx)
	i.edited, i.endEdited = context.WithCancel(i.canceled)
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.reconciles == nil {
		r.reconciles = map[types.NamespacedName]interrupts{}
	}
	r.reconciles[app] = i
	return i, func() {
		i.endCanceled()
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.reconciles, app)
	}
}

func (r *running) interrupt(app types.NamespacedName, canceled bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	i, found := r.reconciles[app]
	if !found {
		return
	}
	i.endEdited()
	if canceled {
		i.endCanceled()
	}
}

// Package merge updates a live object so that it equals a fresh install of its
// render, apart from the fields that others own and those that the server
// allocates or holds immutable.
//
// A server-side apply removes only what berth applied before. It leaves defaults
// that have lost their reason, the fields of an earlier tool, and what a hand
// edit put in the place of a rendered field. So a Plan lists the extras, which are
// the live fields that the render lacks, and decides by dry runs which of them stay.
// Usually an apply gives that result by itself. Where it would not, one patch
// rewrites the object, and the apply that follows only records berth's fields.
//
//	plan.go      the Plan, its preview and its writes
//	managers.go  who the object's field managers are to berth
//	extras.go    finding the extras; origin.go says where each came from
//	edits.go     list items that a hand edit put in the place of rendered ones
//	repeats.go   lists that have a key twice
//	decide.go    the dry runs that decide which extras stay
//	defaults.go  telling a stale default from a value that must stay
//	scale.go     the replicas that an autoscaler set
//	conflicts.go finding the fields of others that stand in the render's way
//	rewrite.go   the patch
//	shared.go    atomic lists to which another controller adds
//	nulls.go     what a null means
//	schema.go    a CustomResourceDefinition that changes in the same render
//	path.go      reading and writing a field by its path
package merge

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"berth.dev/berth/internal/packaging/cluster/kube"
)

// Update is what a Plan is made from.
type Update struct {
	// Live must have its managedFields.
	Live *unstructured.Unstructured
	// Body is the rendered object as it is to be applied. The Plan may change it.
	Body *unstructured.Unstructured
	// Pinned, if set, has fields that keep their live value although Body lacks them.
	Pinned *unstructured.Unstructured
	// Schema is set if the App renders the definition of the object's kind.
	Schema Schema

	// RenderChanged is true of an upgrade, and false of a repair or a takeover.
	RenderChanged bool
	// Edited is true if someone has changed or removed a field that berth set.
	Edited bool
	// LastRender returns the object as it was rendered before the change, or nil if that is not known.
	// It may cost requests, so it is called only where two managers meet in a list.
	LastRender func() *unstructured.Unstructured
}

// Plan is how one version of a live object gets updated.
type Plan struct {
	Update
	// Warnings name the fields of others that go, since the server refuses the render beside them.
	Warnings []string

	managers []*manager
	extras   []*extra
	// outcome is the dry run that decided which extras stay. It is nil if none was needed, or none passed.
	outcome *trial
	decided bool
	// rewrite is true if an apply alone would not give the outcome.
	rewrite bool
	// versionGone is true if managedFields names an API version that the server no longer has.
	versionGone bool
}

// NewPlan works out an update. It makes dry runs only, and none for an object
// that has neither defaults nor an earlier manager.
func NewPlan(ctx context.Context, client *kube.Client, update Update) (*Plan, error) {
	p := &Plan{Update: update}
	resolveBuiltinNulls(p.Body)
	managers, err := readManagers(p.Live, p.Body)
	if err != nil {
		return nil, err
	}
	p.managers = managers
	p.shareLists()
	p.findExtras()
	if p.needsTrial() {
		return p, p.decide(ctx, client)
	}
	return p, nil
}

// Holds reports whether the plan can still be used for an object that has been read again.
func (p *Plan) Holds(live *unstructured.Unstructured) bool {
	refused := p.decided && p.outcome == nil
	return !refused && live.GetResourceVersion() == p.Live.GetResourceVersion()
}

// Preview returns what Apply would make of the object.
func (p *Plan) Preview(ctx context.Context, client *kube.Client) (*unstructured.Unstructured, error) {
	after, err := p.applyIfEnough(ctx, client.DryRun(), p.unconditionalBody())
	if p.rewrite {
		return p.outcome.after.DeepCopy(), nil
	}
	return after, err
}

// Apply updates the object. Its content changes in one write, so a workload rolls out once.
func (p *Plan) Apply(ctx context.Context, client *kube.Client) (*unstructured.Unstructured, error) {
	written, err := p.applyIfEnough(ctx, client, p.Body)
	if !p.rewrite {
		return written, err
	}
	rewritten, err := p.patch(ctx, client, p.outcome.kept, p.Live.GetResourceVersion())
	if err != nil {
		return nil, err
	}
	body := p.Body.DeepCopy()
	if body.GetResourceVersion() != "" {
		body.SetResourceVersion(rewritten.GetResourceVersion())
	}
	return p.Schema.apply(ctx, client, body)
}

// applyIfEnough applies body, unless the object needs a rewrite. The server's refusal may show that it does.
func (p *Plan) applyIfEnough(ctx context.Context, client *kube.Client, body *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	if p.rewrite {
		return nil, nil
	}
	applied, refusal := p.Schema.apply(ctx, client, body)
	if refusal == nil {
		return applied, nil
	}
	p.versionGone = p.namesGoneVersion(refusal)
	othersMayConflict := apierrors.IsInvalid(refusal) && !p.decided && len(p.extrasFrom(foreign)) > 0
	if p.versionGone || othersMayConflict {
		if err := p.decide(ctx, client); err != nil {
			return nil, err
		}
	}
	return nil, refusal
}

// unconditionalBody returns the body for a dry run, which need not fail because the object has changed meanwhile.
func (p *Plan) unconditionalBody() *unstructured.Unstructured {
	body := p.Body.DeepCopy()
	body.SetResourceVersion("")
	return body
}

// lastRender returns what berth last applied, or nil if that is not known.
func (p *Plan) lastRender() map[string]any {
	if !p.RenderChanged {
		return p.Body.Object
	}
	if last := p.LastRender(); last != nil {
		return last.Object
	}
	return nil
}

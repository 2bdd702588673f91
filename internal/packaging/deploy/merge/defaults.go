package merge

import (
	"context"
	"maps"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"berth.dev/berth/internal/packaging/cluster/kube"
)

// keepWhatIsNotStale takes a trial that passed, and puts back what it should not have changed.
func (p *Plan) keepWhatIsNotStale(ctx context.Context, client *kube.Client, outcome *trial) (*trial, error) {
	changed := filter(p.extras, func(e *extra) bool {
		return !outcome.kept[e] && !under(e.path, "metadata") && outcome.changes(e)
	})
	if len(changed) == 0 {
		return outcome, nil
	}
	// Old defaults alone are no reason to restart pods. They wait for the next change of the render.
	if !p.RenderChanged && !slices.ContainsFunc(changed, func(e *extra) bool { return p.wasAskedFor(e, outcome) }) {
		untouched, err := p.try(ctx, client, outcome.kept.with(changed...))
		if err != nil {
			return nil, err
		}
		if untouched.refusal == nil && sameContent(untouched.after, p.Live) {
			return untouched, nil
		}
	}
	unowned := filter(changed, func(e *extra) bool { return e.origin == defaulted || e.origin == unclear })
	if len(unowned) == 0 {
		return outcome, nil
	}
	lasting, err := p.setOnCreate(ctx, client, outcome, unowned)
	if err != nil {
		return nil, err
	}
	scaled, err := p.setByScaling(ctx, client, unowned)
	if err != nil {
		return nil, err
	}
	lasting = append(lasting, scaled...)
	if len(lasting) == 0 {
		return outcome, nil
	}
	better, err := p.try(ctx, client, outcome.kept.with(lasting...))
	if err != nil || better.refusal == nil {
		return better, err
	}
	return outcome, nil
}

// setOnCreate picks the extras that a fresh install has and an update does not give
// back. A webhook set them when the object was created, or draws them at random.
func (p *Plan) setOnCreate(ctx context.Context, client *kube.Client, outcome *trial, unowned []*extra) ([]*extra, error) {
	twin := p.unconditionalBody()
	twin.SetGenerateName(twin.GetName() + "-")
	twin.SetName("")
	fresh, err := client.DryRun().Create(quiet(ctx), twin)
	if isVerdict(err) {
		// A quota may be used up, or the kind may be particular about names.
		return p.notFilledInAgain(ctx, client, outcome, unowned)
	}
	if err != nil {
		return nil, err
	}
	return filter(unowned, func(e *extra) bool {
		created, found := lookup(fresh.Object, e.path)
		updated, _ := lookup(outcome.after.Object, e.path)
		return found && !reflect.DeepEqual(created, updated)
	}), nil
}

// notFilledInAgain picks the extras that are not known to be defaults: the server does not put them back even on the object as it is.
func (p *Plan) notFilledInAgain(ctx context.Context, client *kube.Client, outcome *trial, unowned []*extra) ([]*extra, error) {
	lost := filter(unowned, func(e *extra) bool {
		_, found := lookup(outcome.after.Object, e.path)
		return !found && e.origin == defaulted
	})
	if len(lost) == 0 {
		return nil, nil
	}
	stripped := p.Live.DeepCopy()
	for _, e := range lost {
		parent, _ := lookup(stripped.Object, e.path[:len(e.path)-1])
		if fields, isMap := parent.(map[string]any); isMap {
			delete(fields, *e.path[len(e.path)-1].FieldName)
		}
	}
	refilled, err := sendPatch(quiet(ctx), client.DryRun(), p.Live, replaceFields("", p.Live.Object, stripped.Object, isContent))
	if isVerdict(err) {
		return lost, nil
	}
	if err != nil {
		return nil, err
	}
	return filter(lost, func(e *extra) bool {
		_, found := lookup(refilled.Object, e.path)
		isItem := e.path[len(e.path)-1].FieldName == nil
		return !found || isItem
	}), nil
}

// manifestAnnotations are where some managers keep the manifest that they last deployed.
var manifestAnnotations = map[string]string{
	"kubectl-client-side-apply": corev1.LastAppliedConfigAnnotation,
	"kapp":                      "kapp.k14s.io/original",
}

// wasAskedFor reports whether an extra that changes was once in a manifest or an edit, and so is no mere default.
func (p *Plan) wasAskedFor(e *extra, outcome *trial) bool {
	if e.origin != inherited {
		return e.origin != defaulted
	}
	// An apply claims only what was sent, but a create or an update claims the defaults too.
	if slices.ContainsFunc(e.claims, func(one claim) bool { return one.applies() }) {
		return true
	}
	var manifest unstructured.Unstructured
	text := p.Live.GetAnnotations()[manifestAnnotations[e.claims.by(predecessor)[0].Manager]]
	if manifest.UnmarshalJSON([]byte(text)) == nil {
		_, found := lookup(manifest.Object, e.path)
		return found
	}
	_, filledInAgain := lookup(outcome.after.Object, e.path)
	return !filledInAgain
}

// sameContent compares two objects apart from their metadata and status.
func sameContent(a, b *unstructured.Unstructured) bool {
	return reflect.DeepEqual(contentOf(a), contentOf(b))
}

func contentOf(object *unstructured.Unstructured) map[string]any {
	content := maps.Clone(object.Object)
	maps.DeleteFunc(content, func(name string, _ any) bool { return !isContent(name) })
	return content
}

package merge

import (
	"context"
	"errors"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"berth.dev/berth/internal/packaging/cluster/kube"
)

// selection is the extras that stay.
type selection map[*extra]bool

func (s selection) with(extras ...*extra) selection {
	more := selection{}
	maps.Copy(more, s)
	for _, e := range extras {
		more[e] = true
	}
	return more
}

// trial is a dry run of the rendered object with some extras.
type trial struct {
	kept  selection
	after *unstructured.Unstructured
	// refusal may quote the whole object, a Secret's data included, so it is never reported.
	refusal error
}

// changes reports whether an extra has gone in the trial, or has another value.
func (t *trial) changes(e *extra) bool {
	value, found := lookup(t.after.Object, e.path)
	return !found || !reflect.DeepEqual(value, e.value)
}

// try makes a trial. Its error is for a server that gave no verdict.
func (p *Plan) try(ctx context.Context, client *kube.Client, kept selection) (*trial, error) {
	after, err := p.patch(quiet(ctx), client.DryRun(), kept, "")
	if err != nil && !isVerdict(err) {
		return nil, err
	}
	return &trial{kept: kept, after: after, refusal: err}, nil
}

func isVerdict(err error) bool {
	_, answered := errors.AsType[*apierrors.StatusError](err)
	return answered && !kube.Transient(err)
}

// quiet drops the server's warnings, for a request that is only a question.
func quiet(ctx context.Context) context.Context { return kube.WithWarnings(ctx, func(string) {}) }

// usualSelection is the extras that stay if the server has no objection.
func (p *Plan) usualSelection() selection {
	return selection{}.with(p.extrasFrom(foreign, pinned)...)
}

// needsTrial reports whether an apply alone might not do.
func (p *Plan) needsTrial() bool {
	kept := p.usualSelection()
	misplaced := slices.ContainsFunc(p.extras, func(e *extra) bool { return kept[e] != e.survivesApply })
	return misplaced || p.hasManager(predecessor) || hasNulls(p.Body)
}

// decide finds which extras stay. If the server takes no selection of them, the
// render is at fault, and a plain apply is left to say why.
func (p *Plan) decide(ctx context.Context, client *kube.Client) error {
	p.decided = true
	outcome, err := p.tryHolding(ctx, client, p.usualSelection())
	if err == nil && apierrors.IsInvalid(outcome.refusal) {
		outcome, err = p.dropConflicts(ctx, client, outcome)
	}
	if err != nil {
		return err
	}
	if outcome.refusal != nil {
		dropNulls(p.Body, func(string) bool { return true })
		return nil
	}
	outcome, err = p.keepWhatIsNotStale(ctx, client, outcome)
	if err != nil {
		return err
	}
	p.outcome = outcome
	dropNullsAbsentFrom(p.Body, outcome.after)
	if !p.applyIsEnough() {
		p.rewrite = p.applyCanFollow(ctx, client)
	}
	return nil
}

// tryHolding makes a trial, and puts back the extras that the server will not let go of.
func (p *Plan) tryHolding(ctx context.Context, client *kube.Client, kept selection) (*trial, error) {
	for {
		t, err := p.try(ctx, client, kept)
		if err != nil || t.refusal == nil {
			return t, err
		}
		blamed := blamedFields(t.refusal)
		held := filter(p.extrasFrom(inherited, defaulted, foreign), func(e *extra) bool { return !kept[e] && e.touches(blamed) })
		if len(held) == 0 {
			// A webhook need not say which field it objects to.
			held = filter(p.extrasFrom(inherited, defaulted), func(e *extra) bool { return !kept[e] })
		}
		if len(held) == 0 {
			return t, nil
		}
		kept = kept.with(held...)
	}
}

var listIndex = regexp.MustCompile(`\[[^]]*]`)

// blamedFields returns the fields that a refusal names, spelled as fieldNames does.
func blamedFields(refusal error) (fields []string) {
	for _, name := range causeFields(refusal) {
		fields = append(fields, listIndex.ReplaceAllString(name, ""))
	}
	return fields
}

func causeFields(refusal error) (fields []string) {
	status, ok := errors.AsType[*apierrors.StatusError](refusal)
	if !ok || status.ErrStatus.Details == nil {
		return nil
	}
	for _, cause := range status.ErrStatus.Details.Causes {
		fields = append(fields, cause.Field)
	}
	return fields
}

// touches reports whether an extra is one of the fields, lies in one, or holds one.
func (e *extra) touches(fields []string) bool {
	own := fieldNames(e.path) + "."
	return slices.ContainsFunc(fields, func(name string) bool {
		return strings.HasPrefix(own, name+".") || strings.HasPrefix(name+".", own)
	})
}

// applyIsEnough reports whether a server-side apply alone gives the outcome.
func (p *Plan) applyIsEnough() bool {
	if p.versionGone || p.hasManager(predecessor) {
		return false
	}
	return !slices.ContainsFunc(p.extras, func(e *extra) bool {
		if p.outcome.kept[e] {
			return !e.survivesApply
		}
		return e.survivesApply && p.outcome.changes(e)
	})
}

// applyCanFollow makes sure that the apply after a rewrite will not fail for a fault
// in the body, such as a key that a list has twice. It also gathers the server's warnings.
func (p *Plan) applyCanFollow(ctx context.Context, client *kube.Client) bool {
	_, err := p.Schema.apply(ctx, client.DryRun(), p.unconditionalBody())
	if err == nil {
		return true
	}
	p.versionGone = p.namesGoneVersion(err)
	return !strings.Contains(err.Error(), "failed to create typed patch object")
}

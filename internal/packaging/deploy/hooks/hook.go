// Package hooks runs a chart's Helm hooks. No call waits: each goes as far as it
// can, and a Run holds all that the next call needs, even in another process.
//
//	hook.go     a hook's annotations, and the order of an event's hooks
//	run.go      the stored state: which hooks are to run, and how far each has come
//	runner.go   takes a Run forward, one hook at a time
//	create.go   puts a hook in the cluster, in place of an earlier one
//	cleanup.go  the deletion policies
//	logs.go     what a hook's pod printed
package hooks

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	release "helm.sh/helm/v4/pkg/release/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"berth.dev/berth/internal/packaging/cluster/kube"
)

// Annotation makes an object a hook, and lists its events.
const Annotation = release.HookAnnotation

// Event is a moment at which hooks run.
type Event = release.HookEvent

// The events.
const (
	PreInstall   = release.HookPreInstall
	PostInstall  = release.HookPostInstall
	PreUpgrade   = release.HookPreUpgrade
	PostUpgrade  = release.HookPostUpgrade
	PreRollback  = release.HookPreRollback
	PostRollback = release.HookPostRollback
	PreDelete    = release.HookPreDelete
	PostDelete   = release.HookPostDelete
	Test         = release.HookTest
)

var (
	jobKind = schema.GroupKind{Group: "batch", Kind: "Job"}
	podKind = schema.GroupKind{Kind: "Pod"}
)

// Hook is one object that runs at some events.
type Hook struct {
	Object *unstructured.Unstructured
	// Err says why the object cannot be created. As under Helm, it matters only when the hook's turn comes.
	Err error
	// TestsEachDeploy makes a test a part of each deploy.
	TestsEachDeploy bool

	events   []Event
	weight   int
	policies []release.HookDeletePolicy
}

// New reads a hook from its object and that object's annotations.
func New(object *unstructured.Unstructured, annotations map[string]string) *Hook {
	hook := &Hook{Object: object}
	for _, name := range listIn(annotations[Annotation]) {
		// This is Helm 2's name for a test, which Helm still takes.
		if name == "test-success" {
			name = string(Test)
		}
		hook.events = append(hook.events, Event(name))
	}
	// Helm counts a weight that is no whole number as zero.
	if weight, err := strconv.Atoi(annotations[release.HookWeightAnnotation]); err == nil {
		hook.weight = weight
	}
	policies, given := annotations[release.HookDeleteAnnotation]
	if !given {
		policies = string(release.HookBeforeHookCreation)
	}
	for _, name := range listIn(policies) {
		hook.policies = append(hook.policies, release.HookDeletePolicy(name))
	}
	return hook
}

func listIn(annotation string) []string {
	var items []string
	for item := range strings.SplitSeq(annotation, ",") {
		items = append(items, strings.ToLower(strings.TrimSpace(item)))
	}
	return items
}

// RunsAt reports whether the hook has any of the events.
func (h *Hook) RunsAt(events ...Event) bool {
	return slices.ContainsFunc(events, func(event Event) bool { return slices.Contains(h.events, event) })
}

// Ref returns the hook's address.
func (h *Hook) Ref() kube.Ref { return kube.RefOf(h.Object) }

// runsToAnEnd is true of the kinds whose work is waited for.
func (h *Hook) runsToAnEnd() bool {
	kind := h.Ref().GroupKind()
	return kind == jobKind || kind == podKind
}

// deletedWhen reports whether a deletion policy applies. A definition or a
// namespace would take others' objects with it, so no policy applies to those.
func (h *Hook) deletedWhen(policy release.HookDeletePolicy) bool {
	kind := h.Ref().GroupKind()
	if kind == kube.CRD || kind == kube.Namespace {
		return false
	}
	return slices.Contains(h.policies, policy)
}

// Steps returns a step for each hook that has any of the events, in the order
// in which they run: by weight, then by name, and then as the render has them.
func Steps(hooks []*Hook, events ...Event) []Step {
	var steps []Step
	for index, hook := range hooks {
		if at := slices.IndexFunc(events, func(event Event) bool { return hook.RunsAt(event) }); at >= 0 {
			steps = append(steps, Step{Ref: hook.Ref(), Event: events[at], Hook: index})
		}
	}
	slices.SortStableFunc(steps, func(a, b Step) int {
		return cmp.Or(cmp.Compare(hooks[a.Hook].weight, hooks[b.Hook].weight), cmp.Compare(a.Name, b.Name))
	})
	return steps
}

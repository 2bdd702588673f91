package render

import (
	"fmt"
	"slices"
	"time"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/filetree"
	"berth.dev/berth/internal/packaging/references"
	"berth.dev/berth/internal/packaging/render/facts"
	"berth.dev/berth/internal/packaging/render/steps"
	"berth.dev/berth/internal/packaging/render/values"
)

// These are what a caller exchanges with a render about the cluster. Package facts describes them.
type (
	Cluster     = facts.Cluster
	Question    = facts.Question
	Answer      = facts.Answer
	Answers     = facts.Answers
	Assumptions = facts.Assumptions
)

const (
	// MaxRounds is how often a caller answers Result.Questions before it gives up
	// with ErrTooManyRounds. A round is needed for each lookup that depends on another's answer.
	MaxRounds = 20
	// MaxQuestions is how many objects and lists one render may ask for, in all its slots.
	MaxQuestions = 5000
)

// ErrTooManyRounds is the error of a render that still has questions after MaxRounds.
var ErrTooManyRounds = fmt.Errorf("the templates still have new questions for the cluster after %d rounds of answers; "+
	"look for a lookup whose name is random, or comes from a chain of other lookups", MaxRounds)

// Inputs is everything that a render may read.
type Inputs struct {
	App *kappctrl.App
	// Files are the App's fetches, put together.
	Files filetree.Tree
	// SlotSources is empty unless a slot has files of its own. It then has an entry for each such slot and for the default one, by name.
	SlotSources map[string]SlotSource
	// Store holds the references.References of the App's spec that exist.
	Store references.Store
	// Images gives NAME@sha256:... for tags that an earlier Result listed as unresolved.
	Images map[string]string

	// Cluster, Answers and Now are inputs only as far as a step asks for them. See Memo.Assumptions.
	Cluster Cluster
	// HasCluster says that the caller answers Result.Questions. Without it, no object exists.
	HasCluster bool
	Answers    Answers
	// ClusterNamespace is the default namespace of the kubeconfig that spec.cluster names, if there is one.
	ClusterNamespace string
	// Now decides which certificates are due. Zero means the real time.
	Now time.Time

	// Memo is from the App's last render. Steps whose own inputs are unchanged keep their output.
	Memo Memo
	// Running says that the App's objects exist though it has no Memo, because
	// something else applied them. Annotations that hold a random value then keep their live text.
	Running bool
	// Regenerate names Secrets, as NAME or NAMESPACE/NAME, whose generated values are drawn again.
	Regenerate []string
	// Release is what .Release says of the App's history. A change in it alone runs no step again.
	Release Release

	// Fields names valuesFrom entries as their author wrote them, where that was not in the App.
	Fields map[ValuesIndex]string
	// Flags describes the ConfigMaps in Store that stand for --values and --set, by name.
	Flags map[string]Flag

	// TolerateSlotFailures reports a failed slot in Result.Slots and goes on.
	TolerateSlotFailures bool
	// Trace fills in Result.Trace.
	Trace bool
	// PrintOnly says that no later render follows from this one. It gets no Memo, and each chart runs once.
	PrintOnly bool
}

// Release is where a render stands among the App's revisions. The zero Release is a first install.
type Release struct {
	// Revision is the number of the one being made.
	Revision  int
	IsUpgrade bool
}

// ValuesIndex is a place in a step's valuesFrom.
type ValuesIndex struct{ Step, Entry int }

// Flag is values from the command line.
type Flag struct {
	// Name is how messages show it.
	Name string
	// Assignment is the KEY=VALUE of a --set.
	Assignment string
	Syntax     values.Syntax
}

// AppNeedsAPIs reports whether a render of app can see Cluster.APIs. When it
// cannot, a caller need not ask the cluster for them.
func AppNeedsAPIs(app *kappctrl.App) bool {
	listsAPIs := func(item kappctrl.DownwardAPIItem) bool {
		return item.KubernetesAPIs != nil && len(item.KubernetesAPIs.GroupVersions) == 0
	}
	return slices.ContainsFunc(app.Spec.Template, func(step kappctrl.Step) bool {
		needs := steps.KindOf(step).NeedsAPIs
		engineAsks := needs != nil && needs(app, step)
		return engineAsks || slices.ContainsFunc(downwardItems(step), listsAPIs)
	})
}

// NeedsAPIs is AppNeedsAPIs for an App with no annotations.
func NeedsAPIs(spec kappctrl.AppSpec) bool { return AppNeedsAPIs(&kappctrl.App{Spec: spec}) }

package render

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/yaml"

	"berth.dev/berth/internal/base/manifest"
)

// podOwner is an object that selects pods, makes them, or both.
type podOwner struct {
	doc       manifest.Document
	namespace string
	selector  labels.Selector
	pods      labels.Set
}

// selectorWarnings finds selectors that reach into another slot, which would
// send production's traffic to a preview.
func (r *run) selectorWarnings(stream manifest.Stream) (warnings []string) {
	const mostWarnings = 10
	docs, _ := stream.Flatten()
	var owners []podOwner
	byLabel := map[[2]string][]podOwner{}
	for _, doc := range docs {
		if owner := readPodOwner(doc); owner.selector != nil || owner.pods != nil {
			owner.namespace = identity(r.App, doc).Namespace
			owners = append(owners, owner)
			for key, value := range owner.pods {
				byLabel[[2]string{key, value}] = append(byLabel[[2]string{key, value}], owner)
			}
		}
	}
	for _, owner := range owners {
		others := owner.foreignPods(owner.candidates(owners, byLabel))
		if len(others) == 0 {
			continue
		}
		if len(warnings) == mostWarnings {
			return append(warnings, "more selectors match another slot's pods")
		}
		warnings = append(warnings, fmt.Sprintf("the selector of %s in slot %s also matches the pods of %s; add a label that differs by slot to the selector and the pods",
			owner.doc.ID(), owner.doc.Slot(), listSome(others)))
	}
	return warnings
}

// candidates narrows the search by the selector's rarest label, which keeps it linear in slots.
func (o podOwner) candidates(all []podOwner, byLabel map[[2]string][]podOwner) []podOwner {
	if o.selector == nil {
		return nil
	}
	requirements, _ := o.selector.Requirements()
	for _, requirement := range requirements {
		if value, exact := o.selector.RequiresExactMatch(requirement.Key()); exact {
			if carriers := byLabel[[2]string{requirement.Key(), value}]; len(carriers) < len(all) {
				all = carriers
			}
		}
	}
	return all
}

func (o podOwner) foreignPods(candidates []podOwner) (names []string) {
	for _, other := range candidates {
		if other.pods != nil && other.namespace == o.namespace && other.doc.Slot() != o.doc.Slot() && o.selector.Matches(other.pods) {
			names = append(names, fmt.Sprintf("%s in slot %s", other.doc.ID(), other.doc.Slot()))
		}
	}
	return names
}

type podTemplate struct {
	Metadata struct {
		Labels labels.Set `json:"labels"`
	} `json:"metadata"`
}

// readPodOwner passes over what it cannot decode: the API server will say what is wrong with that.
func readPodOwner(doc manifest.Document) podOwner {
	owner := podOwner{doc: doc}
	switch {
	case doc.Kind == "Pod":
		owner.pods = doc.Labels
	case doc.Kind == "Service" && doc.APIVersion == "v1":
		var service struct {
			Spec struct {
				Selector labels.Set `json:"selector"`
			} `json:"spec"`
		}
		if yaml.Unmarshal(doc.Text, &service) == nil && len(service.Spec.Selector) > 0 {
			owner.selector = labels.SelectorFromValidatedSet(service.Spec.Selector)
		}
	case slices.Contains([]string{"Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "Job", "CronJob", "PodDisruptionBudget", "Rollout"}, doc.Kind):
		owner.readWorkload()
	}
	return owner
}

func (o *podOwner) readWorkload() {
	var workload struct {
		Spec struct {
			Selector    *metav1.LabelSelector `json:"selector"`
			Template    podTemplate           `json:"template"`
			JobTemplate struct {
				Spec struct {
					Template podTemplate `json:"template"`
				} `json:"spec"`
			} `json:"jobTemplate"`
		} `json:"spec"`
	}
	if yaml.Unmarshal(o.doc.Text, &workload) != nil {
		return
	}
	spec := workload.Spec
	o.pods = spec.Template.Metadata.Labels
	if o.pods == nil {
		o.pods = spec.JobTemplate.Spec.Template.Metadata.Labels
	}
	if selector, err := metav1.LabelSelectorAsSelector(spec.Selector); err == nil && spec.Selector != nil {
		o.selector = selector
	}
}

package order

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"berth.dev/berth/internal/packaging/cluster/kube"
)

func randomChanges(random *rand.Rand, optional bool) (changes []Change) {
	kinds := []string{"Namespace", "ConfigMap", "PersistentVolumeClaim", "Service"}
	coin := func() bool { return random.IntN(2) == 0 }
	for i := range 2 + random.IntN(10) {
		change := Change{
			Ref:  kube.Ref{APIVersion: "v1", Kind: kinds[random.IntN(len(kinds))], Name: fmt.Sprint(i)},
			Slot: []string{"", "a", "b"}[random.IntN(3)], Delete: random.IntN(4) == 0,
		}
		if change.Ref.Kind != "Namespace" {
			change.Ref.Namespace = fmt.Sprint(random.IntN(4))
		}
		change.Groups = []string{fmt.Sprint(random.IntN(4))}
		for range random.IntN(3) {
			change.Rules = append(change.Rules, Rule{OnDelete: change.Delete, Before: coin(), GroupDeleted: coin(), Group: fmt.Sprint(random.IntN(4)), Optional: optional})
		}
		changes = append(changes, change)
	}
	return changes
}

// stuck makes changes as a deploy would, and returns those whose turn never comes.
func stuck(changes []Change, steps []Step) (left []int) {
	for i := range changes {
		left = append(left, i)
	}
	for {
		next := slices.IndexFunc(left, func(i int) bool {
			return !slices.ContainsFunc(left, func(j int) bool {
				return slices.Contains(steps[i].After, j) || changes[j].Slot == changes[i].Slot && steps[j].Rank < steps[i].Rank
			})
		})
		if next < 0 {
			return left
		}
		left = slices.Delete(left, next, next+1)
	}
}

func TestAPlanEitherFinishesOrNamesACycle(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 5000 {
		optional := round%2 == 0
		changes := randomChanges(random, optional)
		steps, cycles := Plan(changes)
		if left := stuck(changes, steps); (len(left) > 0) != (len(cycles) > 0) || optional && len(cycles) > 0 {
			t.Fatalf("stuck %v, cycles %v, for %+v", left, cycles, changes)
		}
		for i, step := range steps {
			for _, earlier := range step.After {
				if slot := changes[earlier].Slot; slot != "" && slot != changes[i].Slot {
					t.Fatalf("%+v waits for another slot's %+v", changes[i], changes[earlier])
				}
			}
		}
	}
}

func TestRulesMayNameKappsBuiltInGroups(t *testing.T) {
	crd := Change{Ref: kube.Ref{APIVersion: "apiextensions.k8s.io/v1", Kind: "CustomResourceDefinition"}, Sequence: Sequence{Defines: "Widget.example.com"}}
	for _, group := range []string{"crds", "crds-example.com-Widget"} {
		user := Change{Ref: kube.Ref{APIVersion: "v1", Kind: "Service"}, Sequence: Sequence{Rules: []Rule{{Group: "change-groups.kapp.k14s.io/" + group}}}}
		if steps, _ := Plan([]Change{crd, user}); !slices.Equal(steps[1].After, []int{0}) {
			t.Errorf("%s: %+v", group, steps)
		}
	}
}

func FuzzParseRule(f *testing.F) {
	f.Add("upsert after upserting db")
	f.Add("delete  before deleting a/b")
	f.Fuzz(func(t *testing.T, text string) {
		rule, err := ParseRule(text)
		if err != nil {
			return
		}
		pick := func(second bool, words ...string) string {
			return map[bool]string{false: words[0], true: words[1]}[second]
		}
		words := []string{pick(rule.OnDelete, "upsert", "delete"), pick(rule.Before, "after", "before"), pick(rule.GroupDeleted, "upserting", "deleting"), rule.Group}
		if !slices.Equal(words, strings.Fields(text)) {
			t.Errorf("%q was read as %+v", text, rule)
		}
	})
}

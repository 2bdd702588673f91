package dependency

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
)

func app(name string, dependencies ...string) *kappctrl.App {
	a := &kappctrl.App{ObjectMeta: metav1.ObjectMeta{Namespace: "demo", Name: name}}
	for _, on := range dependencies {
		a.Spec.DependsOn = append(a.Spec.DependsOn, kappctrl.Dependency{Name: on})
	}
	return a
}

func TestEachAppComesAfterWhatItDependsOn(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for range 200 {
		var apps []*kappctrl.App
		for i := range 1 + random.IntN(12) {
			// One that is not among the Apps does not affect their order.
			dependencies := []string{"elsewhere"}
			for range random.IntN(3) * min(i, 1) {
				dependencies = append(dependencies, fmt.Sprint(random.IntN(i)))
			}
			apps = append(apps, app(fmt.Sprint(i), dependencies...))
		}
		random.Shuffle(len(apps), func(i, j int) { apps[i], apps[j] = apps[j], apps[i] })
		waves, err := Waves(apps)
		if err != nil || len(slices.Concat(waves...)) != len(apps) {
			t.Fatalf("%d Apps give %v, %v", len(apps), waves, err)
		}
		done := []string{"elsewhere"}
		for _, wave := range waves {
			for _, i := range wave {
				for _, on := range apps[i].Spec.DependsOn {
					if !slices.Contains(done, on.Name) {
						t.Fatalf("%s comes no later than %s", apps[i].Name, on.Name)
					}
				}
			}
			for _, i := range wave {
				done = append(done, apps[i].Name)
			}
		}
	}
}

func TestACycleIsNamedByItsMembersAlone(t *testing.T) {
	waves, err := Waves([]*kappctrl.App{app("behind", "a"), app("a", "b"), app("b", "free", "c"), app("c", "a"), app("free")})
	if err == nil || !strings.Contains(err.Error(), ": demo/a -> demo/b -> demo/c -> demo/a;") {
		t.Errorf("got %v", err)
	}
	if got := fmt.Sprint(waves); got != "[[4] [0 1 2 3]]" {
		t.Errorf("waves = %s", got)
	}
	if _, err := Waves([]*kappctrl.App{app("a", "a")}); err == nil || !strings.Contains(err.Error(), "demo/a -> demo/a;") {
		t.Errorf("got %v", err)
	}
}

func TestAVersionMustMeetTheConstraints(t *testing.T) {
	for _, c := range []struct{ constraints, running, fault string }{
		{"", "", ""},
		{">=1.2.0 <2.0.0", "1.5.0", ""},
		{">=1.2.0 <2.0.0", "2.0.0", "is at version 2.0.0"},
		{"1.0.0", "", "has no version"},
		{"newest", "1.0.0", "cannot be read"},
	} {
		got := VersionFault(kappctrl.Dependency{Version: c.constraints}, c.running)
		if !strings.Contains(got, c.fault) || (got == "") != (c.fault == "") {
			t.Errorf("%q at %q: got %q, want %q", c.constraints, c.running, got, c.fault)
		}
	}
}

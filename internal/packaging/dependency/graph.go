package dependency

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
)

// Lookup returns the App of a name, or nil.
type Lookup func(types.NamespacedName) *kappctrl.App

// Path returns a shortest chain of dependencies that leads from an App to a name,
// with both ends. It is nil if there is none. Each App is looked up once at most.
func Path(from *kappctrl.App, to types.NamespacedName, lookup Lookup) []types.NamespacedName {
	start := Name(from)
	cameFrom := map[types.NamespacedName]types.NamespacedName{start: start}
	for queue := []*kappctrl.App{from}; len(queue) > 0; queue = queue[1:] {
		here := Name(queue[0])
		for _, next := range Targets(queue[0]) {
			if next == to {
				return append(retrace(here, start, cameFrom), to)
			}
			if _, seen := cameFrom[next]; seen {
				continue
			}
			cameFrom[next] = here
			if app := lookup(next); app != nil {
				queue = append(queue, app)
			}
		}
	}
	return nil
}

func retrace(end, start types.NamespacedName, cameFrom map[types.NamespacedName]types.NamespacedName) []types.NamespacedName {
	path := []types.NamespacedName{end}
	for end != start {
		end = cameFrom[end]
		path = append(path, end)
	}
	slices.Reverse(path)
	return path
}

// CycleError names Apps that wait for each other. The first is also the last.
type CycleError []types.NamespacedName

func (e CycleError) Error() string {
	var names []string
	for _, name := range e {
		names = append(names, name.String())
	}
	return "spec.dependsOn has a cycle: " + strings.Join(names, " -> ") + "; remove one of these dependencies"
}

// Cycle returns a CycleError if an App depends on itself, through others or not.
func Cycle(app *kappctrl.App, lookup Lookup) error {
	if path := Path(app, Name(app), lookup); path != nil {
		return CycleError(path)
	}
	return nil
}

// Waves returns the indexes of some Apps in groups, each of which depends only on
// earlier ones. A group keeps the order given. With a cycle, the Apps that wait
// for it are in one last group, and the error names it.
func Waves(apps []*kappctrl.App) ([][]int, error) {
	waiting := map[types.NamespacedName]*kappctrl.App{}
	var left []int
	for i, app := range apps {
		waiting[Name(app)] = app
		left = append(left, i)
	}
	lookup := func(name types.NamespacedName) *kappctrl.App { return waiting[name] }
	isWaiting := func(name types.NamespacedName) bool { return waiting[name] != nil }
	var waves [][]int
	for len(left) > 0 {
		var wave, later []int
		for _, i := range left {
			if slices.ContainsFunc(Targets(apps[i]), isWaiting) {
				later = append(later, i)
			} else {
				wave = append(wave, i)
			}
		}
		if len(wave) == 0 {
			return append(waves, later), firstCycle(apps, later, lookup)
		}
		for _, i := range wave {
			delete(waiting, Name(apps[i]))
		}
		waves = append(waves, wave)
		left = later
	}
	return waves, nil
}

func firstCycle(apps []*kappctrl.App, among []int, lookup Lookup) error {
	for _, i := range among {
		if err := Cycle(apps[i], lookup); err != nil {
			return err
		}
	}
	return nil
}

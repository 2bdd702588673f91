package ytt

import (
	"strings"
	"sync"

	"carvel.dev/ytt/pkg/cmd/template"
	"github.com/k14s/starlark-go/starlark"
)

// One print function serves the whole process, and it cannot tell which run has called it.
// Few templates print. So runs go side by side, and one during which something was printed runs again alone.

// turn is held for reading by the runs that go side by side.
var turn sync.RWMutex

var prints struct {
	sync.Mutex
	count int
	// first are the earliest since they were last taken.
	first []string
}

// runForPrints also returns what the run's templates printed.
func runForPrints(work func() template.Output) (result template.Output, printed []string) {
	result, somethingPrinted := runBesideOthers(work)
	if !somethingPrinted || result.Err != nil {
		return result, nil
	}
	turn.Lock()
	defer turn.Unlock()
	takePrints()
	result = work()
	return result, takePrints()
}

func runBesideOthers(work func() template.Output) (result template.Output, somethingPrinted bool) {
	lock := sharedTurn()
	lock.Lock()
	defer lock.Unlock()
	before := countPrints()
	result = work()
	return result, countPrints() != before
}

func countPrints() int {
	prints.Lock()
	defer prints.Unlock()
	return prints.count
}

func takePrints() []string {
	prints.Lock()
	defer prints.Unlock()
	taken := prints.first
	prints.first = nil
	return taken
}

func recordPrint(_ *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, _ []starlark.Tuple) (starlark.Value, error) {
	const mostKept = 20
	words := make([]string, len(args))
	for i, arg := range args {
		if text, isString := starlark.AsString(arg); isString {
			words[i] = text
		} else {
			words[i] = arg.String()
		}
	}
	prints.Lock()
	defer prints.Unlock()
	prints.count++
	if len(prints.first) < mostKept {
		prints.first = append(prints.first, "a template prints: "+strings.Join(words, " "))
	}
	return starlark.None, nil
}

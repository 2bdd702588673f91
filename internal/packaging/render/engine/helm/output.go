package helm

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"sort"
	"strings"
	"sync"
	"sync/atomic"

	release "helm.sh/helm/v4/pkg/release/v1"
	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"

	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/base/yamldoc"
	"berth.dev/berth/internal/packaging/render/engine"
)

// notesFile is the template that speaks to the user, and makes no objects.
const notesFile = "NOTES.txt"

// piece is one document of one rendered file, or a whole file of crds/.
type piece struct {
	file, text string
	parsed     manifest.Stream
	err        error
}

// collect orders the output as Helm does: crds/, then objects by kind, then
// hooks. Helm's sorter would do it, at the cost of parsing everything twice.
func (r *renderer) collect(rendered map[string]string, out *engine.Output) error {
	var pieces []piece
	for _, crd := range r.chart.CRDObjects() {
		pieces = append(pieces, piece{file: crd.Filename, text: string(crd.File.Data)})
	}
	crds := len(pieces)
	pieces = append(pieces, splitRendered(rendered)...)
	onEveryCore(len(pieces), func(i int) { pieces[i].parse() })

	var objects, hooks manifest.Stream
	for i, p := range pieces {
		if p.err != nil {
			return p.err
		}
		for _, doc := range p.parsed {
			events, isHook := doc.Annotations[release.HookAnnotation]
			switch {
			case i < crds:
				out.Release.CRDs = append(out.Release.CRDs, doc.ID())
				out.Stream = append(out.Stream, doc)
			case !isHook:
				objects = append(objects, doc)
			case knownEvents(events):
				hooks = append(hooks, doc)
			default:
				out.Warnings = append(out.Warnings, fmt.Sprintf("%s is left out, as Helm leaves it: %q is no Helm hook", doc.ID(), events))
			}
		}
	}
	out.Stream = slices.Concat(out.Stream, sortByKind(objects), sortByKind(hooks))
	for _, hook := range hooks {
		out.Release.Hooks = append(out.Release.Hooks, hook.ID())
	}
	if len(hooks) > 0 && !r.Lifecycle {
		out.Warnings = append(out.Warnings, hookWarning(hooks))
	}
	return nil
}

func splitRendered(rendered map[string]string) []piece {
	files := slices.DeleteFunc(slices.Sorted(maps.Keys(rendered)), func(file string) bool { return strings.HasSuffix(file, notesFile) })
	pieces := make([][]piece, len(files))
	onEveryCore(len(files), func(i int) {
		docs := releaseutil.SplitManifests(rendered[files[i]])
		keys := slices.Collect(maps.Keys(docs))
		sort.Sort(releaseutil.BySplitManifestsOrder(keys))
		for _, key := range keys {
			pieces[i] = append(pieces[i], piece{file: files[i], text: docs[key]})
		}
	})
	return slices.Concat(pieces...)
}

// onEveryCore calls do for each index below n. It starts few goroutines, since most calls end before a new stack would grow.
func onEveryCore(n int, do func(i int)) {
	var group sync.WaitGroup
	var taken atomic.Int64
	for range min(n, runtime.GOMAXPROCS(0)) {
		group.Go(func() {
			for i := taken.Add(1) - 1; i < int64(n); i = taken.Add(1) - 1 {
				do(int(i))
			}
		})
	}
	group.Wait()
}

func (p *piece) parse() {
	text := p.text
	// Trailing blank lines mean something only to a block scalar that keeps them.
	if !strings.Contains(text, "|+") && !strings.Contains(text, ">+") {
		text = strings.TrimRight(text, "\n")
	}
	p.parsed, p.err = manifest.Parse([]byte(text + "\n"))
	if fault, ok := errors.AsType[*yamldoc.Error](p.err); ok {
		p.err = engine.Errorf("%s: line %d of a document that it renders: %s", p.file, fault.Line, fault.Message)
	}
	for i, doc := range p.parsed {
		p.parsed[i].Text = slices.Concat([]byte("# Source: "+strings.ReplaceAll(p.file, "\n", " ")+"\n"), doc.Text)
	}
}

func sortByKind(docs manifest.Stream) manifest.Stream {
	rank := func(doc manifest.Document) int {
		if at := slices.Index(releaseutil.InstallOrder, doc.Kind); at >= 0 {
			return at
		}
		return len(releaseutil.InstallOrder)
	}
	slices.SortStableFunc(docs, func(a, b manifest.Document) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.Kind, b.Kind))
	})
	return docs
}

var hookEvents = []release.HookEvent{
	release.HookPreInstall, release.HookPostInstall, release.HookPreUpgrade, release.HookPostUpgrade,
	release.HookPreDelete, release.HookPostDelete, release.HookPreRollback, release.HookPostRollback,
	release.HookTest, "test-success",
}

func knownEvents(events string) bool {
	return !slices.ContainsFunc(strings.Split(events, ","), func(event string) bool {
		return !slices.Contains(hookEvents, release.HookEvent(strings.ToLower(strings.TrimSpace(event))))
	})
}

func hookWarning(hooks manifest.Stream) string {
	const mostNamed = 3
	var names []string
	for _, hook := range hooks[:min(len(hooks), mostNamed)] {
		names = append(names, fmt.Sprintf("%s (%s)", hook.ID(), hook.Annotations[release.HookAnnotation]))
	}
	if more := len(hooks) - mostNamed; more > 0 {
		names = append(names, fmt.Sprintf("and %d more", more))
	}
	return "Helm hooks are rendered as ordinary objects, and test, delete and rollback hooks are never applied: " + strings.Join(names, ", ") +
		"; to run them as Helm does, " + lifecycleHint
}

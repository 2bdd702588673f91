package fetch

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/packaging/fetch/kinds/bundle"
	"berth.dev/berth/internal/packaging/fetch/kinds/git"
	"berth.dev/berth/internal/packaging/fetch/kinds/helmchart"
	"berth.dev/berth/internal/packaging/fetch/kinds/http"
	"berth.dev/berth/internal/packaging/fetch/kinds/image"
	"berth.dev/berth/internal/packaging/fetch/source"
)

// remoteKinds has a line for each remote kind of source, under the name of its
// field in kappctrl.Fetch. The cache files content under these names too.
var remoteKinds = map[string]opener{
	"git":          openerOf(git.Open),
	"helmChart":    openerOf(helmchart.Open),
	"http":         openerOf(http.Open),
	"image":        openerOf(image.Open),
	"imgpkgBundle": openerOf(bundle.Open),
}

// The files of these two kinds are at hand, so they need no Source.
const (
	inlineKind = "inline"
	localKind  = "local"
)

// An opener checks a fetch's settings. It makes no request.
type opener func(*source.Job, kappctrl.SourceSpec) (source.Source, error)

func openerOf[Spec kappctrl.SourceSpec](open func(*source.Job, Spec) (source.Source, error)) opener {
	return func(job *source.Job, spec kappctrl.SourceSpec) (source.Source, error) { return open(job, spec.(Spec)) }
}

// kindOf returns the name and the value of the one source that a fetch has.
func kindOf(fetch kappctrl.Fetch) (string, kappctrl.SourceSpec, error) {
	set := fetch.Sources()
	names := slices.Sorted(maps.Keys(set))
	switch len(names) {
	case 0:
		return "", nil, fmt.Errorf("needs one of %s, %s", inlineKind, strings.Join(slices.Sorted(maps.Keys(remoteKinds)), ", "))
	case 1:
		return names[0], set[names[0]], nil
	}
	return "", nil, fmt.Errorf("has %s; give each a fetch of its own", strings.Join(names, " and "))
}

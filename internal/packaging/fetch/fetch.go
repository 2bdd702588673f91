package fetch

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/filetree"
	"berth.dev/berth/internal/packaging/fetch/kinds/bundle"
	"berth.dev/berth/internal/packaging/fetch/source"
	"berth.dev/berth/internal/packaging/references"
)

// ImagesLockPath is where a bundle lists the images that it needs.
const ImagesLockPath = bundle.LockPath

// fetchesAtOnce bounds how many of one App's sources are fetched together.
const fetchesAtOnce = 4

// Fetch gets all of spec.fetch. standIns replace fetches by index, and may be nil.
// secrets holds what references.References(spec) names.
func (f *Fetcher) Fetch(ctx context.Context, spec kappctrl.AppSpec, secrets references.Store, standIns map[int]filetree.Tree) (Result, error) {
	if err := checkIndexes(len(spec.Fetch), standIns); err != nil {
		return Result{}, err
	}
	parts := make([]part, len(spec.Fetch))
	failures := make([]error, len(spec.Fetch))
	var group errgroup.Group
	group.SetLimit(fetchesAtOnce)
	for i, fetch := range spec.Fetch {
		if files, replaced := standIns[i]; replaced {
			parts[i], failures[i] = f.standIn(files, fetch, spec.Template)
			continue
		}
		group.Go(func() error {
			parts[i], failures[i] = f.fetchOne(ctx, fetch, spec.Template, secrets)
			return nil
		})
	}
	_ = group.Wait()
	// The first in order is reported, and not the first in time, so that a status does not flicker.
	for i, err := range failures {
		if err != nil {
			return Result{}, fmt.Errorf("fetch %d: %w", i, err)
		}
	}
	return assemble(spec.Fetch, parts)
}

func checkIndexes(fetches int, standIns map[int]filetree.Tree) error {
	if fetches == 0 {
		return errors.New("spec.fetch is empty; name at least one source")
	}
	for _, i := range slices.Sorted(maps.Keys(standIns)) {
		if i < 0 || i >= fetches {
			return fmt.Errorf("there is no fetch %d for local files to stand in for; the last is %d", i, fetches-1)
		}
	}
	return nil
}

// standIn puts a user's local files in a fetch's place.
func (f *Fetcher) standIn(files filetree.Tree, fetch kappctrl.Fetch, steps []kappctrl.Step) (p part, err error) {
	p = part{files: files, from: Fetched{Kind: localKind}}
	location := describe(fetch).Location
	policyApplies := location != "" && len(f.options.SignaturePolicy.For(location)) > 0
	if fetch.Verify != nil || policyApplies {
		p.warnings = []string{"local files stand in for a source that must be signed, so no signature is checked"}
	}
	if fetch.ImgpkgBundle != nil && source.StepsMention(steps, ImagesLockPath) {
		p.files, err = bundle.WithLock(files)
	}
	return p, err
}

func (f *Fetcher) fetchOne(ctx context.Context, fetch kappctrl.Fetch, steps []kappctrl.Step, secrets references.Store) (part, error) {
	kind, _, err := kindOf(fetch)
	if err != nil {
		return part{}, err
	}
	if kind == inlineKind {
		if fetch.Verify != nil {
			return part{}, errors.New("an inline source cannot be signed, so there is no signature to verify; remove verify")
		}
		files, err := secrets.Inline(*fetch.Inline)
		return part{files: files, from: Fetched{Kind: kind}}, err
	}
	j, err := f.newJob(fetch, steps, secrets)
	if err == nil {
		err = j.readDemands(fetch.Verify, secrets)
	}
	if err != nil {
		return part{}, fmt.Errorf("%s: %w", kind, err)
	}
	files, at, err := j.run(ctx)
	if err != nil {
		return part{}, fmt.Errorf("%s %s: %w", kind, j.from, j.Explain(err))
	}
	from := Fetched{Kind: kind, Location: j.from.String(), Name: at.Name, Revision: at.Revision, Signer: j.signer}
	return part{files: files, from: from, warnings: j.Warnings}, nil
}

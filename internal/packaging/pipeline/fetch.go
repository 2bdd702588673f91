package pipeline

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/filetree"
	"berth.dev/berth/internal/packaging/catalog"
	"berth.dev/berth/internal/packaging/deploy/revision"
	"berth.dev/berth/internal/packaging/fetch"
	"berth.dev/berth/internal/packaging/references"
	"berth.dev/berth/internal/packaging/render"
)

// Fetched is a resource's files, with the Secrets and ConfigMaps that it names.
type Fetched struct {
	fetch.Result
	Store references.Store

	spec    kappctrl.AppSpec
	fetcher *fetch.Fetcher
	// slotSources says where in Files each slot's own are. It is empty if no slot has any.
	slotSources map[string]render.SlotSource
	// knownTags gives what the current revision's tags point at now, and knownTagsErr why that is not known.
	knownTags    map[string]string
	knownTagsErr error
}

// References returns those of the keys that exist in namespace.
func (p *Pipeline) References(ctx context.Context, namespace string, keys []references.Key) (references.Store, error) {
	found := references.New(namespace)
	for _, key := range keys {
		data, err := p.Reader.Data(ctx, namespace, key)
		if data != nil {
			found.Entries[key] = data
			continue
		}
		if len(validation.IsDNS1123Subdomain(key.Name)) > 0 {
			return found, fmt.Errorf("%q cannot name a %s: give the name alone, of one in the namespace %s", key.Name, key.Kind, namespace)
		}
		if err != nil {
			return found, err
		}
	}
	return found, nil
}

// Fetch gets spec's files, with what is in namespace alone. standIns replace
// fetches by index, and may be nil. It may wait long for the network.
func (p *Pipeline) Fetch(ctx context.Context, namespace string, spec kappctrl.AppSpec, standIns map[int]filetree.Tree) (*Fetched, error) {
	settings, err := p.Settings(ctx)
	if err != nil {
		return nil, err
	}
	store, err := p.References(ctx, namespace, catalog.References(spec))
	if err != nil {
		return nil, err
	}
	result, err := settings.Fetcher.Fetch(ctx, spec, store, standIns)
	if err != nil {
		return nil, err
	}
	fetched := &Fetched{Result: result, Store: store, spec: spec, fetcher: settings.Fetcher}
	if err := fetched.fetchForSlots(ctx); err != nil {
		return nil, err
	}
	return fetched, nil
}

// ResolveKnownTags looks up the tags that the current revision used, since they
// may point elsewhere by now. A failure matters only if those tags are still wanted.
func (f *Fetched) ResolveKnownTags(ctx context.Context, current *revision.Head) {
	if current != nil && len(current.Basis.Images) > 0 {
		tags := slices.Sorted(maps.Keys(current.Basis.Images))
		f.knownTags, f.knownTagsErr = f.resolveTags(ctx, tags)
	}
}

func (f *Fetched) resolveTags(ctx context.Context, tags []string) (map[string]string, error) {
	return f.fetcher.ResolveImages(ctx, tags, f.spec, f.Store)
}

// CheckSources refuses a source that answers with nothing where it had content.
// A server in trouble does that, and to apply the result would prune what the source held.
func (t *Target) CheckSources(fetched *Fetched) error {
	current := t.current()
	if current == nil || t.Options.AllowEmpty {
		return nil
	}
	before := current.Record.Sources
	for i, source := range fetched.Sources {
		hadContent := i < len(before) && before[i].Kind == source.Kind && !before[i].Empty
		// A source with no address is in the App or on the user's disk, where only a person empties it.
		if source.Empty && hadContent && source.Location != "" && source.Kind != "local" {
			return fmt.Errorf("spec.fetch[%d]: %s answers with nothing, and had content in revision %d; if it is meant to be empty, remove the fetch",
				i, source.Location, current.Record.Number)
		}
	}
	return nil
}

// sources describes the fetches for a revision's record.
func (f *Fetched) sources() []revision.Source {
	var sources []revision.Source
	for _, source := range f.Sources {
		sources = append(sources, revision.Source{Kind: source.Kind, Description: source.String(), Digest: source.Digest, Empty: source.Empty})
	}
	return sources
}

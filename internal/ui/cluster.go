package ui

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"berth.dev/berth/internal/fleet"
	"berth.dev/berth/internal/packaging/deploy/revision"
	"berth.dev/berth/internal/packaging/fetch"
)

// ClusterOptions say which cluster to show.
type ClusterOptions struct {
	Title   string
	Cluster *fleet.Cluster
	// Namespace narrows the page to one. Empty means all.
	Namespace string
	// Render fetches and renders an install on this machine, with a trace.
	Render func(ctx context.Context, found fleet.Resources) (Render, error)
}

// renderLife is how long a render is reused, so that filtering its values does not run the templates again.
const renderLife = 30 * time.Second

// clusterSource answers from a cluster.
type clusterSource struct {
	options ClusterOptions
	watcher *fleet.Watcher

	// rendering lets one render run at a time, and guards the last one.
	rendering sync.Mutex
	last      struct {
		key    fleet.Key
		at     time.Time
		render Render
	}
}

// FromCluster returns a Source that watches a cluster until ctx ends.
func FromCluster(ctx context.Context, options ClusterOptions) Source {
	return &clusterSource{options: options, watcher: options.Cluster.Watch(ctx, options.Namespace)}
}

func (s *clusterSource) Title() string { return s.options.Title }

func (s *clusterSource) Installs() (fleet.Snapshot, <-chan struct{}, error) {
	return s.watcher.Snapshot()
}

func (s *clusterSource) resources(ctx context.Context, key fleet.Key) (fleet.Resources, error) {
	if s.options.Namespace != "" && key.Namespace != s.options.Namespace {
		return fleet.Resources{}, fleet.ErrNotFound
	}
	// client-go would keep trying for ten seconds, and the watch knows already.
	if _, _, err := s.watcher.Snapshot(); errors.Is(err, fleet.ErrLost) {
		return fleet.Resources{}, err
	}
	return s.options.Cluster.Resources(ctx, key)
}

func (s *clusterSource) Install(ctx context.Context, key fleet.Key) (Install, error) {
	found, err := s.resources(ctx, key)
	if err != nil {
		return Install{}, err
	}
	objects, err := s.options.Cluster.Objects(ctx, found)
	// Without a resource, the objects are all that there is to show.
	if err != nil && found.Summary.Kind == fleet.Applied {
		return Install{}, err
	}
	install := Install{Summary: found.Summary.With(objects), App: found.App, Objects: objects, ObjectsErr: err}
	if found.App != nil {
		install.Sources = fetch.Describe(found.App.Spec.Fetch)
		install.Warnings = found.App.Status.Warnings
	}
	if objects.Latest != nil {
		for _, source := range objects.Latest.Sources {
			location := strings.TrimSpace(strings.TrimPrefix(source.Description, source.Kind))
			install.Sources = append(install.Sources, fetch.Fetched{Kind: source.Kind, Location: location})
		}
	}
	if found.Install != nil {
		install.Warnings = found.Install.Status.Warnings
	}
	return install, nil
}

func (s *clusterSource) Render(ctx context.Context, key fleet.Key) (Render, error) {
	s.rendering.Lock()
	defer s.rendering.Unlock()
	if s.last.key == key && time.Since(s.last.at) < renderLife {
		return s.last.render, nil
	}
	found, err := s.resources(ctx, key)
	if err != nil {
		return Render{}, err
	}
	if found.Summary.Kind == fleet.Applied {
		return Render{}, emptyError("No resource in the cluster lists this install's values. " +
			"If it was applied from the command line, run berth ui with the same files.")
	}
	rendered, err := s.options.Render(ctx, found)
	if err != nil {
		return Render{}, err
	}
	s.last.key = key
	s.last.at = time.Now()
	s.last.render = rendered
	return rendered, nil
}

func (s *clusterSource) Revisions(ctx context.Context, key fleet.Key) (*revision.Store, error) {
	found, err := s.resources(ctx, key)
	if err != nil {
		return nil, err
	}
	app, err := s.options.Cluster.Place(ctx, found)
	return app.Revisions, err
}

func (s *clusterSource) Manifests(ctx context.Context, key fleet.Key) (Manifests, error) {
	store, err := s.Revisions(ctx, key)
	if err != nil {
		return Manifests{}, err
	}
	history, err := historyIn(ctx, store)
	if err != nil {
		return Manifests{}, err
	}
	latest, err := store.Load(ctx, history.Latest().Number)
	if err != nil {
		return Manifests{}, err
	}
	return manifestsOf(latest), nil
}

package ui

import (
	"context"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/base/mask"
	"berth.dev/berth/internal/fleet"
	"berth.dev/berth/internal/packaging/deploy/revision"
	"berth.dev/berth/internal/packaging/fetch"
	"berth.dev/berth/internal/packaging/render"
)

// Source is where the page gets what it shows. A method returns fleet.ErrNotFound for an unknown install.
type Source interface {
	// Title says what is being looked at, such as a kubeconfig's context.
	Title() string
	// Installs is as fleet.Watcher's Snapshot.
	Installs() (fleet.Snapshot, <-chan struct{}, error)
	// Install reads one install and its objects.
	Install(ctx context.Context, key fleet.Key) (Install, error)
	// Render runs an install's steps with a trace, which tells where each value came from.
	Render(ctx context.Context, key fleet.Key) (Render, error)
	// Manifests returns an install's objects as they were rendered.
	Manifests(ctx context.Context, key fleet.Key) (Manifests, error)
	// Revisions returns the store of an install's history. It returns an emptyError if there can be none.
	Revisions(ctx context.Context, key fleet.Key) (*revision.Store, error)
}

// Install is one install in full.
type Install struct {
	Summary fleet.Install
	// App is nil when no resource says how the install is made.
	App     *kappctrl.App
	Sources []fetch.Fetched
	Objects fleet.Objects
	// ObjectsErr says why the objects could not be read. The rest is still worth showing.
	ObjectsErr error
	Warnings   []string
}

// Render is an App that has been rendered with a trace. It holds Secrets' values.
type Render struct {
	App *kappctrl.App
	// Package and Version are set for the App of an install.
	Package  string
	Version  string
	Sources  []fetch.Fetched
	Result   render.Result
	Warnings []string
}

// Manifests is rendered objects, with what hides the Secrets that went into them.
type Manifests struct {
	// Origin says which render they are from.
	Origin  string
	Objects manifest.Stream
	Masker  mask.Masker
}

// emptyError says why a view has nothing to show. It is shown as an empty state, and not as a failure.
type emptyError string

func (e emptyError) Error() string { return string(e) }

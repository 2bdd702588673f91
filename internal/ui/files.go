package ui

import (
	"cmp"
	"context"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/fleet"
	"berth.dev/berth/internal/packaging/deploy"
	"berth.dev/berth/internal/packaging/deploy/revision"
)

// rendered is the state of everything that comes from files. With no cluster there is no health.
const rendered = "Rendered"

// filesSource answers from Apps that were rendered before the page started.
type filesSource struct {
	title    string
	installs []fleet.Install
	details  map[fleet.Key]Install
	renders  map[fleet.Key]Render
}

// FromFiles returns a Source that shows these renders, and needs no cluster.
func FromFiles(title string, renders []Render) (Source, error) {
	s := &filesSource{title: title, details: map[fleet.Key]Install{}, renders: map[fleet.Key]Render{}}
	for _, render := range renders {
		install, err := describeRender(render)
		if err != nil {
			return nil, err
		}
		s.installs = append(s.installs, install.Summary)
		s.details[install.Summary.Key] = install
		s.renders[install.Summary.Key] = render
	}
	fleet.Sort(s.installs)
	return s, nil
}

// describeRender puts a render in the shape that a cluster gives.
func describeRender(render Render) (Install, error) {
	summary := fleet.Install{
		Key:     fleet.Key{Namespace: render.App.Namespace, Name: render.App.Name},
		Kind:    fleet.App,
		Package: render.Package,
		Version: render.Version,
		State:   rendered,
	}
	if render.Package != "" {
		summary.Kind = fleet.PackageInstall
	}
	for _, dependency := range render.App.Spec.DependsOn {
		namespace := cmp.Or(dependency.Namespace, summary.Namespace)
		summary.DependsOn = append(summary.DependsOn, fleet.Key{Namespace: namespace, Name: dependency.Name})
	}
	objects, err := render.Result.Objects.Flatten()
	if err != nil {
		return Install{}, err
	}

	result := deploy.Result{Slots: []deploy.SlotStatus{{Name: kappctrl.DefaultSlot, State: rendered}}}
	slotNames := map[string]string{kappctrl.DefaultSlot: kappctrl.DefaultSlot}
	for _, slot := range render.Result.Slots {
		slotNames[slot.Slug] = slot.Name
		summary.Slots = append(summary.Slots, kappctrl.SlotStatus{Name: slot.Name, Slug: slot.Slug, State: rendered, Address: slot.Address})
		if slot.Name != kappctrl.DefaultSlot {
			result.Slots = append(result.Slots, deploy.SlotStatus{Name: slot.Name, State: rendered})
		}
	}
	for _, object := range objects {
		if object.IsObject() {
			result.Objects = append(result.Objects, deploy.Status{ID: object.ID(), Slot: slotNames[object.Slot()], State: rendered})
		}
	}
	return Install{
		Summary:  summary,
		App:      render.App,
		Sources:  render.Sources,
		Objects:  fleet.Objects{Result: result},
		Warnings: render.Warnings,
	}, nil
}

func (s *filesSource) Title() string { return s.title }

// Installs gives no channel, since nothing changes.
func (s *filesSource) Installs() (fleet.Snapshot, <-chan struct{}, error) {
	return fleet.Snapshot{Installs: s.installs}, nil, nil
}

func (s *filesSource) Install(_ context.Context, key fleet.Key) (Install, error) {
	install, ok := s.details[key]
	if !ok {
		return Install{}, fleet.ErrNotFound
	}
	return install, nil
}

func (s *filesSource) Render(_ context.Context, key fleet.Key) (Render, error) {
	render, ok := s.renders[key]
	if !ok {
		return Render{}, fleet.ErrNotFound
	}
	return render, nil
}

func (s *filesSource) Manifests(ctx context.Context, key fleet.Key) (Manifests, error) {
	render, err := s.Render(ctx, key)
	return Manifests{Origin: "the render of your files", Objects: render.Result.Objects, Masker: render.Result.Masker}, err
}

func (s *filesSource) Revisions(ctx context.Context, key fleet.Key) (*revision.Store, error) {
	if _, err := s.Render(ctx, key); err != nil {
		return nil, err
	}
	return nil, emptyError("Files have no history. Run berth ui with no files to see a cluster's.")
}

package pipeline

import (
	"maps"
	"strings"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/packaging/deploy/revision"
)

// helmOf returns what Helm's lifecycle needs of the revision after previous, which may be nil.
func (b *Build) helmOf(previous *revision.Revision) revision.Helm {
	if !b.Inputs.App.UsesHelmLifecycle() {
		return revision.Helm{}
	}
	helm := revision.Helm{Takeovers: b.takeovers, OnlyTurnedOn: b.onlyTurnsLifecycleOn(previous)}
	for _, made := range b.Result.Releases {
		release := revision.Release{
			Slot:      made.Slot,
			Namespace: made.Namespace,
			Name:      made.Name,
			Lifecycle: made.Lifecycle,
			SlotHooks: made.SlotHooks,
			Test:      made.Test,
			CRDs:      made.CRDs,
			Hooks:     made.Hooks,
		}
		if notes := strings.TrimSpace(made.Notes); made.Lifecycle && notes != "" {
			release.Notes = b.maskNotes(notes)
		}
		helm.Releases = append(helm.Releases, release)
	}
	// A slot that failed to render keeps its objects, and so must keep what is known of them.
	for _, slot := range b.Result.Slots {
		if slot.Error != "" && previous != nil {
			helm = helm.WithSlotOf(previous.Helm, slot.Slug)
		}
	}
	return helm
}

// maskNotes hides the App's secrets, since notes often end up in a pipeline's log. The names of objects stay readable.
func (b *Build) maskNotes(notes string) string {
	masker := b.Result.Masker
	masker.Names = append([]string{b.Inputs.App.Namespace}, masker.Names...)
	for _, doc := range b.Result.Objects {
		masker.Names = append(masker.Names, doc.Name)
	}
	return masker.Text(notes)
}

// onlyTurnsLifecycleOn reports whether the App is running from these very inputs, with the lifecycle off.
func (b *Build) onlyTurnsLifecycleOn(previous *revision.Revision) bool {
	wasOn := previous != nil && len(previous.Helm.Releases) > 0
	if wasOn || !b.request.Target.running() {
		return false
	}
	off := *b
	off.Inputs.App = withoutLifecycle(b.Inputs.App)
	off.Inputs.Images = nil
	if previous == nil {
		return off.isAsFirstReleaseLeftIt()
	}
	return off.Inputs.Digest() == previous.Basis.Inputs
}

func withoutLifecycle(app *kappctrl.App) *kappctrl.App {
	off := &kappctrl.App{ObjectMeta: app.ObjectMeta, Spec: *app.Spec.DeepCopy()}
	off.Annotations = maps.Clone(app.Annotations)
	delete(off.Annotations, kappctrl.HelmLifecycleAnnotation)
	for _, step := range off.Spec.Template {
		if helm := step.HelmTemplate; helm != nil {
			helm.Lifecycle = false
			helm.SlotHooks = false
			helm.Test = false
		}
	}
	return off
}

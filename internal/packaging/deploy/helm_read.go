package deploy

import (
	"cmp"
	"context"
	"slices"
	"sync"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/base/mask"
	"berth.dev/berth/internal/packaging/cluster/kube"
	"berth.dev/berth/internal/packaging/deploy/hooks"
	"berth.dev/berth/internal/packaging/deploy/inventory"
	"berth.dev/berth/internal/packaging/deploy/revision"
)

// hookSet is what one revision has for one slot.
type hookSet struct {
	hooks []*hooks.Hook
	// skipped are the hooks that the slot may not run.
	skipped []manifest.ID
	// documents are all of the slot's, whether hooks or not.
	documents manifest.Stream
	// hide masks the revision's secrets.
	hide func(string) string
}

func (s hookSet) hasDeleteHooks() bool {
	return slices.ContainsFunc(s.hooks, func(hook *hooks.Hook) bool { return hook.RunsAt(hooks.PreDelete, hooks.PostDelete) })
}

// readHooks returns the hooks of each slot that has any, by name.
func readHooks(from *revision.Revision) (map[string]hookSet, error) {
	if len(from.Helm.Releases) == 0 {
		return nil, nil
	}
	stream, err := from.Objects.Flatten()
	if err != nil {
		return nil, err
	}
	slotBySlug := map[string]string{}
	for _, slot := range from.Slots {
		slotBySlug[slot.Slug] = slot.Name
	}
	hide := hiderOf(from.Masker, stream)
	sets := map[string]hookSet{}
	for _, doc := range stream {
		slot := cmp.Or(slotBySlug[doc.Slot()], kappctrl.DefaultSlot)
		set := sets[slot]
		set.hide = hide
		set.documents = append(set.documents, doc)
		release := from.Helm.ReleaseOfHook(doc)
		switch {
		case release == nil:
		case slot != kappctrl.DefaultSlot && !release.SlotHooks:
			set.skipped = append(set.skipped, doc.ID())
		default:
			hook, err := readHook(doc, from.Digest)
			if err != nil {
				return nil, err
			}
			hook.TestsEachDeploy = release.Test
			set.hooks = append(set.hooks, hook)
		}
		sets[slot] = set
	}
	return sets, nil
}

func readHook(doc manifest.Document, revisionDigest string) (*hooks.Hook, error) {
	object, err := doc.Unstructured()
	if err != nil {
		return nil, err
	}
	// A name that the server drew could not be stored before the hook is created.
	if object.GetName() == "" && object.GetGenerateName() != "" {
		const longestPrefix, suffixLength = 58, 5
		prefix := object.GetGenerateName()
		suffix := inventory.Digest(revisionDigest, string(doc.Text))
		object.SetName(prefix[:min(len(prefix), longestPrefix)] + suffix[:suffixLength])
	}
	hook := hooks.New(object, doc.Annotations)
	hook.Err = normalize(object)
	return hook, nil
}

// hiderOf masks a revision's secrets, and the data of the Secrets that it renders. It is lazy, since most calls have nothing to hide.
func hiderOf(masker mask.Masker, stream manifest.Stream) func(string) string {
	hide := sync.OnceValue(func() func(string) string {
		masker.Secrets = slices.Clip(masker.Secrets)
		masker.Names = slices.Clip(masker.Names)
		for _, doc := range stream {
			masker.Names = append(masker.Names, doc.Name)
			if doc.Kind != kube.Secret.Kind {
				continue
			}
			if secret, err := doc.Unstructured(); err == nil && foldStringData(secret.Object) == nil {
				masker.Secrets = append(masker.Secrets, secretValues(secret)...)
			}
		}
		return masker.Func()
	})
	return func(message string) string { return hide()(message) }
}

// stepsAt returns the steps of some events, with each hook in the namespace where it goes.
func (r *rollout) stepsAt(ctx context.Context, set hookSet, events ...hooks.Event) ([]hooks.Step, error) {
	steps := hooks.Steps(set.hooks, events...)
	for i := range steps {
		step := &steps[i]
		found, err := r.discoverScope(ctx, &managedObject{Entry: inventory.Entry{Ref: step.Ref}})
		if err != nil {
			return nil, err
		}
		if !found.namespaced {
			step.Namespace = ""
			continue
		}
		step.Namespace, err = r.Options.Namespace(step.Namespace, r.defaultNamespace())
		if err != nil {
			return nil, err
		}
	}
	return steps, nil
}

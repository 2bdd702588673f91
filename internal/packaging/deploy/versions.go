package deploy

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/packaging/cluster/kube"
	"berth.dev/berth/internal/packaging/deploy/inventory"
	"berth.dev/berth/internal/packaging/deploy/rules"
)

// nameVersions gives each versioned object the name NAME-ver-N, with a new N if
// it has changed, and points the objects that name it at that version.
func (r *rollout) nameVersions(ctx context.Context) error {
	names := versionNames{rules.Versions{}, map[string][]*item{}}
	history := r.history()
	plain := slices.DeleteFunc(slices.Clone(r.items), (*item).versioned)
	for _, it := range r.versionedItems() {
		base := it.want.DeepCopy()
		if it.policy.KeepOriginal {
			original := *it
			original.want = base.DeepCopy()
			r.items, plain = append(r.items, &original), append(plain, &original)
		}
		earlier := history[it.ID()]
		err := r.repoint(it, names)
		if err == nil {
			err = r.chooseVersion(ctx, it, earlier)
		}
		if kube.Transient(err) {
			return fmt.Errorf("%s: %w", it.Ref, err)
		} else if err != nil {
			r.refuse(it.Slot, fmt.Errorf("%s: %s", it.Ref, r.explain(err)))
		}
		r.retire(it, earlier)
		names.targets[it.Base] = append(names.targets[it.Base], rules.Version{Object: base, Name: it.Name})
		names.items[it.Name] = append(names.items[it.Name], it)
	}
	for _, it := range plain {
		if err := r.repoint(it, names); err != nil {
			r.refuse(it.Slot, fmt.Errorf("%s: %w", it.Ref, err))
		}
	}
	return nil
}

type versionNames struct {
	targets rules.Versions
	items   map[string][]*item
}

func (it *item) versioned() bool {
	return it.policy.Versioned && (it.Mode == inventory.Applied || it.Mode == inventory.CreateOnly)
}

// versionedItems returns ConfigMaps and Secrets first, since a versioned Job may name them.
func (r *rollout) versionedItems() []*item {
	var first, rest []*item
	for _, it := range r.items {
		if kind := it.GroupKind(); it.versioned() && (kind == kube.ConfigMap || kind == kube.Secret) {
			first = append(first, it)
		} else if it.versioned() {
			rest = append(rest, it)
		}
	}
	return append(first, rest...)
}

// history returns the recorded versions of each object, newest first.
func (r *rollout) history() map[manifest.ID][]*inventory.Entry {
	history := map[manifest.ID][]*inventory.Entry{}
	for i, entry := range r.stored.Entries {
		if id := entry.ID(); entry.Version > 0 {
			id.Name = entry.Base
			history[id] = append(history[id], &r.stored.Entries[i])
		}
	}
	for _, entries := range history {
		slices.SortFunc(entries, func(a, b *inventory.Entry) int { return cmp.Compare(b.Version, a.Version) })
	}
	return history
}

func (r *rollout) repoint(it *item, names versionNames) error {
	used, err := r.config.Repoint(it.want, names.targets)
	if len(used) > 0 {
		it.References = inventory.Digest(used...)
	}
	for _, name := range used {
		it.versions = append(it.versions, names.items[name]...)
	}
	return err
}

func (r *rollout) chooseVersion(ctx context.Context, it *item, earlier []*inventory.Entry) error {
	it.Base = it.Name
	if len(earlier) == 0 {
		it.setVersion(1)
		return nil
	}
	latest := earlier[0]
	it.setVersion(latest.Version)
	if latest.References == it.References && (latest.Text == it.text || r.slots[it.Slot].standing) {
		return nil
	}
	// The text may differ in what the server ignores or a rebase rule undoes, or kapp may have written it.
	live, err := r.Client.Get(ctx, it.Ref)
	if err != nil {
		return err
	}
	if live != nil {
		after, err := r.preview(ctx, it, live)
		if err == nil && !differ(live, after) || err != nil && !apierrors.IsInvalid(err) {
			return err
		}
	}
	it.setVersion(latest.Version + 1)
	return nil
}

func (it *item) setVersion(version int) {
	it.Version, it.Name = version, rules.VersionName(it.Base, version)
	it.want.SetName(it.Name)
}

// retire keeps the newest earlier versions. One that never reached the cluster does not count.
func (r *rollout) retire(current *item, earlier []*inventory.Entry) {
	kept := 1
	for _, entry := range earlier {
		if entry.Version == current.Version || entry.UID == "" {
			continue
		}
		current.previous = cmp.Or(current.previous, entry)
		if kept++; kept <= current.policy.VersionsKept {
			it := recordedItem(entry)
			it.Mode, it.Pending, it.Slot = inventory.Retired, false, current.Slot
			r.items = append(r.items, it)
		}
	}
}

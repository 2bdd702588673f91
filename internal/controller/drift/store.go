package drift

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/cache"

	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/packaging/deploy/inventory"
)

var _ cache.ReflectorStore = (*kind)(nil)

func observationOf(item any) (types.NamespacedName, *inventory.Observation) {
	object := item.(metav1.Object)
	name := types.NamespacedName{Namespace: object.GetNamespace(), Name: object.GetName()}
	return name, inventory.Observe(object)
}

// Add, Update, Delete, Replace and Resync are how the reflector hands over what it sees.
func (k *kind) Add(item any) error { return k.Update(item) }

func (k *kind) Update(item any) error {
	name, seen := observationOf(item)
	k.update(func() {
		before := k.live[name]
		k.live[name] = seen
		k.notify(seen.Owner, name)
		if before != nil && before.Owner != seen.Owner {
			k.notify(before.Owner, name)
		}
	})
	return nil
}

func (k *kind) Delete(item any) error {
	name, _ := observationOf(item)
	k.update(func() {
		before := k.live[name]
		delete(k.live, name)
		if before != nil {
			k.notify(before.Owner, name)
		}
	})
	return nil
}

// Replace follows a gap in the watch, in which anything may have happened.
func (k *kind) Replace(items []any, _ string) error {
	live := make(map[types.NamespacedName]*inventory.Observation, len(items))
	for _, item := range items {
		name, seen := observationOf(item)
		live[name] = seen
	}
	k.update(func() {
		k.live = live
		for user := range k.users {
			k.checkAll(user)
		}
	})
	return nil
}

// join makes an App a user of the watch. If the watch was there first, it may have
// listed an edit to one of the App's objects, for which no event will come.
func (k *kind) join(user *app) {
	if k.users[user] {
		return
	}
	k.users[user] = true
	if k.live != nil {
		k.checkAll(user)
	}
}

// checkAll checks each of an App's objects of this kind.
func (k *kind) checkAll(user *app) {
	for i := range user.inventory.Entries {
		if entry := &user.inventory.Entries[i]; entry.Kind == k.gvk.Kind {
			k.watcher.check(user, entry.ID())
		}
	}
}

func (k *kind) Resync() error { return nil }

// notify has the App that an object's labels name check it.
func (k *kind) notify(owner inventory.Owner, name types.NamespacedName) {
	k.watcher.check(k.watcher.apps[owner], manifest.ID{Group: k.gvk.Group, Kind: k.gvk.Kind, Namespace: name.Namespace, Name: name.Name})
}

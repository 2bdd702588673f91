package inventory

import (
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"berth.dev/berth/internal/packaging/cluster/kube"
)

// ErrStale means that another writer saved the inventory first. Load it again.
var ErrStale = errors.New("another apply of this App changed its inventory meanwhile")

// Name returns the name of the ConfigMap that holds an App's inventory.
func Name(app string) string { return NewOwner("", app).Name + ".berth" }

// Ref returns the address of the owner's inventory.
func (o Owner) Ref() kube.Ref {
	return kube.Ref{APIVersion: "v1", Kind: "ConfigMap", Namespace: o.Namespace, Name: Name(o.Name)}
}

// Load returns the owner's inventory, which is empty if none is stored.
func Load(ctx context.Context, client *kube.Client, owner Owner) (*Inventory, error) {
	inv, err := load(ctx, client, owner)
	if err != nil {
		return nil, fmt.Errorf("reading the inventory, %s: %w", owner.Ref(), err)
	}
	inv.Owner = owner
	return inv, nil
}

func load(ctx context.Context, client *kube.Client, owner Owner) (*Inventory, error) {
	object, err := client.Get(ctx, owner.Ref())
	if object == nil || err != nil {
		return &Inventory{}, err
	}
	var configMap corev1.ConfigMap
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &configMap); err != nil {
		return nil, err
	}
	inv, err := decode(&configMap)
	switch {
	case errors.Is(err, errDamaged) && meantAsInventory(&configMap, owner):
		inv = &Inventory{Tampered: true}
	case err != nil:
		return nil, err
	default:
		inv.Tampered = writtenByOthers(&configMap)
	}
	inv.ResourceVersion = configMap.ResourceVersion
	inv.UID = configMap.UID
	return inv, nil
}

// meantAsInventory tells a damaged inventory from someone's own ConfigMap of the same name, which must not be overwritten.
func meantAsInventory(configMap *corev1.ConfigMap, owner Owner) bool {
	_, plain := configMap.Data[plainKey]
	_, compressed := configMap.BinaryData[compressedKey]
	return plain || compressed || OwnerOf(configMap.Labels) == owner
}

// writtenByOthers reports whether another field manager set the key that holds the record, as an edit or a restore does.
func writtenByOthers(configMap *corev1.ConfigMap) bool {
	plain := fieldpath.MakePathOrDie("data", plainKey)
	compressed := fieldpath.MakePathOrDie("binaryData", compressedKey)
	return slices.ContainsFunc(configMap.ManagedFields, func(entry metav1.ManagedFieldsEntry) bool {
		if entry.Manager == kube.FieldManager || entry.FieldsV1 == nil {
			return false
		}
		var fields fieldpath.Set
		err := fields.FromJSON(entry.FieldsV1.GetRawReader())
		return err == nil && (fields.Has(plain) || fields.Has(compressed))
	})
}

// Owners returns the Apps that have an inventory in a namespace.
func Owners(ctx context.Context, client *kube.Client, namespace string) (owners []Owner, _ error) {
	resource, err := client.AnyVersion(ctx, kube.ConfigMap)
	if err != nil {
		return nil, err
	}
	configMaps, err := client.List(ctx, resource, namespace, OwnerNameLabel)
	for i := range configMaps {
		if owner := OwnerOf(configMaps[i].GetLabels()); owner.Ref() == kube.RefOf(&configMaps[i]) {
			owners = append(owners, owner)
		}
	}
	return owners, err
}

// Save stores the inventory, unless another writer has since it was loaded, and returns it as stored.
func (inv *Inventory) Save(ctx context.Context, client *kube.Client) (*Inventory, error) {
	object, err := inv.write(ctx, client)
	if apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) {
		err = ErrStale
	}
	if err != nil {
		return nil, fmt.Errorf("saving the inventory, %s: %w", inv.Owner.Ref(), err)
	}
	saved := *inv
	saved.ResourceVersion = object.GetResourceVersion()
	saved.UID = object.GetUID()
	saved.Tampered = false
	saved.Rebuilt = false
	return &saved, nil
}

func (inv *Inventory) write(ctx context.Context, client *kube.Client) (*unstructured.Unstructured, error) {
	ref := inv.Owner.Ref()
	configMap := corev1.ConfigMap{
		TypeMeta:   metav1.TypeMeta{APIVersion: ref.APIVersion, Kind: ref.Kind},
		ObjectMeta: metav1.ObjectMeta{Namespace: ref.Namespace, Name: ref.Name, Labels: inv.Owner.Labels(), ResourceVersion: inv.ResourceVersion},
	}
	if err := inv.encode(&configMap); err != nil {
		return nil, err
	}
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&configMap)
	if err != nil {
		return nil, err
	}
	object := &unstructured.Unstructured{Object: fields}
	if inv.Stored() {
		updated, err := client.Update(ctx, object)
		if !apierrors.IsNotFound(err) {
			return updated, err
		}
		// Someone has deleted it since it was loaded.
		object.SetResourceVersion("")
	}
	return client.Create(ctx, object)
}

// Confirm returns ErrStale if another writer has saved the inventory since it was loaded.
func (inv *Inventory) Confirm(ctx context.Context, client *kube.Client) error {
	if !inv.Stored() {
		return nil
	}
	live, err := client.Get(ctx, inv.Owner.Ref())
	if live != nil && live.GetResourceVersion() != inv.ResourceVersion {
		err = ErrStale
	}
	if err != nil {
		return fmt.Errorf("reading the inventory, %s: %w", inv.Owner.Ref(), err)
	}
	return nil
}

// Remove deletes the stored inventory, unless another writer has saved it since it was loaded.
func (inv *Inventory) Remove(ctx context.Context, client *kube.Client) error {
	if !inv.Stored() {
		return nil
	}
	_, err := client.Delete(ctx, inv.Owner.Ref(), metav1.Preconditions{UID: &inv.UID, ResourceVersion: &inv.ResourceVersion})
	if apierrors.IsConflict(err) {
		err = ErrStale
	}
	if err != nil {
		return fmt.Errorf("deleting the inventory, %s: %w", inv.Owner.Ref(), err)
	}
	return nil
}

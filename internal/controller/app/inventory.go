package app

import (
	"context"
	"fmt"
	"sync"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/controller/prepare"
	"berth.dev/berth/internal/packaging/deploy/inventory"
	"berth.dev/berth/internal/packaging/references"
)

// loadInventory reads the inventory unless the one in memory is known to be the stored one.
func (p *pass) loadInventory(ctx context.Context) error {
	p.target.Mask = p.masker(ctx)
	if !p.target.Remote {
		p.target.Watch = p.drift.Observe
	}
	if p.inventoryStands(ctx) {
		return nil
	}
	loaded, err := p.target.Inventory(ctx)
	if err != nil {
		return err
	}
	p.identity = p.currentIdentity()
	p.keep(ctx, loaded)
	return nil
}

func (p *pass) currentIdentity() string {
	identity, _ := prepare.Identity(p.app.Spec.Settings)
	return fmt.Sprint(identity, p.target.Namespace)
}

func (p *pass) inventoryStands(ctx context.Context) bool {
	if p.inventory == nil || !p.inventory.Stored() || p.identity != p.currentIdentity() {
		return false
	}
	if p.target.Remote {
		return !p.due
	}
	stored, err := p.storedVersion(ctx, inventory.Name(p.app.Name))
	if err != nil || stored == "" {
		return false
	}
	// An older version is only the watch catching up with our own write.
	order, err := resourceversion.CompareResourceVersion(stored, p.inventory.ResourceVersion)
	return err == nil && order <= 0
}

func (p *pass) storedVersion(ctx context.Context, configMap string) (string, error) {
	return p.Preparer.Version(ctx, string(references.ConfigMap), types.NamespacedName{Namespace: p.app.Namespace, Name: configMap})
}

// keep remembers an inventory and watches its objects.
func (p *pass) keep(ctx context.Context, inv *inventory.Inventory) {
	p.inventory, p.status.DriftRepair = inv, kappctrl.RepairAtSync
	if p.target.Remote {
		p.drift.Forget(p.key)
	} else if p.drift.Track(ctx, p.key, inv, p.target.Client) {
		p.status.DriftRepair = kappctrl.RepairImmediately
	}
}

// masker hides the App's secrets in what other programs say. Most passes have nothing to hide, so it is lazy.
func (p *pass) masker(ctx context.Context) func(string) string {
	hide := sync.OnceValue(func() func(string) string {
		if kept, found := p.keptRender(); found {
			return kept.Masker.Func()
		}
		secrets, err := p.Preparer.Store(context.WithoutCancel(ctx), p.app.Namespace, prepare.References(p.app, p.app.Spec))
		if err != nil {
			return func(string) string { return "(hidden, since the App's Secrets cannot be read)" }
		}
		return secrets.Masker().Func()
	})
	return func(message string) string { return hide()(message) }
}

package migrate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/suggest"
)

// The reasons that a migration gives for a hold. Their prefix tells them from an operator's own.
const (
	holdPrefix     = "migration: "
	holdUncompared = holdPrefix + "not compared yet; run `berth controller migrate`"
	holdDiffers    = holdPrefix + "berth would change the live objects; `berth controller migrate` shows how"
	holdFailed     = holdPrefix + "the comparison failed; `berth controller migrate` shows why"
)

// pendingApp is an App that berth has not taken over.
type pendingApp struct {
	// app is without its hold, which a template could otherwise read.
	app  *kappctrl.App
	hold string
}

func (m Migration) findPending(ctx context.Context, c cluster, migrated bool) ([]pendingApp, error) {
	all, err := listAs[kappctrl.App](ctx, c, apps, "")
	if err != nil {
		return nil, err
	}
	if err := checkExist(m.Accept, all); err != nil {
		return nil, err
	}
	var pending []pendingApp
	for i := range all {
		app := &all[i]
		hold, isHeld := app.Annotations[kappctrl.HoldAnnotation]
		delete(app.Annotations, kappctrl.HoldAnnotation)
		switch {
		case app.DeletionTimestamp != nil:
		case isHeld && !strings.HasPrefix(hold, holdPrefix):
			m.Warn(fmt.Sprintf("App %s is left alone: it has a hold of its own (%s)", key(app), kappctrl.HoldAnnotation))
		// Every App is held before the migration is marked, so later an App with no hold has been released.
		case isHeld || !migrated && !reconciledByBerth(app):
			pending = append(pending, pendingApp{app, hold})
		}
	}
	return pending, nil
}

// reconciledByBerth goes by a condition that kapp-controller never sets.
func reconciledByBerth(app *kappctrl.App) bool {
	return app.Status.Condition(kappctrl.Ready).Type != ""
}

func checkExist(names []types.NamespacedName, all []kappctrl.App) error {
	var known []string
	for i := range all {
		known = append(known, key(&all[i]).String())
	}
	for _, name := range names {
		if !slices.Contains(known, name.String()) {
			return fmt.Errorf("there is no App %s to accept%s", name, suggest.Hint(name.String(), known))
		}
	}
	return nil
}

// holdAll comes first, so that starting berth after an interruption changes nothing.
func holdAll(c cluster, pending []pendingApp) step {
	free := slices.DeleteFunc(slices.Clone(pending), func(p pendingApp) bool { return p.hold != "" })
	if len(free) == 0 {
		return step{}
	}
	return step{"hold " + counted(len(free), "App") + " until compared", func(ctx context.Context) error {
		return forEach(ctx, free, func(ctx context.Context, p *pendingApp) error {
			return setHold(ctx, c, p.app, new(holdUncompared))
		})
	}}
}

// setHold releases the App when reason is nil.
func setHold(ctx context.Context, c cluster, app *kappctrl.App, reason *string) error {
	return c.patch(ctx, apps, key(app), metadataPatch{Annotations: map[string]*string{kappctrl.HoldAnnotation: reason}})
}

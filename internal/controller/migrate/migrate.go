// Package migrate takes a cluster over from kapp-controller, between stopping
// that and starting berth. It changes no object that an App deployed.
//
// A run reads the cluster and plans the steps that are still to do, so one that
// was interrupted is simply run again. The first step holds every App that kapp
// deployed. The last compares each with berth's render, and releases those that
// berth would leave as they are.
package migrate

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/controller/environment"
)

// Migration is one run against one cluster.
type Migration struct {
	// Config belongs to an administrator.
	Config          *rest.Config
	Environment     *environment.Environment
	GlobalNamespace string

	// DryRun reports everything and writes nothing.
	DryRun bool
	// Accept releases these Apps whatever their comparison shows.
	Accept []types.NamespacedName
	// AcceptAll releases the Apps that differ, but not those that could not be compared.
	AcceptAll bool

	// Announce hears of each step before it starts.
	Announce func(step string)
	// Warn may be called from several goroutines at once.
	Warn func(message string)
}

// Run returns what became of each App that was still to take over, by namespace and name.
func (m Migration) Run(ctx context.Context) ([]Outcome, error) {
	client, err := dynamic.NewForConfig(m.Config)
	if err != nil {
		return nil, err
	}
	c := cluster{client}
	found, err := m.survey(ctx, c)
	if err != nil {
		return nil, err
	}
	for _, step := range m.plan(c, found) {
		if step.do == nil {
			continue
		}
		m.Announce(step.what)
		if m.DryRun {
			continue
		}
		if err := step.do(ctx); err != nil {
			return nil, resumable(err)
		}
	}
	outcomes, err := m.settleAll(ctx, c, found)
	if err != nil {
		return nil, resumable(err)
	}
	return outcomes, nil
}

func resumable(err error) error {
	return fmt.Errorf("%w\n  the migration is unfinished: run it again before you start berth", err)
}

// findings are all that a run learns before it writes.
type findings struct {
	crds         manifest.Stream
	incumbent    incumbent
	repositories repositoryState
	// copies is nil once the Packages have been copied.
	copies *packageCopies
	apps   []pendingApp
}

func (m Migration) survey(ctx context.Context, c cluster) (found findings, err error) {
	if found.crds, err = berthCRDs(m.GlobalNamespace); err != nil {
		return found, err
	}
	if found.incumbent, err = findIncumbent(ctx, c); err != nil {
		return found, err
	}
	if err := m.checkStopped(found.incumbent); err != nil {
		return found, err
	}
	if found.repositories, err = readRepositories(ctx, c); err != nil {
		return found, err
	}
	migrated, err := alreadyMigrated(ctx, c)
	if err != nil {
		return found, err
	}
	if !migrated {
		copies, err := readPackages(ctx, c, found.repositories.byKappLabel())
		if err != nil {
			return found, err
		}
		found.copies = &copies
	}
	found.apps, err = m.findPending(ctx, c, migrated)
	return found, err
}

func (m Migration) checkStopped(i incumbent) error {
	for _, warning := range i.mayReturn() {
		m.Warn(warning)
	}
	err := i.running()
	if err != nil && m.DryRun {
		m.Warn("kapp-controller is still running, which only a dry run allows")
		return nil
	}
	return err
}

func (m Migration) plan(c cluster, found findings) []step {
	var install, copyPackages step
	if found.copies != nil {
		install, copyPackages = installCRDs(c, found.crds, m.GlobalNamespace), found.copies.create(c)
	}
	return []step{
		holdAll(c, found.apps),
		install,
		found.incumbent.removeAPIService(c),
		copyPackages,
		found.repositories.replaceFinalizers(c),
		found.repositories.deleteRecords(c),
	}
}

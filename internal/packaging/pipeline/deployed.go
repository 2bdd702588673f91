package pipeline

import (
	"context"
	"errors"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"berth.dev/berth/internal/packaging/deploy/inventory"
	"berth.dev/berth/internal/packaging/deploy/revision"
)

// Deployed is what a cluster holds of one App. Its size does not depend on the App's history.
type Deployed struct {
	Inventory *inventory.Inventory
	// Head is of the current revision, the one that the objects should match. It is nil if there is none that can be used.
	Head *revision.Head
	// Damage says why the latest revision cannot be used, if it is damaged.
	Damage error
	// refusal says why revisions are not being stored, if they are not.
	refusal string

	// readyCanaries names the canaries that were last seen ready.
	readyCanaries []string
	// latest is the highest number in the history.
	latest int
	// storage says whether the current revision is in the cluster.
	storage storage
	// untidy is true while the history may hold more than it should.
	untidy bool
}

// storage says where a revision is kept.
type storage int

const (
	inCluster storage = iota
	// awaitingNamespace is for a revision whose own objects include the namespace that is to hold it.
	awaitingNamespace
	// inMemory is for an App that may not write Secrets.
	inMemory
)

// Load reads the App's inventory and its latest revision.
func (t *Target) Load(ctx context.Context) error {
	if err := t.LoadInventory(ctx); err != nil {
		return err
	}
	return t.LoadHistory(ctx)
}

// Reload is Load for a caller that has kept what it loaded before. While the
// inventory is the same, nobody has applied another revision.
func (t *Target) Reload(ctx context.Context, kept *Deployed) error {
	if err := t.LoadInventory(ctx); err != nil {
		return err
	}
	if kept != nil && t.Deployed.Inventory.Stored() && t.Deployed.Inventory.ResourceVersion == kept.Inventory.ResourceVersion {
		t.Deployed = kept
		return nil
	}
	if t.loadReported(ctx) {
		return nil
	}
	return t.LoadHistory(ctx)
}

// loadReported loads the revision that the App's status names, and reports whether that is plainly the
// latest of a tidy history. It spares a list, for which the server goes through every Secret of the namespace.
func (t *Target) loadReported(ctx context.Context) bool {
	number := t.Resource.Status.Revision
	inv := t.Deployed.Inventory
	if number == 0 || !inv.Stored() || !inv.Settled {
		return false
	}
	// Any error is left to LoadHistory, which knows what each one means.
	loaded, err := t.Revisions.Load(ctx, number)
	if err != nil || loaded.Record.Outcome.State != revision.Succeeded || loaded.Digest != inv.Digest {
		return false
	}
	if !t.Revisions.Lacks(ctx, number+1) {
		return false
	}
	// A crash may have come between the last deploy and the pruning after it.
	if expired := number - t.Resource.Spec.HistoryLimit(); expired > 0 && !t.Revisions.Lacks(ctx, expired) {
		return false
	}
	t.latest = number
	t.setCurrent(loaded)
	return true
}

// LoadHistory is the rest of Load, after LoadInventory.
func (t *Target) LoadHistory(ctx context.Context) error {
	// An App that has never been reconciled has no history, unless one of its name has left it there.
	if t.New && !t.Deployed.Inventory.Stored() {
		return nil
	}
	listing, err := t.Revisions.List(ctx)
	if apierrors.IsForbidden(err) {
		t.refusal = historyWarning(err)
		return nil
	}
	if err != nil {
		return err
	}
	t.untidy = listing.Leftovers || len(listing.History) > t.Resource.Spec.HistoryLimit()
	latest := listing.History.Latest()
	if latest == nil {
		return nil
	}
	t.latest = latest.Number
	return t.loadCurrent(ctx)
}

// LoadInventory is Load for a caller that needs no revision.
func (t *Target) LoadInventory(ctx context.Context) error {
	t.Deployed = &Deployed{}
	t.revision = nil
	inv, err := t.App.Inventory(ctx)
	if err != nil {
		return err
	}
	t.Deployed.Inventory = inv
	t.readyCanaries = inv.Canaries
	return nil
}

func (t *Target) loadCurrent(ctx context.Context) error {
	loaded, err := t.Revisions.Load(ctx, t.latest)
	if _, damaged := errors.AsType[*revision.DamagedError](err); damaged {
		t.Damage = err
		return nil
	}
	if err != nil {
		return err
	}
	// Something that stores no revision, such as an older berth, may have applied the App since.
	// To repair from the revision would undo that.
	applied := t.Deployed.Inventory.Digest
	overtaken := loaded.Record.Outcome.State != revision.Deploying && applied != "" && applied != loaded.Digest
	if !overtaken {
		t.setCurrent(loaded)
	}
	return nil
}

func (t *Target) setCurrent(current *revision.Revision) {
	t.Head = current.Head()
	t.revision = current
	t.pipeline.Cache.put(t.Resource, current)
}

// current returns the head of the current revision. It is nil if there is none, or no target at all.
func (t *Target) current() *revision.Head {
	if t == nil {
		return nil
	}
	return t.Head
}

// ErrNoRevision means that there is no revision to work from, so the App must be rendered.
var ErrNoRevision = errors.New("the App has no stored revision")

// Revision returns the whole of the current revision. If that turns out to be
// lost, it returns ErrNoRevision, and there is no current revision from then on.
func (t *Target) Revision(ctx context.Context) (*revision.Revision, error) {
	current, err := t.readRevision(ctx)
	if _, damaged := errors.AsType[*revision.DamagedError](err); damaged {
		t.Damage = err
		err = ErrNoRevision
	}
	if errors.Is(err, ErrNoRevision) {
		t.Head = nil
	}
	if err != nil {
		return nil, err
	}
	t.revision = current
	return current, nil
}

// readRevision changes nothing in the target, so a deploy's goroutines may call it to mask a message.
func (t *Target) readRevision(ctx context.Context) (*revision.Revision, error) {
	if t.Deployed == nil || t.Head == nil {
		return nil, ErrNoRevision
	}
	if t.revision != nil {
		return t.revision, nil
	}
	if cached := t.pipeline.Cache.get(t.Resource, t.Head); cached != nil {
		return cached, nil
	}
	if t.storage != inCluster {
		return nil, ErrNoRevision
	}
	loaded, err := t.Revisions.Load(ctx, t.Head.Record.Number)
	if err != nil {
		return nil, err
	}
	t.pipeline.Cache.put(t.Resource, loaded)
	return loaded, nil
}

// Installed reports whether berth or kapp has a record of the App.
func (d *Deployed) Installed() bool {
	return d.Inventory.Stored() || d.Inventory.Kapp != nil || len(d.Inventory.Entries) > 0
}

// running reports whether any of the App's objects has been written.
func (d *Deployed) running() bool {
	written := slices.ContainsFunc(d.Inventory.Entries, func(entry inventory.Entry) bool { return entry.UID != "" })
	return written || d.Inventory.Kapp != nil
}

// HistoryWarnings returns what a user should know about the App's history.
func (d *Deployed) HistoryWarnings() []string {
	var warnings []string
	if d.Damage != nil {
		warnings = append(warnings, d.Damage.Error()+"; it is not used, and generated values are taken from the live Secrets")
	}
	if d.refusal != "" {
		warnings = append(warnings, d.refusal)
	}
	return warnings
}

func historyWarning(refusal error) string {
	return "no revision is stored, so there is no rollback, and a repair may need the source: " + refusal.Error()
}

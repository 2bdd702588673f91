package repository

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/packaging/catalog"
)

// plan is the writes that make a namespace hold what one repository offers.
type plan struct {
	create, update, remove items
	// conflicts are offers that neither win nor lose against what is there.
	conflicts []error
}

// newPlan compares the offers of the repository owner with what is live. An
// item that it drops goes to a neighbour that offers it too, so it is never missing.
func newPlan(owner string, offered, live items, neighbours []items) plan {
	p := plan{create: items{}, update: items{}, remove: items{}}
	for _, key := range offered.sortedKeys() {
		p.offer(key, offered[key], live[key])
	}
	for key, existing := range live {
		if offered[key] == nil && ownerOf(existing) == owner {
			p.release(key, existing, neighbours)
		}
	}
	return p
}

// offer plans for one item of the repository. existing may be nil.
func (p *plan) offer(key itemKey, offer, existing client.Object) {
	if existing == nil {
		p.create[key] = offer.DeepCopyObject().(client.Object)
		return
	}
	replace, err := supersedes(offer, existing)
	if err != nil {
		p.conflicts = append(p.conflicts, fmt.Errorf("%s: %w", key, err))
	} else if replace {
		p.update[key] = replacement(existing, offer)
	}
}

// release plans for an item that the repository holds and no longer offers.
func (p *plan) release(key itemKey, existing client.Object, neighbours []items) {
	heir := slices.IndexFunc(neighbours, func(offers items) bool { return offers[key] != nil })
	switch {
	case heir >= 0:
		p.update[key] = replacement(existing, neighbours[heir][key])
	case isHandMade(existing):
		p.update[key] = handBack(existing)
	default:
		p.remove[key] = existing.DeepCopyObject().(client.Object)
	}
}

func supersedes(offer, existing client.Object) (bool, error) {
	switch ownerOf(existing) {
	case "":
		return true, nil
	case ownerOf(offer):
		return !catalog.Identical(offer, existing), nil
	}
	return catalog.Supersedes(offer, existing)
}

func replacement(existing, offer client.Object) client.Object {
	object := offer.DeepCopyObject().(client.Object)
	object.SetResourceVersion(existing.GetResourceVersion())
	object.SetFinalizers(slices.Clone(existing.GetFinalizers()))
	keepOriginal(existing, object)
	return object
}

func (p plan) writes() int { return len(p.create) + len(p.update) + len(p.remove) }

func (p plan) String() string {
	return fmt.Sprintf("%d created, %d updated, %d removed", len(p.create), len(p.update), len(p.remove))
}

// carryOut removes nothing unless everything that replaces it is there.
func (p plan) carryOut(ctx context.Context, c client.Writer) error {
	err := errors.Join(
		each(p.create, func(item client.Object) error { return c.Create(ctx, item) }),
		each(p.update, func(item client.Object) error { return c.Update(ctx, item) }),
	)
	if err == nil {
		err = each(p.remove, func(item client.Object) error {
			// Another repository may have just taken it over.
			unchanged := client.Preconditions{ResourceVersion: new(item.GetResourceVersion())}
			return client.IgnoreNotFound(c.Delete(ctx, item, unchanged))
		})
	}
	return errors.Join(append([]error{err}, p.conflicts...)...)
}

const parallelWrites = 8

// each tries every item, and returns the first error.
func each(all items, write func(client.Object) error) error {
	var group errgroup.Group
	group.SetLimit(parallelWrites)
	for _, key := range all.sortedKeys() {
		group.Go(func() error {
			if err := write(all[key]); err != nil {
				return fmt.Errorf("%s: %w", key, err)
			}
			return nil
		})
	}
	return group.Wait()
}

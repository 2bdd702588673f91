package revision

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Prune deletes the revisions that a limit no longer keeps, and what crashes
// have left behind.
func (s *Store) Prune(ctx context.Context, limit int) error {
	listing, err := s.List(ctx)
	if err != nil {
		return err
	}
	expired := listing.History.expired(limit)
	names := listing.strays
	for _, number := range expired {
		names = append(names, listing.names[number]...)
	}
	return s.delete(ctx, names)
}

// DeleteAll deletes every revision. An App that may not list Secrets has none.
func (s *Store) DeleteAll(ctx context.Context) error {
	secrets, err := s.list(ctx)
	if apierrors.IsForbidden(err) {
		return nil
	}
	if err != nil {
		return err
	}
	var names []string
	for _, secret := range secrets {
		names = append(names, secret.Name)
	}
	return s.delete(ctx, names)
}

func (s *Store) delete(ctx context.Context, names []string) error {
	// A revision's first Secret sorts before its other parts, so a crash leaves no revision with a part missing.
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		err := s.secrets.Delete(ctx, name, metav1.DeleteOptions{})
		if err != nil && !apierrors.IsNotFound(err) {
			return fmt.Errorf("deleting an old revision: %w", err)
		}
	}
	return nil
}

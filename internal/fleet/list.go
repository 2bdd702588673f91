package fleet

import (
	"context"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Snapshot is the fleet at one moment.
type Snapshot struct {
	// Installs has the failing ones first. It is shared, and must not be changed.
	Installs []Install
	// Warnings name the kinds that the user may not list, whose installs are missing.
	Warnings []string
}

// List reads the installs of a namespace, or of all if it is empty. While all
// are healthy and have a controller, that takes three requests.
func (c *Cluster) List(ctx context.Context, namespace string) (Snapshot, error) {
	x, warnings, err := c.readIndex(ctx, namespace)
	if err != nil {
		return Snapshot{}, err
	}
	x.inspected = c.inspectAll(ctx, x.reported())
	return Snapshot{Installs: x.installs(), Warnings: warnings}, ctx.Err()
}

// Keys returns the names of a namespace's installs in order, and reads none of their objects.
func (c *Cluster) Keys(ctx context.Context, namespace string) ([]Key, error) {
	x, _, err := c.readIndex(ctx, namespace)
	if err != nil {
		return nil, err
	}
	var keys []Key
	for _, install := range x.reported() {
		keys = append(keys, install.Key)
	}
	slices.SortFunc(keys, Key.Compare)
	return keys, nil
}

func (c *Cluster) readIndex(ctx context.Context, namespace string) (x *index, warnings []string, err error) {
	feeds := c.feeds(namespace)
	found := make([][]Install, len(feeds))
	errs := make([]error, len(feeds))
	var group sync.WaitGroup
	for i, feed := range feeds {
		group.Go(func() { found[i], _, errs[i] = feed.list(ctx) })
	}
	group.Wait()
	warnings, err = judge(errs)
	if err != nil {
		return nil, nil, err
	}

	x = newIndex()
	for i, feed := range feeds {
		x.replace(feed.kind(), found[i])
	}
	return x, warnings, nil
}

// judge sorts the errors of the feeds. A refusal is a warning, as long as one feed may be read.
func judge(errs []error) (warnings []string, _ error) {
	for _, err := range errs {
		if apierrors.IsForbidden(err) {
			warnings = append(warnings, err.Error())
		} else if err != nil {
			return nil, err
		}
	}
	if len(warnings) == len(errs) {
		return nil, errs[0]
	}
	return warnings, nil
}

// MayListAll reports whether the user may list Apps or inventories across namespaces.
func (c *Cluster) MayListAll(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	for _, resource := range []schema.GroupVersionResource{apps, installs, configMaps} {
		_, err := c.metadata.Resource(resource).List(ctx, metav1.ListOptions{Limit: 1})
		if !apierrors.IsForbidden(err) && !apierrors.IsNotFound(err) {
			return true
		}
	}
	return false
}

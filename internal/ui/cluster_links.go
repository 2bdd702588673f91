package ui

import (
	"context"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"berth.dev/berth/internal/fleet"
)

// Links lists the live routes, so that it needs no right to read the revision.
func (s *clusterSource) Links(ctx context.Context, install Install) (Links, error) {
	type place struct {
		kind      schema.GroupKind
		namespace string
	}
	places := map[place]bool{}
	result := install.Objects.Result
	for _, object := range result.Objects {
		if kind := (schema.GroupKind{Group: object.ID.Group, Kind: object.ID.Kind}); isRoute(kind) {
			places[place{kind, object.ID.Namespace}] = true
		}
	}
	links := Links{}
	if len(places) == 0 {
		return links, nil
	}

	app, err := s.options.Cluster.Place(ctx, fleet.Resources{Summary: install.Summary, App: install.App})
	if err != nil {
		return nil, err
	}
	hide := fleet.Mask(ctx, app)
	selector := labels.Set(result.Inventory.Owner.Labels()).String()
	for place := range places {
		resource, err := app.Client.AnyVersion(ctx, place.kind)
		if err != nil {
			return nil, err
		}
		routes, err := app.Client.List(ctx, resource, place.namespace, selector)
		if err != nil {
			return nil, err
		}
		for i := range routes {
			links.add(&routes[i], hide)
		}
	}
	return links, nil
}

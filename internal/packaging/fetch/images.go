package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/google/go-containerregistry/pkg/name"
	"golang.org/x/sync/errgroup"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/versions"
	"berth.dev/berth/internal/packaging/fetch/oci"
	"berth.dev/berth/internal/packaging/fetch/web"
	"berth.dev/berth/internal/packaging/references"
)

// ErrOffline is the error of work that no cache can stand in for.
var ErrOffline = errors.New("berth is offline")

// ResolveImages maps each image to NAME@DIGEST, for render.Inputs.Images, and
// each versions.TagQuery to NAME:TAG@DIGEST. It
// logs in with the Secret of the first of the App's fetches that has a login
// for the image's registry. Offline, it returns ErrOffline. If the only faults
// are registries out of reach, it returns the other images with an error for
// which web.Unreachable holds.
func (f *Fetcher) ResolveImages(ctx context.Context, images []string, spec kappctrl.AppSpec, secrets references.Store) (map[string]string, error) {
	if len(images) == 0 {
		return nil, nil
	}
	if f.options.Offline {
		return nil, ErrOffline
	}
	ctx, done := f.beginTransfer(ctx, "image digests")
	defer done()
	r := &resolver{fetcher: f, clients: f.registryClients(spec, secrets)}
	digests := make([]string, len(images))
	failures := make([]error, len(images))
	var group errgroup.Group
	group.SetLimit(8)
	for i, image := range images {
		group.Go(func() error {
			digests[i], failures[i] = r.resolve(ctx, image)
			return nil
		})
	}
	_ = group.Wait()
	resolved := make(map[string]string, len(images))
	for i, image := range images {
		if failures[i] == nil {
			resolved[image] = digests[i]
		} else if !web.Unreachable(failures[i]) {
			return nil, failures[i]
		}
	}
	return resolved, cmp.Or(failures...)
}

// resolver looks up one render's tags.
type resolver struct {
	fetcher *Fetcher
	clients []oci.Client
	// unreachable holds an error by registry, so that not every image waits to find the same.
	unreachable sync.Map
}

func (r *resolver) resolve(ctx context.Context, image string) (string, error) {
	written, selection, selects := versions.ParseTagQuery(image)
	reference, err := oci.ParseReference(written)
	if err != nil {
		return "", err
	}
	if _, pinned := reference.(name.Digest); pinned {
		return reference.Name(), nil
	}
	repository := reference.Context()
	if known, ok := r.unreachable.Load(repository.RegistryStr()); ok {
		return "", known.(error)
	}
	client := r.clientFor(repository)
	resolved := repository.Name()
	if selects {
		var tag string
		tag, err = client.HighestTag(ctx, repository, selection)
		reference = repository.Tag(tag)
		resolved = reference.Name()
	}
	var digest string
	if err == nil {
		digest, err = client.Digest(ctx, reference)
	}
	if err == nil {
		return resolved + "@" + digest, nil
	}
	err = fmt.Errorf("resolving the image %s: %w", image, client.Job.Explain(err))
	if web.Unreachable(err) {
		r.unreachable.Store(repository.RegistryStr(), err)
	}
	return "", err
}

// clientFor returns the first client whose Secret covers the repository.
func (r *resolver) clientFor(repository name.Repository) oci.Client {
	for _, candidate := range r.clients {
		if candidate.HasLogin(repository) {
			return candidate
		}
	}
	return oci.Client{Job: r.fetcher.withoutSecret()}
}

// registryClients returns a client for each of an App's fetches from a registry.
func (f *Fetcher) registryClients(spec kappctrl.AppSpec, secrets references.Store) []oci.Client {
	var clients []oci.Client
	for _, fetch := range spec.Fetch {
		if fetch.Credentials() == nil {
			continue
		}
		j, err := f.newJob(fetch, nil, secrets)
		if err != nil {
			continue
		}
		if inRegistry, isOCI := j.from.(*oci.Source); isOCI {
			clients = append(clients, inRegistry.Client)
		}
	}
	return clients
}

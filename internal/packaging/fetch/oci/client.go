// Package oci talks to registries, for the three kinds of source that live in one.
//
//	source.go      Source: a tag, a selection or a digest, with a kind's way to unpack it
//	reference.go   reading an image's name
//	client.go      sessions and manifests; tags.go lists tags; layers.go reads layers
//	login.go       which credential goes to which repository
//	transport.go   limits, and registries inside the cluster
//	signatures.go  finding cosign's signatures
//	push.go        writing images and signatures
package oci

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
	"github.com/jellydator/ttlcache/v3"

	"berth.dev/berth/internal/packaging/fetch/cache"
	"berth.dev/berth/internal/packaging/fetch/source"
)

// Client reads from registries with one job's credentials.
type Client struct {
	Job *source.Job
	// Home is the registry that the fetch names, and the only one to see a login that names no host.
	Home string
}

func options(ctx context.Context, session source.RegistrySession) []remote.Option {
	return []remote.Option{remote.WithContext(ctx), remote.WithTransport(session.Transport)}
}

// withSession runs read in the repository's session, which is kept while it
// works: a later check then costs one request and not three.
func withSession[T any](ctx context.Context, c Client, repository name.Repository, read func(source.RegistrySession) (T, error)) (T, error) {
	key := cache.NewKey(c.Job.Credentials.Fingerprint(), c.Home, repository.Name())
	var session source.RegistrySession
	if kept := c.Job.Sessions.Get(key); kept != nil {
		session = kept.Value()
	} else {
		var err error
		session, err = c.open(ctx, repository)
		if err != nil {
			var none T
			return none, err
		}
		c.Job.Sessions.Set(key, session, ttlcache.NoTTL)
	}
	c.use(session.Login)
	result, err := read(session)
	if err != nil && source.StatusOf(err) != http.StatusNotFound {
		c.Job.Sessions.Delete(key)
	}
	return result, err
}

func (c Client) open(ctx context.Context, repository name.Repository) (source.RegistrySession, error) {
	login, err := c.login(ctx, repository)
	if err != nil {
		return source.RegistrySession{}, err
	}
	scopes := []string{repository.Scope(transport.PullScope)}
	registry := c.allowingHTTP(repository.Registry)
	authorized, err := transport.NewWithContext(ctx, registry, c.use(login), c.transportTo(registry), scopes)
	return source.RegistrySession{Transport: authorized, Login: login}, err
}

// Digest asks with HEAD, which registries do not count against their pull limits.
func (c Client) Digest(ctx context.Context, reference name.Reference) (string, error) {
	digest, err := withSession(ctx, c, reference.Context(), func(session source.RegistrySession) (string, error) {
		head, err := remote.Head(reference, options(ctx, session)...)
		if err == nil {
			return head.Digest.String(), nil
		}
		_, unreachable := errors.AsType[*url.Error](err)
		if unreachable || IsAbsent(err) {
			return "", err
		}
		// Not every registry answers HEAD, or with a digest.
		full, err := remote.Get(reference, options(ctx, session)...)
		if err != nil {
			return "", err
		}
		return full.Digest.String(), nil
	})
	return digest, orMissing(err, describe(reference))
}

// Manifest returns an image or an index as it is stored.
func (c Client) Manifest(ctx context.Context, reference name.Reference) (*remote.Descriptor, error) {
	manifest, err := withSession(ctx, c, reference.Context(), func(session source.RegistrySession) (*remote.Descriptor, error) {
		return remote.Get(reference, options(ctx, session)...)
	})
	return manifest, orMissing(err, describe(reference))
}

// Image picks linux/amd64 from an index, so that a render does not depend on the machine.
func (c Client) Image(ctx context.Context, reference name.Reference) (v1.Image, error) {
	manifest, err := c.Manifest(ctx, reference)
	if err != nil {
		return nil, err
	}
	return manifest.Image()
}

func describe(reference name.Reference) string {
	if strings.Contains(reference.Identifier(), ":") {
		return "manifest " + reference.Identifier()
	}
	return "tag " + reference.Identifier()
}

// IsAbsent covers registries that hide what they lack behind a refusal.
func IsAbsent(err error) bool {
	status := source.StatusOf(err)
	return status == http.StatusNotFound || status == http.StatusUnauthorized || status == http.StatusForbidden
}

// orMissing rewords the answers for which the library has only a request's dump.
func orMissing(err error, what string) error {
	status := source.StatusOf(err)
	if status == http.StatusNotFound {
		return source.Reword("the registry has no "+what, err)
	}
	if IsAbsent(err) {
		return source.Reword(fmt.Sprintf("the registry answered %d %s", status, http.StatusText(status)), err)
	}
	return err
}

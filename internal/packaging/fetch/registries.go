package fetch

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"

	"berth.dev/berth/internal/packaging/fetch/cache"
	"berth.dev/berth/internal/packaging/fetch/web"
)

// registries reads from registries with one job's credentials.
type registries struct {
	job *job
	// home is the registry that the fetch names, and the only one to see a login that names no host.
	home string
}

// session is an open conversation with one repository. It renews its own token.
type session struct {
	transport http.RoundTripper
	login     authn.AuthConfig
}

func (s session) options(ctx context.Context) []remote.Option {
	return []remote.Option{remote.WithContext(ctx), remote.WithTransport(s.transport)}
}

// withSession runs read in the repository's session, which is kept while it
// works: a later check then costs one request and not three.
func withSession[T any](ctx context.Context, r registries, repository name.Repository, read func(session) (T, error)) (result T, err error) {
	key := cache.NewKey(r.job.credentials.fingerprint(), r.home, repository.Name())
	kept, _ := r.job.registries.Get(key)
	open, ok := kept.(session)
	if !ok {
		if open, err = r.open(ctx, repository); err != nil {
			return result, err
		}
		r.job.registries.Add(key, open)
	}
	r.job.credentials.useForRegistry(open.login)
	result, err = read(open)
	if err != nil && statusOf(err) != http.StatusNotFound {
		r.job.registries.Remove(key)
	}
	return result, err
}

func (r registries) open(ctx context.Context, repository name.Repository) (open session, err error) {
	if open.login, err = r.job.credentials.forRegistry(ctx, repository, r.home); err != nil {
		return open, err
	}
	open.transport, err = transport.NewWithContext(ctx, r.job.allowingHTTP(repository.Registry), authenticator(open.login), r.job.web,
		[]string{repository.Scope(transport.PullScope)})
	return open, err
}

// allowingHTTP lets a registry whose certificate would go unchecked do without one.
func (f *Fetcher) allowingHTTP(registry name.Registry) name.Registry {
	if f.web.SkipsVerification(&url.URL{Scheme: "https", Host: registry.RegistryStr()}) {
		registry, _ = name.NewRegistry(registry.RegistryStr(), name.Insecure)
	}
	return registry
}

func authenticator(login authn.AuthConfig) authn.Authenticator {
	if login == (authn.AuthConfig{}) {
		return authn.Anonymous
	}
	return authn.FromConfig(login)
}

func (c *credentials) useForRegistry(login authn.AuthConfig) {
	c.use(web.Login{Username: login.Username, Password: login.Password}, login.Auth, login.IdentityToken, login.RegistryToken)
}

// digest asks with HEAD, which registries do not count against their pull limits.
func (r registries) digest(ctx context.Context, reference name.Reference) (string, error) {
	digest, err := withSession(ctx, r, reference.Context(), func(s session) (string, error) {
		head, err := remote.Head(reference, s.options(ctx)...)
		if err == nil {
			return head.Digest.String(), nil
		}
		if _, unreachable := errors.AsType[*url.Error](err); unreachable || isAbsent(err) {
			return "", err
		}
		// Not every registry answers HEAD, or with a digest.
		full, err := remote.Get(reference, s.options(ctx)...)
		if err != nil {
			return "", err
		}
		return full.Digest.String(), nil
	})
	return digest, orMissing(err, describe(reference))
}

// image picks linux/amd64 from an index, so that a render does not depend on the machine.
func (r registries) image(ctx context.Context, reference name.Reference) (v1.Image, error) {
	image, err := withSession(ctx, r, reference.Context(), func(s session) (v1.Image, error) {
		return remote.Image(reference, s.options(ctx)...)
	})
	return image, orMissing(err, describe(reference))
}

func describe(reference name.Reference) string {
	if strings.Contains(reference.Identifier(), ":") {
		return "manifest " + reference.Identifier()
	}
	return "tag " + reference.Identifier()
}

// isAbsent covers registries that hide what they lack behind a refusal.
func isAbsent(err error) bool {
	status := statusOf(err)
	return status == http.StatusNotFound || status == http.StatusUnauthorized || status == http.StatusForbidden
}

// orMissing rewords the answers for which the library has only a request's dump.
func orMissing(err error, what string) error {
	switch status := statusOf(err); {
	case status == http.StatusNotFound:
		return shownError{"the registry has no " + what, err}
	case isAbsent(err):
		return shownError{fmt.Sprintf("the registry answered %d %s", status, http.StatusText(status)), err}
	}
	return err
}

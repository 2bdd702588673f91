package oci

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"regexp"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/versions"
	"berth.dev/berth/internal/packaging/fetch/source"
)

// These stop a registry whose pages go round in a circle.
const (
	maxTagPages = 10_000
	maxTags     = 500_000
)

var nextLink = regexp.MustCompile(`<([^>]*)>\s*;\s*rel="?next"?`)

// HighestTag returns the highest of a repository's tags that meets a selection.
func (c Client) HighestTag(ctx context.Context, repository name.Repository, selection kappctrl.SemverSelection) (string, error) {
	tags, err := c.tags(ctx, repository)
	if err != nil {
		return "", err
	}
	return versions.Highest(tags, selection)
}

// tags reads every page of a repository's tags. remote.List cannot: it refuses
// the second page of a registry that has TLS and a private or loopback address.
func (c Client) tags(ctx context.Context, repository name.Repository) ([]string, error) {
	tags, err := withSession(ctx, c, repository, func(session source.RegistrySession) ([]string, error) {
		page := &url.URL{Scheme: "https", Host: repository.RegistryStr(), Path: "/v2/" + repository.RepositoryStr() + "/tags/list", RawQuery: "n=1000"}
		var all []string
		for range maxTagPages {
			tags, next, err := tagPage(ctx, session, page)
			all = append(all, tags...)
			if err != nil || next == nil {
				return all, err
			}
			if len(all) > maxTags {
				return nil, fmt.Errorf("the repository has more than the limit of %d tags", maxTags)
			}
			// Behind a proxy, a registry may link to a host that only the proxy can reach.
			page.Path = next.Path
			page.RawQuery = next.RawQuery
		}
		return nil, fmt.Errorf("the list of tags has more than %d pages", maxTagPages)
	})
	return tags, orMissing(err, "such repository")
}

func tagPage(ctx context.Context, session source.RegistrySession, page *url.URL) (tags []string, next *url.URL, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, page.String(), nil)
	if err != nil {
		return nil, nil, err
	}
	response, err := (&http.Client{Transport: session.Transport}).Do(request)
	if err != nil {
		return nil, nil, err
	}
	defer response.Body.Close()
	if err := transport.CheckError(response, http.StatusOK); err != nil {
		return nil, nil, err
	}
	var list struct{ Tags []string }
	if err := json.NewDecoder(response.Body).Decode(&list); err != nil {
		return nil, nil, fmt.Errorf("reading the list of tags: %w", err)
	}
	if link := nextLink.FindStringSubmatch(response.Header.Get("Link")); link != nil {
		next, err = page.Parse(link[1])
	}
	return list.Tags, next, err
}

package fetch

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
)

var registryKeys = []string{dockerConfigKey, usernameKey, passwordKey, tokenKey, identityTokenKey, oldDockerKey}

// forRegistry returns the login for a repository: the Secret's, else the user's own, else none.
func (c *credentials) forRegistry(ctx context.Context, repository name.Repository, home string) (authn.AuthConfig, error) {
	login, err := c.fromSecret(repository, home)
	if err == nil && login == (authn.AuthConfig{}) {
		if c.name != "" {
			c.noteLack(repository.Name())
		}
		if c.own {
			login, err = fromDockerConfig(ctx, repository)
		}
	}
	c.useForRegistry(login)
	return login, err
}

func (c *credentials) fromSecret(repository name.Repository, home string) (authn.AuthConfig, error) {
	var config struct {
		Auths map[string]authn.AuthConfig `json:"auths"`
	}
	var err error
	switch {
	case len(c.data[dockerConfigKey]) > 0:
		err = json.Unmarshal(c.file(dockerConfigKey), &config)
	case len(c.data[oldDockerKey]) > 0:
		err = json.Unmarshal(c.file(oldDockerKey), &config.Auths)
	default:
		if c.text(hostnameKey) != "" {
			home = c.text(hostnameKey)
		}
		config.Auths = map[string]authn.AuthConfig{home: {
			Username: c.text(usernameKey), Password: c.text(passwordKey),
			RegistryToken: c.text(tokenKey), IdentityToken: c.text(identityTokenKey),
		}}
	}
	if err != nil {
		return authn.AuthConfig{}, fmt.Errorf("the Secret %s holds no valid Docker config; make it with `kubectl create secret docker-registry`", c.name)
	}
	// In reverse order, a longer path comes before a shorter, and a host before a wildcard.
	logins := map[string]authn.AuthConfig{}
	for _, scope := range slices.Sorted(maps.Keys(config.Auths)) {
		logins[normalScope(scope)] = config.Auths[scope]
	}
	for _, scope := range slices.Backward(slices.Sorted(maps.Keys(logins))) {
		if covers(scope, repository) {
			return logins[scope], nil
		}
	}
	return authn.AuthConfig{}, nil
}

// normalScope turns a key of a Docker config into HOST/ or HOST/PATH/.
func normalScope(scope string) string {
	scope = strings.TrimPrefix(strings.TrimPrefix(scope, "https://"), "http://")
	host, prefix, _ := strings.Cut(strings.TrimRight(scope, "/")+"/", "/")
	if prefix == "v1/" || prefix == "v2/" {
		prefix = ""
	}
	if host == "docker.io" || host == "registry-1.docker.io" {
		host = name.DefaultRegistry
	}
	return strings.ToLower(host) + "/" + prefix
}

// covers matches as the kubelet does: a * stands for one label of a host's name, and never for the port.
func covers(scope string, repository name.Repository) bool {
	pattern, prefix, _ := strings.Cut(scope, "/")
	host := strings.ToLower(repository.RegistryStr())
	labels := strings.NewReplacer(".", "/", ":", "/:")
	onlyStars := strings.NewReplacer("?", `\?`, "[", `\[`, `\`, `\\`)
	matches, _ := path.Match(labels.Replace(onlyStars.Replace(pattern)), labels.Replace(host))
	return matches && strings.HasPrefix(repository.RepositoryStr()+"/", prefix)
}

func fromDockerConfig(ctx context.Context, repository name.Repository) (authn.AuthConfig, error) {
	found, err := authn.Resolve(ctx, authn.DefaultKeychain, repository)
	var login *authn.AuthConfig
	if err == nil {
		login, err = authn.Authorization(ctx, found)
	}
	if err != nil {
		return authn.AuthConfig{}, fmt.Errorf("reading your Docker config: %w", err)
	}
	return *login, nil
}

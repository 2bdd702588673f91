package oci

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"

	"berth.dev/berth/internal/packaging/fetch/source"
	"berth.dev/berth/internal/packaging/fetch/web"
)

// The keys of a registry's Secret, beside the user name and password.
const (
	dockerConfigKey  = ".dockerconfigjson"
	oldDockerKey     = ".dockercfg"
	tokenKey         = "token"
	identityTokenKey = "identity-token"
	hostnameKey      = "hostname"
)

var secretKeys = []string{dockerConfigKey, source.UsernameKey, source.PasswordKey, tokenKey, identityTokenKey, oldDockerKey}

// HasLogin says whether the job's Secret covers a repository.
func (c Client) HasLogin(repository name.Repository) bool {
	login, _ := c.loginInSecret(repository)
	return login != authn.AuthConfig{}
}

// login returns the login for a repository: the Secret's, else the user's own, else none.
func (c Client) login(ctx context.Context, repository name.Repository) (authn.AuthConfig, error) {
	credentials := c.Job.Credentials
	login, err := c.loginInSecret(repository)
	if err != nil || login != (authn.AuthConfig{}) {
		return login, err
	}
	if credentials.Name != "" {
		credentials.NoteUncovered(repository.Name())
	}
	if credentials.Own {
		return fromDockerConfig(ctx, repository)
	}
	return login, nil
}

// use keeps a login out of the job's messages, and returns it for the registry library.
func (c Client) use(login authn.AuthConfig) authn.Authenticator {
	if login == (authn.AuthConfig{}) {
		return authn.Anonymous
	}
	basic := web.Login{Username: login.Username, Password: login.Password}
	c.Job.Credentials.Use(basic, login.Auth, login.IdentityToken, login.RegistryToken)
	return authn.FromConfig(login)
}

func (c Client) loginInSecret(repository name.Repository) (authn.AuthConfig, error) {
	written, err := c.loginsByScope()
	if err != nil {
		// The parser's error could quote the Secret.
		return authn.AuthConfig{}, fmt.Errorf("the Secret %s holds no valid Docker config; make it with `kubectl create secret docker-registry`", c.Job.Credentials.Name)
	}
	logins := map[string]authn.AuthConfig{}
	for _, scope := range slices.Sorted(maps.Keys(written)) {
		logins[normalScope(scope)] = written[scope]
	}
	// In reverse order, a longer path comes before a shorter, and a host before a wildcard.
	for _, scope := range slices.Backward(slices.Sorted(maps.Keys(logins))) {
		if covers(scope, repository) {
			return logins[scope], nil
		}
	}
	return authn.AuthConfig{}, nil
}

// loginsByScope reads the Secret in whichever of its three forms it has.
func (c Client) loginsByScope() (map[string]authn.AuthConfig, error) {
	secret := c.Job.Credentials
	var config struct {
		Auths map[string]authn.AuthConfig `json:"auths"`
	}
	if len(secret.Data[dockerConfigKey]) > 0 {
		err := json.Unmarshal(secret.File(dockerConfigKey), &config)
		return config.Auths, err
	}
	if len(secret.Data[oldDockerKey]) > 0 {
		err := json.Unmarshal(secret.File(oldDockerKey), &config.Auths)
		return config.Auths, err
	}
	login := authn.AuthConfig{
		Username:      secret.Text(source.UsernameKey),
		Password:      secret.Text(source.PasswordKey),
		RegistryToken: secret.Text(tokenKey),
		IdentityToken: secret.Text(identityTokenKey),
	}
	return map[string]authn.AuthConfig{cmp.Or(secret.Text(hostnameKey), c.Home): login}, nil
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

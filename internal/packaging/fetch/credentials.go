package fetch

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"berth.dev/berth/internal/base/yamldoc"
	"berth.dev/berth/internal/packaging/fetch/cache"
	"berth.dev/berth/internal/packaging/fetch/web"
	"berth.dev/berth/internal/packaging/references"
)

// The keys of a fetch's Secret.
const (
	usernameKey      = "username"
	passwordKey      = "password"
	tokenKey         = "token"
	identityTokenKey = "identity-token"
	hostnameKey      = "hostname"
	dockerConfigKey  = ".dockerconfigjson"
	oldDockerKey     = ".dockercfg"
	privateKeyKey    = "ssh-privatekey"
	knownHostsKey    = "ssh-knownhosts"
)

// credentials are what one fetch may present.
type credentials struct {
	// name and data are those of the fetch's Secret, if it has one.
	name string
	data references.Data
	// own allows the user's Docker config and ssh keys.
	own bool

	mutex sync.Mutex
	// used holds every secret text that was sent, to be hidden if a server repeats it.
	used []string
	// uncovered is the last repository for which the Secret had no login.
	uncovered string
}

// fingerprint is equal only for fetches that can present the same. The user's
// own credentials are not read for it: that would run a helper program on every
// cache hit, and lose the cache with each new token.
func (c *credentials) fingerprint() string {
	parts := []string{strconv.FormatBool(c.own)}
	for _, key := range c.data.Keys() {
		parts = append(parts, key, string(c.data[key]))
	}
	return cache.NewKey(parts...).String()
}

// file returns a value without the encoding that an editor or PowerShell saved it in.
func (c *credentials) file(key string) []byte { return yamldoc.UTF8(c.data[key]) }

// text drops the line end that `echo` or a YAML block leaves on a value.
func (c *credentials) text(key string) string {
	return strings.TrimRight(string(c.file(key)), "\r\n")
}

// expect refuses a Secret that has none of the keys that this kind of source reads.
func (c *credentials) expect(keys ...string) error {
	if len(c.data) == 0 || slices.ContainsFunc(keys, func(key string) bool { _, ok := c.data[key]; return ok }) {
		return nil
	}
	return fmt.Errorf("the Secret %s has the keys %s, and this source reads only %s",
		c.name, strings.Join(c.data.Keys(), ", "), strings.Join(keys, ", "))
}

// login returns the Secret's login, or else the one in the address.
func (c *credentials) login(inURL web.Login) web.Login {
	login := web.Login{Username: c.text(usernameKey), Password: c.text(passwordKey)}
	if login == (web.Login{}) {
		login = inURL
	}
	c.use(login)
	return login
}

func (c *credentials) use(login web.Login, tokens ...string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.used = append(c.used, tokens...)
	if login != (web.Login{}) {
		c.used = append(c.used, base64.StdEncoding.EncodeToString([]byte(login.Username+":"+login.Password)), login.Password)
	}
}

func (c *credentials) noteLack(repository string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.uncovered = repository
}

func (c *credentials) lacks() string {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.uncovered
}

func (c *credentials) hide(message string) string {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, secret := range c.used {
		if secret != "" {
			message = strings.ReplaceAll(message, secret, "***")
		}
	}
	return message
}

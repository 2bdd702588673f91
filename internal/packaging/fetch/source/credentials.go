package source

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

// The keys of a Secret that every remote kind reads.
const (
	UsernameKey = "username"
	PasswordKey = "password"
)

// Credentials are what one fetch may present.
type Credentials struct {
	// Name and Data are those of the fetch's Secret, if it has one.
	Name string
	Data references.Data
	// Own allows the user's Docker config and ssh keys.
	Own bool

	mutex sync.Mutex
	// used holds every secret text that was sent, to be hidden if a server repeats it.
	used []string
	// uncovered is the last repository for which the Secret had no login.
	uncovered string
}

// Fingerprint is equal only for fetches that can present the same. The user's
// own credentials are not read for it: that would run a helper program on every
// cache hit, and lose the cache with each new token.
func (c *Credentials) Fingerprint() string {
	parts := []string{strconv.FormatBool(c.Own)}
	for _, key := range c.Data.Keys() {
		parts = append(parts, key, string(c.Data[key]))
	}
	return cache.NewKey(parts...).String()
}

// File returns a value without the encoding that an editor or PowerShell saved it in.
func (c *Credentials) File(key string) []byte { return yamldoc.UTF8(c.Data[key]) }

// Text drops the line end that `echo` or a YAML block leaves on a value.
func (c *Credentials) Text(key string) string {
	return strings.TrimRight(string(c.File(key)), "\r\n")
}

// Expect refuses a Secret that has none of the keys that this kind of source reads.
func (c *Credentials) Expect(keys ...string) error {
	has := func(key string) bool {
		_, found := c.Data[key]
		return found
	}
	if len(c.Data) == 0 || slices.ContainsFunc(keys, has) {
		return nil
	}
	return fmt.Errorf("the Secret %s has the keys %s, and this source reads only %s",
		c.Name, strings.Join(c.Data.Keys(), ", "), strings.Join(keys, ", "))
}

// Login returns the Secret's login, or else the one in the address. A Secret
// that has only a password takes the address's user name.
func (c *Credentials) Login(inURL web.Login) web.Login {
	login := web.Login{Username: c.Text(UsernameKey), Password: c.Text(PasswordKey)}
	if login == (web.Login{}) {
		login = inURL
	}
	if login.Username == "" {
		login.Username = inURL.Username
	}
	c.Use(login)
	return login
}

// Use notes what is about to be sent, so that no message shows it.
func (c *Credentials) Use(login web.Login, tokens ...string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.used = append(c.used, tokens...)
	if login != (web.Login{}) {
		asSent := base64.StdEncoding.EncodeToString([]byte(login.Username + ":" + login.Password))
		c.used = append(c.used, asSent, login.Password)
	}
}

// NoteUncovered records that the Secret has no login for a repository, which explains a later refusal.
func (c *Credentials) NoteUncovered(repository string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.uncovered = repository
}

func (c *Credentials) lastUncovered() string {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.uncovered
}

func (c *Credentials) hide(message string) string {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, secret := range c.used {
		if secret != "" {
			message = strings.ReplaceAll(message, secret, "***")
		}
	}
	return message
}

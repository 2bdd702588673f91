package source

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/jellydator/ttlcache/v3"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/packaging/fetch/cache"
	"berth.dev/berth/internal/packaging/fetch/spool"
	"berth.dev/berth/internal/packaging/fetch/web"
)

// Shared is what all of one Fetcher's jobs use. The zero value is enough to
// open a Source and describe it.
type Shared struct {
	Web      *web.Transport
	Patience web.Patience
	Budget   *spool.Budget
	// Scratch returns a folder for short-lived files.
	Scratch func() (string, error)
	// Sessions are filed under the credentials that opened them.
	Sessions *ttlcache.Cache[cache.Key, RegistrySession]
}

// RegistrySession is an open conversation with one repository of a registry. It renews its own token.
type RegistrySession struct {
	Transport http.RoundTripper
	Login     authn.AuthConfig
}

// A Job is the work of one fetch, with that fetch's credentials.
type Job struct {
	Shared
	Credentials *Credentials
	// Steps are those of the App, for a kind that fetches more when a step asks for it.
	Steps    []kappctrl.Step
	Warnings []string
	// Remedy is advice on a failure that the error alone cannot give.
	Remedy string
}

// Warn adds a warning to the fetch's result.
func (j *Job) Warn(format string, args ...any) {
	j.Warnings = append(j.Warnings, fmt.Sprintf(format, args...))
}

// StepsMention says whether any step's settings name a path.
func StepsMention(steps []kappctrl.Step, path string) bool {
	text, _ := json.Marshal(steps)
	return bytes.Contains(text, []byte(path))
}

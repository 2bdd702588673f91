package cluster

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

const auditPolicy = `{
  "apiVersion": "audit.k8s.io/v1", "kind": "Policy",
  "omitStages": ["RequestReceived", "ResponseStarted"],
  "rules": [{"level": "None", "users": ["system:apiserver"]}, {"level": "Metadata"}]
}`

// Request is one request that the API server answered.
type Request struct {
	Verb       string `json:"verb"`
	RequestURI string `json:"requestURI"`
	UserAgent  string `json:"userAgent"`
	User       struct {
		Username string `json:"username"`
	} `json:"user"`
	ObjectRef struct {
		Resource    string `json:"resource"`
		Subresource string `json:"subresource"`
		Namespace   string `json:"namespace"`
		Name        string `json:"name"`
	} `json:"objectRef"`
}

// Writes reports whether the request's verb changes objects. A dry run counts.
func (r Request) Writes() bool {
	return slices.Contains([]string{"create", "update", "patch", "delete", "deletecollection"}, r.Verb)
}

func (c *Cluster) auditLog() string { return filepath.Join(c.dir, "audit.log") }

// Requests returns every request answered so far, oldest first.
func (c *Cluster) Requests(t testing.TB) []Request {
	t.Helper()
	return c.requestsFrom(t, 0)
}

// Record returns a function that gives the requests answered since this call.
func (c *Cluster) Record(t testing.TB) func() []Request {
	t.Helper()
	info, err := os.Stat(c.auditLog())
	if err != nil {
		t.Fatal(err)
	}
	return func() []Request { return c.requestsFrom(t, info.Size()) }
}

func (c *Cluster) requestsFrom(t testing.TB, offset int64) []Request {
	t.Helper()
	log, err := os.ReadFile(c.auditLog())
	if err != nil {
		t.Fatal(err)
	}
	var requests []Request
	for line := range bytes.Lines(log[offset:]) {
		var request Request
		// The server may be in the middle of writing a line.
		if json.Unmarshal(line, &request) == nil {
			requests = append(requests, request)
		}
	}
	return requests
}

// Package gitserver serves real repositories with the real git, over HTTPS and ssh.
package gitserver

import (
	"io"
	"net/http/cgi"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"berth.dev/berth/internal/testbed"
	"berth.dev/berth/internal/testbed/webserver"
)

// Server asks for webserver.Username and webserver.Password over HTTPS.
type Server struct {
	*webserver.Server
	root string
}

var isolated = []string{
	"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1",
	"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com",
	"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com",
}

// Start runs `git http-backend`.
func Start(t testing.TB) Server {
	testbed.SkipIfShort(t, "git")
	git, err := exec.LookPath("git")
	if err != nil {
		t.Fatal(err)
	}
	root := t.TempDir()
	backend := &cgi.Handler{
		Path: git, Args: []string{"http-backend"}, Stderr: io.Discard,
		Env: append([]string{"GIT_PROJECT_ROOT=" + root, "GIT_HTTP_EXPORT_ALL=1"}, isolated...),
	}
	return Server{webserver.Start(t, webserver.Private(backend)), root}
}

// Repository is a work tree whose commits are served.
type Repository struct {
	t testing.TB
	// URL is its address over HTTPS.
	URL string
	Dir string
}

// Create makes an empty repository whose default branch is main.
func (s Server) Create(t testing.TB, name string) Repository {
	r := Repository{t, s.URL + "/" + name, filepath.Join(s.root, name)}
	if err := os.MkdirAll(r.Dir, 0o755); err != nil {
		t.Fatal(err)
	}
	r.Git("init", "--quiet", "--initial-branch=main")
	return r
}

// Git runs git in the repository, and returns its output without the line end.
func (r Repository) Git(args ...string) string {
	r.t.Helper()
	cmd := exec.Command("git", args...)
	cmd.Dir = r.Dir
	cmd.Env = append(os.Environ(), isolated...)
	return strings.TrimSpace(testbed.Run(r.t, cmd))
}

// Commit commits files, with whatever is staged, and returns the hash.
func (r Repository) Commit(files map[string]string) string {
	r.t.Helper()
	for name, text := range files {
		path := filepath.Join(r.Dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			r.t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			r.t.Fatal(err)
		}
		r.Git("add", name)
	}
	r.Git("commit", "--quiet", "--message=change")
	return r.Git("rev-parse", "HEAD")
}

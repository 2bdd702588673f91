// Package giteaserver runs a real Gitea on loopback, with one public repository, team/shop.
package giteaserver

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"code.gitea.io/sdk/gitea"

	"berth.dev/berth/internal/testbed"
)

// The repository, and the password of every user.
const (
	Owner    = "team"
	Name     = "shop"
	password = "a-long-enough-password"
)

// Server is a running Gitea.
type Server struct {
	URL string
	// Token and Client are those of the repository's owner.
	Token string
	*gitea.Client

	t       testing.TB
	commits int
}

// configuration keeps the server from reaching anything but loopback.
const configuration = `
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %d
ROOT_URL = %s/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
LOG_SQL = false
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = bcrypt$4
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
[oauth2]
ENABLED = false
[indexer]
ISSUE_INDEXER_TYPE = db
[webhook]
ALLOWED_HOST_LIST = loopback
[api]
MAX_RESPONSE_ITEMS = 2
[log]
LEVEL = Error
`

// Start starts a server that ends with the test. It gives two items to a page, so that a few pull requests need several.
func Start(t testing.TB) *Server {
	t.Helper()
	program := testbed.Program(t, "gitea")
	dir := t.TempDir()
	port := testbed.Address(t).Port()
	s := &Server{URL: fmt.Sprint("http://127.0.0.1:", port), t: t}
	config := filepath.Join(dir, "app.ini")
	s.Must(os.WriteFile(config, fmt.Appendf(nil, configuration, port, s.URL), 0o600))
	command := func(args ...string) *exec.Cmd {
		cmd := exec.Command(program, append([]string{"--work-path", dir, "--config", config}, args...)...)
		cmd.Env = append(os.Environ(), "HOME="+dir, "PATH="+filepath.Dir(program)+string(os.PathListSeparator)+os.Getenv("PATH"))
		return cmd
	}
	web := command("web")
	s.Must(web.Start())
	t.Cleanup(func() {
		_ = web.Process.Kill()
		_ = web.Wait()
	})
	s.awaitStart()
	created := testbed.Run(t, command("admin", "user", "create", "--admin", "--username", Owner, "--password", password,
		"--email", Owner+"@example.test", "--must-change-password=false", "--access-token"))
	_, rest, _ := strings.Cut(created, "created... ")
	s.Token, _, _ = strings.Cut(rest, "\n")

	var err error
	s.Client, err = gitea.NewClient(s.URL, gitea.SetToken(s.Token))
	s.Must(err)
	_, _, err = s.CreateRepo(gitea.CreateRepoOption{Name: Name, AutoInit: true, Readme: "Default", DefaultBranch: "main"})
	s.Must(err)
	return s
}

func (s *Server) awaitStart() {
	s.t.Helper()
	for deadline := time.Now().Add(3 * time.Minute); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		if response, err := http.Get(s.URL + "/api/healthz"); err == nil {
			_ = response.Body.Close()
			return
		}
	}
	s.t.Fatal("Gitea did not start")
}

// Must ends the test at an error.
func (s *Server) Must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// Stranger makes a user who has a fork of the repository, and no rights to it.
func (s *Server) Stranger(name string) *gitea.Client {
	s.t.Helper()
	_, _, err := s.AdminCreateUser(gitea.CreateUserOption{Username: name, Password: password, Email: name + "@example.test", MustChangePassword: new(false)})
	s.Must(err)
	client, err := gitea.NewClient(s.URL, gitea.SetBasicAuth(name, password))
	s.Must(err)
	_, _, err = client.CreateFork(Owner, Name, gitea.CreateForkOption{})
	s.Must(err)
	return client
}

// Push adds a commit to a branch of a user's copy of the repository, and returns it.
func (s *Server) Push(as *gitea.Client, user, branch string) string {
	s.t.Helper()
	return s.commit(as, user, gitea.FileOptions{BranchName: branch})
}

// Open makes a branch with one commit in a user's copy of the repository, and a pull request for it.
func (s *Server) Open(as *gitea.Client, user, branch, title string) (number int64, sha string) {
	s.t.Helper()
	sha = s.commit(as, user, gitea.FileOptions{BranchName: "main", NewBranchName: branch})
	pull, _, err := as.CreatePullRequest(Owner, Name, gitea.CreatePullRequestOption{Head: user + ":" + branch, Base: "main", Title: title})
	s.Must(err)
	return pull.Index, sha
}

func (s *Server) commit(as *gitea.Client, user string, where gitea.FileOptions) string {
	s.t.Helper()
	s.commits++
	content := base64.StdEncoding.EncodeToString([]byte("change"))
	file, _, err := as.CreateFile(user, Name, fmt.Sprint("file-", s.commits), gitea.CreateFileOptions{FileOptions: where, Content: content})
	s.Must(err)
	return file.Commit.SHA
}

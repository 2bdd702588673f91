package fetch_test

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh/knownhosts"

	"berth.dev/berth/internal/packaging/fetch"
	"berth.dev/berth/internal/testbed"
	"berth.dev/berth/internal/testbed/gitserver"
	"berth.dev/berth/internal/testbed/webserver"
)

// onlyVersion0 makes a server as old as git 2.17.
func onlyVersion0(w http.ResponseWriter, r *http.Request, next http.Handler) {
	r.Header.Del("Git-Protocol")
	next.ServeHTTP(w, r)
}

func TestAPinnedCommitThatIsNoTipComesAlone(t *testing.T) {
	t.Parallel()
	server := gitserver.Start(t)
	ssh := server.StartSSH(t)
	repo := server.Create(t, "app")
	pinned := "ref: '" + repo.Commit(files{"a": "1"}) + "'"
	var history strings.Builder
	for range 10_000 {
		history.WriteString(rand.Text())
	}
	repo.Commit(files{"history": history.String()})
	bytesFor := func(address string) (received int64) {
		c := newClient(t, server.Server)
		c.secret("login", files{"username": webserver.Username, "password": webserver.Password, "ssh-privatekey": string(ssh.PrivateKey)})
		c.options.Progress = func(progress fetch.Progress) {
			if progress.Done {
				received = progress.Bytes
			}
		}
		c.gives(files{"a": "1"}, git, address, pinned)
		c.fails("has the commit", git, address, "ref: "+strings.Repeat("a", 40))
		c.options.CacheDir = t.TempDir()
		c.get(git, address, pinned)
		return received
	}
	const alone = 20_000
	for _, address := range []string{repo.URL, ssh.URL + "/app"} {
		if received := bytesFor(address); received > alone {
			t.Errorf("%s sent %d bytes", address, received)
		}
	}
	server.SetFault(onlyVersion0)
	if received := bytesFor(repo.URL); received < alone {
		t.Errorf("an old server sent only %d bytes, so this test shows nothing", received)
	}
}

func TestARefMeansWhatItDoesToGitInAClone(t *testing.T) {
	t.Parallel()
	server := gitserver.Start(t)
	c := newClient(t, server.Server)
	repo := server.Create(t, "app")
	// Files that differ little make git send deltas.
	commit := func(n int) string { return repo.Commit(files{"a": strings.Repeat("line\n", 500) + fmt.Sprint(n)}) }
	first := commit(1)
	repo.Git("tag", "--annotate", "--message=release", "v1")
	repo.Git("tag", "--annotate", "--message=nested", "nested", "v1")
	repo.Git("tag", "both")
	repo.Git("checkout", "--quiet", "-b", "side")
	repo.Commit(files{"b": "1"})
	repo.Git("checkout", "--quiet", "main")
	second := commit(2)
	repo.Git("branch", "both")
	repo.Git("merge", "--quiet", "--message=merge", "side")
	commit(3)
	clone := gitserver.Start(t).Create(t, "clone")
	clone.Git("remote", "add", "origin", repo.Dir)
	clone.Git("fetch", "--quiet", "--tags", "origin")
	clone.Git("remote", "set-head", "origin", "main")

	for _, ref := range []string{
		"origin", "origin/HEAD", "remotes/origin/side", "both", "origin/both", "tags/v1", "nested", "v1^{}", "v1^{commit}", "v1^0",
		"origin/main~", "origin/main~3", "origin/main^^2", second + "^", second[:9] + "~1",
		strings.ToUpper(first), first[:7], repo.Git("describe", second),
	} {
		want := clone.Git("rev-parse", ref+"^{commit}")
		result := c.get(git, repo.URL, fmt.Sprintf("ref: %q", ref))
		if got := result.Sources[0].Revision; got != want || contents(result.Files)["a"] != clone.Git("show", want+":a") {
			t.Errorf("%s: got %s, want %s and its files", ref, got, want)
		}
	}
	server.Requests()
	c.get(git, repo.URL, "ref: origin/main~3")
	c.costs(server.Server, "GET /app/info/refs")
	c.fails("has no parent number 2", git, repo.URL, "ref: main^2")
	c.fails("use refSelection for a range", git, repo.URL, "ref: ^1.0")
}

func TestARepositoryWithSHA256NamesSaysSo(t *testing.T) {
	t.Parallel()
	server := gitserver.Start(t)
	repo := server.Create(t, "app")
	must(0, os.RemoveAll(filepath.Join(repo.Dir, ".git")))
	repo.Git("init", "--quiet", "--object-format=sha256")
	repo.Commit(files{"a": "1"})
	newClient(t, server.Server).fails("SHA-256", git, repo.URL, "")
}

func TestAUserNameInTheURL(t *testing.T) {
	t.Parallel()
	server := gitserver.Start(t)
	c := newClient(t, server.Server)
	repo := server.Create(t, "app")
	repo.Commit(files{"a": "1"})
	as := func(user string) string { return strings.Replace(repo.URL, "://", "://"+user+"@", 1) }
	c.gives(files{"a": "1"}, git, as("someone"), "")
	c.secret("login", files{"password": webserver.Password})
	c.gives(files{"a": "1"}, git, as(webserver.Username), "")

	// From here on the server takes a token as the user name, or no login at all if it is public.
	accepting := func(wanted string) webserver.Fault {
		return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
			if user, _, _ := r.BasicAuth(); user == wanted {
				r.SetBasicAuth(webserver.Username, webserver.Password)
			}
			next.ServeHTTP(w, r)
		}
	}
	server.SetFault(accepting("token"))
	c.gives(files{"a": "1"}, "git: {url: %q}", as("token"))
	server.SetFault(accepting(""))
	c.gives(files{"a": "1"}, "git: {url: %q}", as("organisation"))
	c.secret("login", files{"username": "former", "password": "revoked"})
	c.gives(files{"a": "1"}, git, repo.URL, "")
	c.fails("401", git, repo.URL, "forceHTTPBasicAuth: true")
}

func TestKnownHostsMeanWhatTheyDoToSSH(t *testing.T) {
	t.Parallel()
	server := gitserver.Start(t)
	ssh := server.StartSSH(t)
	c := newClient(t, server.Server)
	server.Create(t, "app").Commit(files{"a": "1"})
	port := must(url.Parse(ssh.URL)).Port()
	withPort, key, _ := strings.Cut(strings.TrimSpace(string(ssh.KnownHosts)), " ")
	stranger, _ := gitserver.NewKey(t)
	_, otherKey, _ := strings.Cut(knownhosts.Line([]string{"a"}, stranger.PublicKey()), " ")
	dir := t.TempDir()
	must(0, os.WriteFile(filepath.Join(dir, "key"), ssh.PrivateKey, 0o600))
	spell := strings.NewReplacer("WITH_PORT", withPort, "HASHED", knownhosts.HashHostname(withPort), "PORT", port, "KEY", key, "OTHER", otherKey)

	for _, entries := range []string{
		"WITH_PORT KEY", "HASHED KEY", "127.0.0.1 KEY", "127.0.0.* KEY", "* KEY", "[127.0.0.*]:PORT KEY", "a.invalid,WITH_PORT KEY",
		"[127.0.0.1]:1 KEY", "127.0.0.1 OTHER", "WITH_PORT OTHER\n127.0.0.1 KEY", "127.0.0.1 OTHER\nWITH_PORT KEY",
		"WITH_PORT OTHER\nWITH_PORT KEY", "@revoked * KEY\n127.0.0.1 KEY",
	} {
		text := spell.Replace(entries) + "\n"
		must(0, os.WriteFile(filepath.Join(dir, "known_hosts"), []byte(text), 0o600))
		reference := exec.Command(testbed.Program(t, "ssh"), "-F", os.DevNull, "-p", port, "-i", "key", "-o", "BatchMode=yes", "-o", "UpdateHostKeys=no",
			"-o", "IdentityAgent=none", "-o", "StrictHostKeyChecking=yes", "-o", "UserKnownHostsFile=known_hosts", "git@127.0.0.1", "git-upload-pack /app")
		reference.Dir = dir
		reference.Stdin = strings.NewReader("0000")
		sshAccepts := reference.Run() == nil
		c.secret("login", files{"ssh-privatekey": string(ssh.PrivateKey), "ssh-knownhosts": text})
		if _, err := c.fetch(git, ssh.URL+"/app", ""); sshAccepts != (err == nil) {
			t.Errorf("%q: ssh accepts: %v, and berth says: %v", entries, sshAccepts, err)
		}
	}
}

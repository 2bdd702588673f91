package fetch_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh/knownhosts"

	"berth.dev/berth/internal/testbed/gitserver"
	"berth.dev/berth/internal/testbed/webserver"
)

const git = "git: {url: %q, secretRef: {name: login}, %s}"

func TestGitRefs(t *testing.T) {
	server := gitserver.Start(t)
	c := newClient(t, server.Server)
	repo := server.Create(t, "app")
	c.fails("no commits", git, repo.URL, "")
	first := repo.Commit(files{"a": "1"})
	repo.Commit(files{"a": "2"})
	repo.Git("tag", "--annotate", "--message=release", "v1.2.0")
	repo.Commit(files{"a": "3"})
	repo.Git("tag", "2.0.0")
	repo.Git("branch", "release/2")
	repo.Commit(files{"a": "4"})
	for field, want := range map[string]string{
		"": "4", "ref: origin/main": "4", "ref: main": "4", "ref: origin/release/2": "3", "ref: refs/tags/2.0.0": "3",
		"ref: v1.2.0": "2", "ref: '" + first + "'": "1", "ref: '" + first[:8] + "', depth: 0": "1", "ref: '" + first[:9] + "', depth: 2": "1",
		"ref: refs/remotes/origin/main": "4", "ref: '" + repo.Git("rev-parse", "v1.2.0") + "'": "2",
		"refSelection: {semver: {constraints: <2.0.0}}": "2", "refSelection: {semver: {}}": "3",
	} {
		c.gives(files{"a": want}, git, repo.URL, field)
	}
	c.fails(`no branch or tag "origin/mian"; did you mean`, git, repo.URL, "ref: origin/mian")
	c.fails("not within depth 1", git, repo.URL, "ref: '"+first[:10]+"', depth: 1")
	c.fails("has the commit", git, repo.URL, "ref: "+strings.Repeat("a", 40))
	c.fails("401 Unauthorized", "git: {url: %q}", repo.URL)
}

func TestACommitIsFetchedAloneWhereTheServerAllowsIt(t *testing.T) {
	server := gitserver.Start(t)
	repo := server.Create(t, "app")
	repo.Git("config", "uploadpack.allowReachableSHA1InWant", "true")
	first := repo.Commit(files{"a": "1"})
	repo.Commit(files{"a": "2"})
	server.SetFault(onlyVersion0)
	newClient(t, server.Server).gives(files{"a": "1"}, git, repo.URL, "depth: 1, ref: '"+first+"'")
}

func TestABranchCostsOneRequestAndACommitNone(t *testing.T) {
	server := gitserver.Start(t)
	c := newClient(t, server.Server)
	repo := server.Create(t, "app")
	commit := repo.Commit(files{"a": "1"})
	c.get(git, repo.URL, "ref: main")
	c.costs(server.Server, "GET /app/info/refs", "POST /app/git-upload-pack")
	c.get(git, repo.URL, "ref: main")
	c.get(git, repo.URL, "ref: '"+commit+"'")
	c.costs(server.Server, "GET /app/info/refs")
	repo.Commit(files{"a": "2"})
	c.gives(files{"a": "2"}, git, repo.URL, "ref: main")
}

func addSubmodule(parent gitserver.Repository, path, url, commit string) {
	parent.Git("config", "--file=.gitmodules", "submodule."+path+".path", path)
	parent.Git("config", "--file=.gitmodules", "submodule."+path+".url", url)
	parent.Git("update-index", "--add", "--cacheinfo", "160000,"+commit+","+path)
	parent.Git("add", ".gitmodules")
}

func TestSubmodulesAreFetchedAtTheirCommitsAndOnlyWhereNeeded(t *testing.T) {
	server, elsewhere := gitserver.Start(t), gitserver.Start(t)
	c := newClient(t, server.Server)
	app, lib, leaf := server.Create(t, "app"), server.Create(t, "lib"), server.Create(t, "leaf")
	addSubmodule(lib, "src/leaf", leaf.URL, leaf.Commit(files{"leaf": "1"}))
	addSubmodule(app, "deploy/lib", "../lib", lib.Commit(files{"src/lib": "1"}))
	lib.Commit(files{"src/lib": "2"})
	foreign := elsewhere.Create(t, "foreign")
	addSubmodule(app, "foreign", foreign.URL, foreign.Commit(files{"a": "1"}))
	app.Commit(files{"deploy/app": "1"})

	c.gives(files{"lib": "1", "leaf/leaf": "1"}, git, app.URL, "subPath: deploy/lib/src")
	c.costs(elsewhere.Server)
	// The other server would accept the same login, so this shows that it was not sent there.
	c.fails("submodule foreign: "+foreign.URL+": the server answered 401", git, app.URL, "")
}

func TestGitLinksAndLFSPointers(t *testing.T) {
	server := gitserver.Start(t)
	c := newClient(t, server.Server)
	repo := server.Create(t, "app")
	const pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n"
	repo.Commit(files{"lfs/big": pointer, "good/a": "1", "bad/a": "1"})
	must(0, os.Symlink("a", filepath.Join(repo.Dir, "good/b")))
	must(0, os.Symlink("../../outside", filepath.Join(repo.Dir, "bad/b")))
	repo.Git("add", ".")
	repo.Commit(nil)
	c.gives(files{"a": "1", "b": "1"}, git, repo.URL, "subPath: /good")
	c.failsToRead("b", "leaves the source", git, repo.URL, "subPath: bad")
	c.fails(`"god"`, git, repo.URL, "subPath: god")
	c.failsToRead("lfs/big", `"lfs/big" is stored in Git LFS`, git, repo.URL, "")
	c.gives(files{"big": pointer}, git, repo.URL, "subPath: lfs, lfsSkipSmudge: true")
}

func TestAPackThatBreaksOffIsFetchedAgain(t *testing.T) {
	server := gitserver.Start(t)
	repo := server.Create(t, "app")
	repo.Commit(files{"a": "1"})
	server.SetFault(onFirst(1, "/git-upload-pack", webserver.DropMidBody))
	newClient(t, server.Server).gives(files{"a": "1"}, git, repo.URL, "")
}

func TestARepositoryThatMovedIsFollowed(t *testing.T) {
	server := gitserver.Start(t)
	server.Create(t, "new").Commit(files{"a": "1"})
	server.SetFault(onFirst(1, "/old/", func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		http.Redirect(w, r, "/new/info/refs?"+r.URL.RawQuery, http.StatusMovedPermanently)
	}))
	newClient(t, server.Server).gives(files{"a": "1"}, git, server.URL+"/old", "")
}

func TestGitOverSSH(t *testing.T) {
	server := gitserver.Start(t)
	ssh := server.StartSSH(t)
	c := newClient(t, server.Server)
	server.Create(t, "app").Commit(files{"a": "1"})
	stranger, strangerPEM := gitserver.NewKey(t)
	key, hosts := string(ssh.PrivateKey), string(ssh.KnownHosts)

	c.secret("login", files{"ssh-privatekey": key, "ssh-knownhosts": hosts})
	if result := c.gives(files{"a": "1"}, git, ssh.URL+"/app", ""); len(result.Warnings) > 0 {
		t.Errorf("warnings: %q", result.Warnings)
	}
	c.fails("does not appear to be a git repository", git, ssh.URL+"/absent", "")

	untidy := "old.invalid 1024 35 1234\n" + strings.TrimSpace(hosts) + " a comment of several words\n"
	c.secret("login", files{"ssh-privatekey": asPowerShellSaves(key), "ssh-knownhosts": asPowerShellSaves(untidy)})
	c.gives(files{"a": "1"}, git, ssh.URL+"/app", "")

	c.secret("login", files{"ssh-privatekey": key})
	if result := c.get(git, ssh.URL+"/app", ""); len(result.Warnings) != 1 || !strings.Contains(result.Warnings[0], "host key is not checked") {
		t.Errorf("warnings: %q", result.Warnings)
	}
	wrongHost := knownhosts.Line([]string{strings.TrimPrefix(ssh.URL, "ssh://git@")}, stranger.PublicKey())
	for phrase, secret := range map[string]files{
		"is not in ssh-knownhosts":             {"ssh-privatekey": key, "ssh-knownhosts": wrongHost},
		"the credentials in Secret demo/login": {"ssh-privatekey": string(strangerPEM), "ssh-knownhosts": hosts},
		"make it with ssh-keyscan":             {"ssh-privatekey": key, "ssh-knownhosts": "@revoked * damaged\n" + hosts},
		"is not a private key":                 {"ssh-privatekey": webserver.Password, "ssh-knownhosts": hosts},
	} {
		c.secret("login", secret)
		c.fails(phrase, git, ssh.URL+"/app", "")
	}
}

func TestTheUsersOwnSSHKeysNeedOwnCredentials(t *testing.T) {
	server := gitserver.Start(t)
	ssh := server.StartSSH(t)
	c := newClient(t, server.Server)
	server.Create(t, "app").Commit(files{"a": "1"})
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("SSH_AUTH_SOCK", "")
	must(0, os.Mkdir(filepath.Join(home, ".ssh"), 0o700))
	must(0, os.WriteFile(filepath.Join(home, ".ssh/id_ed25519"), ssh.PrivateKey, 0o600))
	c.fails("ssh needs a secretRef", "git: {url: %q}", ssh.URL+"/app")
	c.options.OwnCredentials = true
	c.fails("is not in ~/.ssh/known_hosts; check it", "git: {url: %q}", ssh.URL+"/app")
	must(0, os.WriteFile(filepath.Join(home, ".ssh/known_hosts"), ssh.KnownHosts, 0o600))
	c.gives(files{"a": "1"}, "git: {url: %q}", ssh.URL+"/app")
}

package fetch_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"berth.dev/berth/internal/testbed"
	"berth.dev/berth/internal/testbed/gitserver"
)

const (
	withKeys  = ", verify: {secretRef: {name: keys}}"
	signedGit = git + withKeys
)

// The four failures, as their messages start.
const (
	missing      = "the signature is missing"
	wrong        = "the signature is wrong"
	expired      = "the signature has expired"
	otherContent = "the signature is valid, but for other content"
)

func (c *client) signedBy(signer, format string, args ...any) {
	c.Helper()
	if summary := c.get(format, args...).Summary(); !strings.Contains(summary, " signed by "+signer) {
		c.Errorf("got %q, want the signer %q", summary, signer)
	}
}

// sshKey returns the path of a new private key, and its public half.
func sshKey(t *testing.T, keyType string) (path, public string) {
	path = filepath.Join(t.TempDir(), "key")
	testbed.Run(t, exec.Command(testbed.Program(t, "ssh-keygen"), "-q", "-t", keyType, "-N", "", "-C", "a comment", "-f", path))
	return path, string(must(os.ReadFile(path + ".pub")))
}

func signWithSSH(t *testing.T, repo gitserver.Repository, key string) {
	repo.Git("config", "gpg.format", "ssh")
	repo.Git("config", "gpg.ssh.program", testbed.Program(t, "ssh-keygen"))
	repo.Git("config", "user.signingkey", key)
	repo.Git("config", "commit.gpgsign", "true")
}

// gpgHome is the real gpg with a keyring of its own.
type gpgHome struct {
	t   *testing.T
	dir string
}

func newGPG(t *testing.T) gpgHome {
	gpgconf := testbed.Program(t, "gpgconf")
	// The agent's socket lies here, and t.TempDir's names are too long for a socket.
	dir := must(os.MkdirTemp("", "gpg"))
	t.Cleanup(func() {
		_ = exec.Command(gpgconf, "--homedir", dir, "--kill", "all").Run()
		_ = os.RemoveAll(dir)
	})
	return gpgHome{t, dir}
}

func (g gpgHome) run(args ...string) string {
	options := []string{"--homedir", g.dir, "--batch", "--pinentry-mode", "loopback", "--passphrase", ""}
	return testbed.Run(g.t, exec.Command(testbed.Program(g.t, "gpg"), append(options, args...)...))
}

// signFor makes git sign with a key, and passes more options to gpg.
func (g gpgHome) signFor(repo gitserver.Repository, key, options string) {
	wrapper := filepath.Join(g.dir, "gpg.sh")
	script := "#!/bin/sh\nexec '" + testbed.Program(g.t, "gpg") + "' --homedir '" + g.dir + "' " + options + ` "$@"` + "\n"
	must(0, os.WriteFile(wrapper, []byte(script), 0o700))
	repo.Git("config", "gpg.program", wrapper)
	repo.Git("config", "user.signingkey", key)
	repo.Git("config", "commit.gpgsign", "true")
}

func TestCommitsSignedWithSSH(t *testing.T) {
	t.Parallel()
	server := gitserver.Start(t)
	c := newClient(t, server.Server)
	repo := server.Create(t, "app")
	ours, public := sshKey(t, "ed25519")
	theirs, theirPublic := sshKey(t, "ecdsa")
	c.secret("keys", files{"author.pub": public})

	repo.Commit(files{"a": "unsigned"})
	c.fails(missing, signedGit, repo.URL, "")
	signWithSSH(t, repo, theirs)
	repo.Commit(files{"a": "theirs"})
	c.fails(wrong+": it does not match any key of Secret demo/keys", signedGit, repo.URL, "")
	signWithSSH(t, repo, ours)
	commit := repo.Commit(files{"a": "ours"})
	for _, ref := range []string{"main", commit, commit[:10]} {
		c.signedBy("author.pub (SSH key SHA256:", signedGit, repo.URL, "ref: '"+ref+"'")
	}
	c.fails(wrong, signedGit, repo.URL, "ref: main~1")

	for _, keys := range []string{
		"# the team\n" + theirPublic + "\n" + public,
		asPowerShellSaves(theirPublic + public),
		"me@example.com " + public,
		`me@example.com,you@example.com namespaces="git,file",valid-after="20200101" ` + public,
	} {
		c.secret("keys", files{"team": keys})
		c.signedBy("team (SSH key", signedGit, repo.URL, "")
	}
	for keys, phrase := range map[string]string{
		`me@example.com valid-before="20200101" ` + public: expired,
		`me@example.com namespaces="file" ` + public:       wrong,
		"# " + public:                   "holds no public key",
		string(must(os.ReadFile(ours))): "holds no public key",
	} {
		c.secret("keys", files{"team": keys})
		c.fails(phrase, signedGit, repo.URL, "")
	}

	// The signature of one commit, moved to the tree of another.
	c.secret("keys", files{"author.pub": public})
	text := repo.Git("cat-file", "commit", "HEAD") + "\n"
	text = strings.Replace(text, repo.Git("rev-parse", "HEAD^{tree}"), repo.Git("rev-parse", "HEAD~2^{tree}"), 1)
	forged := filepath.Join(t.TempDir(), "commit")
	must(0, os.WriteFile(forged, []byte(text), 0o600))
	repo.Git("branch", "forged", repo.Git("hash-object", "-w", "-t", "commit", forged))
	c.fails(wrong, signedGit, repo.URL, "ref: forged")
}

func TestATagsSignatureCountsOnlyForThatTag(t *testing.T) {
	t.Parallel()
	server := gitserver.Start(t)
	c := newClient(t, server.Server)
	repo := server.Create(t, "app")
	key, public := sshKey(t, "ed25519")
	c.secret("keys", files{"author.pub": public})
	commit := repo.Commit(files{"a": "1"})
	signWithSSH(t, repo, key)
	repo.Git("tag", "--sign", "--message=release", "v1.0.0")
	repo.Git("tag", "--annotate", "--message=unsigned", "plain")

	c.signedBy("author.pub", signedGit, repo.URL, "ref: v1.0.0")
	c.costs(server.Server, "GET /app/info/refs", "POST /app/git-upload-pack")
	c.signedBy("author.pub", signedGit, repo.URL, "refSelection: {semver: {}}")
	c.signedBy("author.pub", signedGit, repo.URL, "ref: '"+repo.Git("rev-parse", "v1.0.0")+"'")
	for _, ref := range []string{"main", "plain", commit} {
		c.fails(missing, signedGit, repo.URL, "ref: '"+ref+"'")
	}
	repo.Git("update-ref", "refs/tags/v2.0.0", "refs/tags/v1.0.0")
	c.fails(otherContent, signedGit, repo.URL, "ref: v2.0.0")

	repo.Commit(files{"a": "2"})
	repo.Git("tag", "--annotate", "--message=unsigned", "on-a-signed-commit")
	c.signedBy("author.pub", signedGit, repo.URL, "ref: on-a-signed-commit")
}

func TestCommitsAndTagsSignedWithPGP(t *testing.T) {
	t.Parallel()
	server := gitserver.Start(t)
	c := newClient(t, server.Server)
	repo := server.Create(t, "app")
	gpg := newGPG(t)
	const past = "--faked-system-time=20200101T000000!"
	gpg.run(past, "--quick-generate-key", "Author <ours@example.com>", "ed25519", "sign", "never")
	gpg.run(past, "--quick-generate-key", "Former <old@example.com>", "ed25519", "sign", "1y")
	gpg.run("--quick-generate-key", "Other <theirs@example.com>", "ed25519", "sign", "never")
	armored := func(key string) string { return gpg.run("--export", "--armor", key) }

	repo.Commit(files{"a": "unsigned"})
	gpg.signFor(repo, "ours@", "")
	repo.Git("tag", "--sign", "--message=release", "v1.0.0")
	repo.Commit(files{"a": "ours"})
	for _, keys := range []string{
		armored("old@") + armored("ours@"), gpg.run("--export", "old@", "ours@"), asPowerShellSaves(armored("ours@")),
	} {
		c.secret("keys", files{"team": keys})
		c.signedBy("team (PGP key ", signedGit, repo.URL, "")
		c.signedBy("team (PGP key ", signedGit, repo.URL, "ref: v1.0.0")
	}
	c.secret("keys", files{"team": armored("old@") + armored("ours@")})
	for _, test := range []struct{ key, options, phrase string }{
		{"theirs@", "", wrong},
		{"old@", past, expired},
		{"ours@", past + " --default-sig-expire=1d", expired},
	} {
		gpg.signFor(repo, test.key, test.options)
		repo.Commit(files{"a": test.key + test.options})
		c.fails(test.phrase, signedGit, repo.URL, "")
	}
}

func TestACachedSourceIsCheckedAgainstTodaysKeys(t *testing.T) {
	t.Parallel()
	server := gitserver.Start(t)
	c := newClient(t, server.Server)
	repo := server.Create(t, "app")
	key, public := sshKey(t, "ed25519")
	_, otherPublic := sshKey(t, "ed25519")
	signWithSSH(t, repo, key)
	pinned := "ref: '" + repo.Commit(files{"a": "1"}) + "'"

	// Content that came without a check does not pass for checked.
	c.get(git, repo.URL, pinned)
	c.secret("keys", files{"author.pub": public})
	c.options.Offline = true
	c.fails("its signature cannot be checked", signedGit, repo.URL, pinned)
	c.options.Offline = false
	c.signedBy("author.pub", signedGit, repo.URL, pinned)

	server.Requests()
	c.signedBy("author.pub", signedGit, repo.URL, pinned)
	c.costs(server.Server)
	c.secret("keys", files{"author.pub": otherPublic})
	c.fails(wrong, signedGit, repo.URL, pinned)
	c.options.Offline = true
	c.fails(wrong, signedGit, repo.URL, pinned)
}

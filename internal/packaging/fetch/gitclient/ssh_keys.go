package gitclient

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"

	"github.com/skeema/knownhosts"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
)

// sshConfig returns a function that lets go of the ssh agent after the handshake.
func (r *Remote) sshConfig(ctx context.Context, address string) (*ssh.ClientConfig, func(), error) {
	config := &ssh.ClientConfig{User: cmp.Or(r.url.User.Username(), "git")}
	if err := r.checkHostKey(config, address); err != nil {
		return nil, nil, err
	}
	if len(r.credentials.PrivateKey) > 0 {
		key, err := ssh.ParsePrivateKey(r.credentials.PrivateKey)
		if err != nil {
			return nil, nil, errors.New("ssh-privatekey is not a private key in PEM or OpenSSH format without a passphrase")
		}
		config.Auth = []ssh.AuthMethod{ssh.PublicKeys(key)}
		return config, func() {}, nil
	}
	keys, release := ownKeys(ctx)
	config.Auth = []ssh.AuthMethod{ssh.PublicKeys(keys...)}
	return config, release, nil
}

func (r *Remote) checkHostKey(config *ssh.ClientConfig, address string) error {
	hasKey := len(r.credentials.PrivateKey) > 0
	if !hasKey && !r.client.OwnKeys {
		return errors.New("ssh needs a secretRef whose Secret has the keys ssh-privatekey and ssh-knownhosts")
	}
	if hasKey && len(r.credentials.KnownHosts) == 0 {
		// kapp-controller's behaviour, which existing Secrets rely on. The caller warns of it.
		config.HostKeyCallback = ssh.InsecureIgnoreHostKey()
		return nil
	}
	known, where, err := r.knownHosts()
	if err != nil {
		return err
	}
	listedAs := nameInKnownHosts(known, address)
	config.HostKeyAlgorithms = known.HostKeyAlgorithms(listedAs)
	config.HostKeyCallback = func(host string, remote net.Addr, key ssh.PublicKey) error {
		if known.HostKeyCallback()(listedAs, remote, key) != nil {
			return fmt.Errorf("the host key of %s (%s) is not in %s; check it, then add it with ssh-keyscan",
				host, ssh.FingerprintSHA256(key), where)
		}
		return nil
	}
	return nil
}

// knownHosts returns the Secret's host keys, or else the user's, and a name for them.
func (r *Remote) knownHosts() (_ *knownhosts.HostKeyDB, where string, err error) {
	text := r.credentials.KnownHosts
	where = "ssh-knownhosts"
	if len(text) == 0 {
		where = "~/.ssh/known_hosts"
		text, err = os.ReadFile(ownSSHFile("known_hosts"))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, "", err
		}
	}
	dir, err := r.client.Scratch()
	if err != nil {
		dir = os.TempDir()
	}
	known, err := readKnownHosts(text, dir)
	if err != nil {
		return nil, "", fmt.Errorf("%s: %w", where, err)
	}
	return known, where, nil
}

// ownKeys returns the agent's keys, and those in ~/.ssh that have no passphrase.
func ownKeys(ctx context.Context) (keys []ssh.Signer, release func()) {
	release = func() {}
	if socket := os.Getenv("SSH_AUTH_SOCK"); socket != "" {
		if conn, err := new(net.Dialer).DialContext(ctx, "unix", socket); err == nil {
			keys, _ = agent.NewClient(conn).Signers()
			release = func() { _ = conn.Close() }
		}
	}
	for _, name := range []string{"id_ed25519", "id_ecdsa", "id_rsa"} {
		text, _ := os.ReadFile(ownSSHFile(name))
		if key, err := ssh.ParsePrivateKey(text); err == nil {
			keys = append(keys, key)
		}
	}
	return keys, release
}

func ownSSHFile(name string) string {
	home, _ := os.UserHomeDir()
	return filepath.Join(home, ".ssh", name)
}

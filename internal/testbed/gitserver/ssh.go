package gitserver

import (
	"crypto/ed25519"
	"encoding/pem"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	sshserver "github.com/gliderlabs/ssh"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"
)

// SSH is the same repositories over ssh.
type SSH struct {
	// URL is ssh://git@HOST:PORT. Append /NAME.
	URL string
	// PrivateKey is the one key that the server accepts.
	PrivateKey []byte
	KnownHosts []byte
}

// StartSSH runs `git upload-pack` behind an ssh server.
func (s Server) StartSSH(t testing.TB) SSH {
	host, _ := NewKey(t)
	user, userPEM := NewKey(t)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	server := &sshserver.Server{
		HostSigners: []sshserver.Signer{host},
		Handler:     s.uploadPack,
		PublicKeyHandler: func(_ sshserver.Context, key sshserver.PublicKey) bool {
			return sshserver.KeysEqual(key, user.PublicKey())
		},
	}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { _ = server.Close() })
	address := listener.Addr().String()
	return SSH{"ssh://git@" + address, userPEM, []byte(knownhosts.Line([]string{address}, host.PublicKey()) + "\n")}
}

func (s Server) uploadPack(session sshserver.Session) {
	args := session.Command()
	if len(args) != 2 || args[0] != "git-upload-pack" {
		_ = session.Exit(127)
		return
	}
	cmd := exec.Command("git", "upload-pack", filepath.Join(s.root, args[1]))
	// The client's variables carry the version of the protocol.
	cmd.Env = slices.Concat(os.Environ(), isolated, session.Environ())
	cmd.Stdout = session
	cmd.Stderr = session.Stderr()
	in, _ := cmd.StdinPipe()
	go func() {
		_, _ = io.Copy(in, session)
		_ = in.Close()
	}()
	_ = cmd.Run()
	_ = session.Exit(cmd.ProcessState.ExitCode())
}

// NewKey returns a new key, and the same as a file's contents.
func NewKey(t testing.TB) (ssh.Signer, []byte) {
	_, key, _ := ed25519.GenerateKey(nil)
	signer, _ := ssh.NewSignerFromKey(key)
	block, err := ssh.MarshalPrivateKey(key, "")
	if err != nil {
		t.Fatal(err)
	}
	return signer, pem.EncodeToMemory(block)
}

package gitclient

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"golang.org/x/crypto/ssh"
	"golang.org/x/net/proxy"

	"berth.dev/berth/internal/packaging/fetch/web"
)

func (r *Remote) refsOverSSH(ctx context.Context) (*packp.AdvRefs, error) {
	return web.Retry(ctx, r.client.Patience, func() (*packp.AdvRefs, error) {
		refs, _, err := r.converse(ctx, []byte("0000"))
		return refs, err
	})
}

func (r *Remote) uploadOverSSH(ctx context.Context, message []byte) ([]byte, error) {
	return web.Retry(ctx, r.client.Patience, func() ([]byte, error) {
		_, answer, err := r.converse(ctx, message)
		return answer, err
	})
}

// converse runs git-upload-pack once: the server lists its refs, hears one message, and answers.
func (r *Remote) converse(ctx context.Context, message []byte) (*packp.AdvRefs, []byte, error) {
	client, err := r.dial(ctx)
	if err != nil {
		return nil, nil, err
	}
	defer client.Close()
	defer context.AfterFunc(ctx, func() { _ = client.Close() })()
	session, err := client.NewSession()
	if err != nil {
		return nil, nil, fmt.Errorf("%w: %w", io.ErrUnexpectedEOF, err)
	}
	var complaint firstBytes
	session.Stderr = &complaint
	// These fail only once the command has started.
	in, _ := session.StdinPipe()
	out, _ := session.StdoutPipe()
	if err := session.Start("git-upload-pack " + shellQuote(r.pathOnServer())); err != nil {
		return nil, nil, err
	}
	refs, answer, err := r.exchange(in, out, message)
	if err != nil && len(answer) == 0 && refs != nil {
		return nil, nil, err // past the size limit, with the server still sending
	}
	_ = in.Close()
	_, _ = io.CopyN(io.Discard, out, r.client.MaxBytes)
	_ = session.Close()
	switch exit := session.Wait().(type) { //nolint:errorlint // Wait wraps nothing
	case nil:
		return refs, answer, err
	case *ssh.ExitError:
		return nil, nil, fmt.Errorf("the server said: %q", cmp.Or(strings.TrimSpace(string(complaint)), exit.Error()))
	default:
		return nil, nil, cmp.Or(ctx.Err(), fmt.Errorf("the connection dropped: %w", io.ErrUnexpectedEOF))
	}
}

func (r *Remote) exchange(in io.WriteCloser, out io.Reader, message []byte) (*packp.AdvRefs, []byte, error) {
	refs := packp.NewAdvRefs()
	if err := refs.Decode(io.LimitReader(out, r.client.MaxBytes)); err != nil {
		return nil, nil, err
	}
	if _, err := in.Write(message); err != nil {
		return nil, nil, err
	}
	_ = in.Close()
	answer, err := web.ReadAll(out, r.client.MaxBytes)
	return refs, answer, err
}

func (r *Remote) pathOnServer() string {
	if strings.HasPrefix(r.url.Path, "/~") {
		return r.url.Path[1:]
	}
	if strings.HasPrefix(r.url.Path, "-") {
		return "./" + r.url.Path
	}
	return r.url.Path
}

func shellQuote(text string) string {
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

func (r *Remote) dial(ctx context.Context) (*ssh.Client, error) {
	address := net.JoinHostPort(r.url.Hostname(), cmp.Or(r.url.Port(), "22"))
	config, release, err := r.sshConfig(ctx, address)
	if err != nil {
		return nil, err
	}
	defer release()
	dialing, cancel := context.WithTimeout(ctx, r.client.Patience.Stall)
	defer cancel()
	conn, err := proxy.Dial(dialing, "tcp", address)
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	watched := watchedConn{conn, r.client.Patience.Stall, func(n int) { web.Count(ctx, n) }}
	secured, channels, requests, err := ssh.NewClientConn(watched, address, config)
	if err != nil {
		return nil, err
	}
	return ssh.NewClient(secured, channels, requests), nil
}

// watchedConn fails once it has been silent for too long.
type watchedConn struct {
	net.Conn
	stall  time.Duration
	onRead func(bytes int)
}

func (c watchedConn) Read(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(c.stall))
	n, err := c.Conn.Read(p)
	c.onRead(n)
	return n, err
}

// firstBytes keeps the start of what is written to it.
type firstBytes []byte

func (b *firstBytes) Write(p []byte) (int, error) {
	*b = append(*b, p[:min(len(p), 300-len(*b))]...)
	return len(p), nil
}

package gitclient

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"time"

	"golang.org/x/crypto/ssh"
	"golang.org/x/net/proxy"

	"berth.dev/berth/internal/packaging/fetch/spool"
	"berth.dev/berth/internal/packaging/fetch/web"
)

// advertiseOverSSH hears the server's greeting, and asks for nothing.
func (r *Remote) advertiseOverSSH(ctx context.Context, protocol version) (*spool.File, error) {
	return r.converse(ctx, protocol, []byte(flushPacket))
}

// converse runs git-upload-pack, and again after a fault that may pass. It returns all that the server sent.
func (r *Remote) converse(ctx context.Context, protocol version, message []byte) (*spool.File, error) {
	return web.Retry(ctx, r.client.Patience, func() (*spool.File, error) {
		done, err := r.client.Web.WaitForHost(ctx, r.url)
		if err != nil {
			return nil, err
		}
		defer done()
		client, err := r.dial(ctx)
		if err != nil {
			return nil, err
		}
		defer client.Close()
		defer context.AfterFunc(ctx, func() { _ = client.Close() })()
		return r.runUploadPack(ctx, client, protocol, message)
	})
}

func (r *Remote) runUploadPack(ctx context.Context, client *ssh.Client, protocol version, message []byte) (*spool.File, error) {
	session, err := client.NewSession()
	if err != nil {
		return nil, fmt.Errorf("%w: %w", io.ErrUnexpectedEOF, err)
	}
	if protocol != version0 {
		// A server that refuses the variable answers in version 0.
		_ = session.Setenv("GIT_PROTOCOL", string(protocol))
	}
	var complaint firstBytes
	session.Stderr = &complaint
	session.Stdin = bytes.NewReader(message)
	// This fails only once the command has started.
	out, _ := session.StdoutPipe()
	if err := session.Start("git-upload-pack " + shellQuote(r.pathOnServer())); err != nil {
		return nil, err
	}
	answer, err := web.Spool(ctx, out, r.client.Web.Limit(ctx))
	if err != nil {
		return nil, err
	}
	err = session.Wait()
	// The end of the file is that of the input, at a server that had read all that it needed.
	if err == nil || errors.Is(err, io.EOF) {
		return answer, nil
	}
	_ = answer.Close()
	if exit, exited := errors.AsType[*ssh.ExitError](err); exited {
		return nil, &refusal{cmp.Or(strings.TrimSpace(string(complaint)), exit.Error())}
	}
	return nil, cmp.Or(ctx.Err(), fmt.Errorf("the connection dropped: %w", io.ErrUnexpectedEOF))
}

// pathOnServer keeps a path from being taken for an option, and lets ~ stand for a home folder.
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
	// ssh looks a host up in known_hosts in lower case.
	address := net.JoinHostPort(strings.ToLower(r.url.Hostname()), cmp.Or(r.url.Port(), "22"))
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
	watched := watchedConn{Conn: conn, stall: r.client.Patience.Stall, onRead: func(n int) { web.Count(ctx, n) }}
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
	const kept = 300
	*b = append(*b, p[:min(len(p), kept-len(*b))]...)
	return len(p), nil
}

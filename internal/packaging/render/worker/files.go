package worker

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"path/filepath"
	"time"

	"berth.dev/berth/internal/base/filetree"
)

// A large source stays on the caller's disk, which a worker cannot see. So for
// the length of one job the caller serves that job's files on a socket, and the
// worker asks for each one that a step reads. The caller only streams them.

// serveFiles returns the path of a new socket in dir.
func serveFiles(files filetree.Tree, dir string) (socket string, stop func(), err error) {
	// The name is short because a socket's whole path may have only about 100 bytes.
	socket = filepath.Join(dir, "files-"+rand.Text()[:12])
	listener, err := listenUnix(socket)
	if err != nil {
		return "", nil, fmt.Errorf("offering the source's files: %w", err)
	}
	send := func(w http.ResponseWriter, r *http.Request) {
		content := files.Content(r.URL.Query().Get("name"))
		if content == nil {
			http.NotFound(w, r)
			return
		}
		// A fault here leaves the answer short, and the worker checks its size and checksum.
		if stream, err := content.Open(); err == nil {
			_, _ = io.Copy(w, stream)
			_ = stream.Close()
		}
	}
	server := &http.Server{Handler: http.HandlerFunc(send), ReadHeaderTimeout: time.Minute}
	go func() { _ = server.Serve(listener) }()
	return socket, func() {
		_ = server.Close()
		_ = listener.Close()
	}, nil
}

// reachFiles is the worker's end of serveFiles.
func reachFiles(files filetree.Tree, socket string) (_ filetree.Tree, hangUp func()) {
	client := &http.Client{Transport: &http.Transport{
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "unix", socket)
		},
	}}
	open := func(name string) (io.ReadCloser, error) {
		response, err := client.Get("http://files/?name=" + url.QueryEscape(name))
		if err != nil {
			return nil, err
		}
		return response.Body, nil
	}
	return files.WithOpener(open), client.CloseIdleConnections
}

package worker

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"os"
	"time"
)

// The socket speaks HTTP, which ends a job when its caller goes away.
const (
	renderPath = "/v1/render"
	statsPath  = "/v1/stats"
)

// relayed is the answer at renderPath.
type relayed struct {
	Outcome []byte
	Failure *Failure
}

// Listen serves the pool on a Unix socket, which only this user may open, until ctx ends.
func (p *Pool) Listen(ctx context.Context, path string) error {
	listener, err := listenUnix(path)
	if err != nil {
		return err
	}
	mux := http.NewServeMux()
	mux.HandleFunc("POST "+renderPath, p.serveRender)
	mux.HandleFunc("GET "+statsPath, p.serveStats)
	server := &http.Server{Handler: mux, ReadHeaderTimeout: time.Minute}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func listenUnix(path string) (net.Listener, error) {
	if err := removeStaleSocket(path); err != nil {
		return nil, err
	}
	listener, err := net.Listen("unix", path)
	if err != nil {
		return nil, err
	}
	if err := os.Chmod(path, 0o600); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	return listener, nil
}

// removeStaleSocket clears what a killed container left in its volume, and nothing else.
func removeStaleSocket(path string) error {
	info, err := os.Lstat(path)
	if err != nil {
		return nil // Listening reports whatever is wrong with the path.
	}
	if info.Mode().Type() != fs.ModeSocket {
		return fmt.Errorf("%s exists and is not a socket: choose another path", path)
	}
	if conn, err := net.Dial("unix", path); err == nil {
		_ = conn.Close()
		return fmt.Errorf("another process is listening on %s: stop it, or choose another path", path)
	}
	return os.Remove(path)
}

func (p *Pool) serveRender(w http.ResponseWriter, r *http.Request) {
	job, err := io.ReadAll(r.Body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	var answer relayed
	answer.Outcome, err = p.send(r.Context(), job)
	if err != nil && !errors.As(err, &answer.Failure) {
		answer.Failure = unavailable(err)
	}
	_ = gob.NewEncoder(w).Encode(answer)
}

func (p *Pool) serveStats(w http.ResponseWriter, r *http.Request) {
	stats, _ := p.Stats(r.Context())
	_ = gob.NewEncoder(w).Encode(stats)
}

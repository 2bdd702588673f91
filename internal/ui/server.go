package ui

import (
	"context"
	"crypto/rand"
	"errors"
	"html/template"
	"net"
	"net/http"
	"time"

	"golang.org/x/sync/singleflight"
)

// Server serves the page for one Source.
type Server struct {
	source    Source
	token     string
	templates *template.Template
	// loads lets a request join the work that an earlier one for its address has begun.
	loads singleflight.Group
}

// New returns a server with a new token.
func New(source Source) (*Server, error) {
	s := &Server{source: source, token: rand.Text()}
	var err error
	s.templates, err = parseTemplates(s.token)
	return s, err
}

// Address returns what the user opens.
func (s *Server) Address(listener net.Listener) string {
	return "http://" + listener.Addr().String() + link(s.token, "/")
}

// Serve answers requests until ctx ends.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{
		Handler:           guard(s.token, s.routes(ctx)),
		ReadHeaderTimeout: 10 * time.Second,
		MaxHeaderBytes:    64 << 10,
	}
	// Nothing is being written, so there is no request worth waiting for.
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// routes takes GET and HEAD alone. The mux refuses every other method.
func (s *Server) routes(ctx context.Context) http.Handler {
	const install = "GET /installs/{namespace}/{name}"
	mux := http.NewServeMux()
	mux.Handle("GET /static/{file}", http.FileServerFS(embedded))
	for pattern, v := range map[string]view{
		"GET /{$}":            {name: "list", title: "Installs", refresh: time.Second, load: s.list},
		"GET /graph":          {name: "graph", title: "Dependencies", refresh: 2 * time.Second, load: s.graph},
		install:               {name: "overview", title: "Overview", refresh: 3 * time.Second, load: s.overview},
		install + "/values":   {name: "values", title: "Values", load: s.values},
		install + "/history":  {name: "history", title: "History", refresh: 5 * time.Second, load: s.history},
		install + "/diff":     {name: "diff", title: "Diff", load: s.diff},
		install + "/previews": {name: "previews", title: "Previews", refresh: 3 * time.Second, load: s.previews},
		install + "/object":   {name: "object", title: "Object", load: s.object},
		"GET /":               {name: "unknown", title: "Not found", load: noSuchView},
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) { s.show(ctx, w, r, v) })
	}
	return mux
}

package ui

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation"

	"berth.dev/berth/internal/fleet"
)

const (
	// patience is how long a browser's tab stays blank before it gets the loading state.
	patience = time.Second
	// loadTimeout bounds the work for one view. It leaves room for a fetch and a render.
	loadTimeout = 3 * time.Minute
	// retryPause is the time between a browser's attempts at a view that failed.
	retryPause = 3 * time.Second
)

// view is one address of the page.
type view struct {
	// name is that of its template.
	name  string
	title string
	// refresh is how often the browser asks again. Zero is never.
	refresh time.Duration
	load    func(context.Context, request) (content, error)
}

// content is the data of a view, in the type that its template expects.
type content any

// request is what a view's address says.
type request struct {
	// key is zero for a view of the whole fleet.
	key   fleet.Key
	query url.Values
}

// page is the data of the layout.
type page struct {
	View   string
	Title  string
	Source string
	// Install is the summary that heads an install's views. Its Name is empty on the others.
	Install fleet.Install
	// Refresh is in milliseconds.
	Refresh int64

	// One of these four is set.
	Content content
	Loading bool
	Empty   string
	Error   string

	// Patient is the same address, for a browser with no scripts to wait at.
	Patient string
}

// notFoundError is the error of an address that names nothing.
type notFoundError string

func (e notFoundError) Error() string { return string(e) }

func noSuchView(context.Context, request) (content, error) {
	return nil, notFoundError("There is no view at this address.")
}

// show answers with a view, or with its loading, empty or error state.
func (s *Server) show(serving context.Context, w http.ResponseWriter, r *http.Request, v view) {
	asked := request{key: fleet.Key{Namespace: r.PathValue("namespace"), Name: r.PathValue("name")}, query: r.URL.Query()}
	if asked.key.Name != "" && !isValid(asked.key) {
		v.load = noSuchView
	}
	// The work outlives this request, so that the one after a loading state can join it.
	loaded := s.loads.DoChan(r.URL.RequestURI(), func() (_ any, err error) {
		// One odd object must not end the page, and here net/http does not catch a panic.
		defer func() {
			if recovered := recover(); recovered != nil {
				err = fmt.Errorf("berth has a bug here (%T); please report it", recovered)
			}
		}()
		ctx, cancel := context.WithTimeout(serving, loadTimeout)
		defer cancel()
		return v.load(ctx, asked)
	})
	// Only a person who opens the address is shown the loading state. The script, and curl, wait.
	var impatient <-chan time.Time
	if r.Header.Get("Sec-Fetch-Mode") == "navigate" && !asked.query.Has("wait") {
		impatient = time.After(patience)
	}

	p := page{View: v.name, Title: v.title, Source: s.source.Title(), Refresh: v.refresh.Milliseconds()}
	status := http.StatusOK
	select {
	case <-r.Context().Done():
		return
	case <-impatient:
		p.Loading = true
		p.Patient = r.URL.RequestURI() + "&wait"
	case result := <-loaded:
		p.Content = result.Val
		if result.Err != nil {
			status = p.fail(asked.key, result.Err)
		}
	}
	p.Install = s.heading(asked.key, p.Content)
	s.write(w, status, p)
}

// isValid keeps a name from steering a request to the cluster.
func isValid(key fleet.Key) bool {
	return len(validation.IsDNS1123Label(key.Namespace)) == 0 && len(validation.IsDNS1123Subdomain(key.Name)) == 0
}

// fail puts the page in its empty or error state, and returns the HTTP status.
func (p *page) fail(key fleet.Key, err error) int {
	p.Content = nil
	if why, ok := errors.AsType[emptyError](err); ok {
		p.Empty = string(why)
		return http.StatusOK
	}
	p.Error = err.Error()
	// A view that never refreshes is costly, and is tried again only once it can succeed.
	if p.Refresh > 0 || errors.Is(err, fleet.ErrLost) {
		p.Refresh = retryPause.Milliseconds()
	}
	_, namesNothing := errors.AsType[notFoundError](err)
	switch {
	case errors.Is(err, fleet.ErrNotFound):
		p.Error = "There is no install " + key.String() + ". It may have been deleted, or you may not have the right to read it."
		return http.StatusNotFound
	case namesNothing:
		return http.StatusNotFound
	case apierrors.IsForbidden(err):
		return http.StatusForbidden
	}
	return http.StatusBadGateway
}

// heading returns the summary to put above an install's views.
func (s *Server) heading(key fleet.Key, shown content) fleet.Install {
	if fresh, ok := shown.(overviewView); ok {
		return fresh.Summary
	}
	if key.Name == "" {
		return fleet.Install{}
	}
	// The last that was known does as well as anything, when the cluster is out of reach.
	snapshot, _, _ := s.source.Installs()
	for _, install := range snapshot.Installs {
		if install.Key == key {
			return install
		}
	}
	return fleet.Install{Key: key}
}

// write renders first, so that a fault in a template cannot send half a page.
func (s *Server) write(w http.ResponseWriter, status int, p page) {
	var body bytes.Buffer
	if err := s.templates.ExecuteTemplate(&body, "layout", p); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = body.WriteTo(w)
}

// snapshot waits for the first list of the installs. If the connection is lost
// later, it returns what was known, and says so in stale.
func (s *Server) snapshot(ctx context.Context) (snapshot fleet.Snapshot, stale string, _ error) {
	for {
		snapshot, changed, err := s.source.Installs()
		switch {
		case err == nil:
			return snapshot, "", nil
		case len(snapshot.Installs) > 0:
			return snapshot, err.Error(), nil
		case !errors.Is(err, fleet.ErrLoading):
			return snapshot, "", err
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return snapshot, "", ctx.Err()
		}
	}
}

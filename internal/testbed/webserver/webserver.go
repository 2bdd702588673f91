// Package webserver serves a handler over TLS on loopback, logs its requests,
// and lets a test put faults in front of it.
package webserver

import (
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"
	"testing"
)

// The login that Private asks for.
const (
	Username = "robot"
	Password = "correct-horse-battery"
)

// Server stops with its test.
type Server struct {
	*httptest.Server
	mutex    sync.Mutex
	requests []string
	fault    Fault
}

// A Fault answers in place of next, or passes the request on.
type Fault func(w http.ResponseWriter, r *http.Request, next http.Handler)

// Start serves handler. All servers have the same certificate.
func Start(t testing.TB, handler http.Handler) *Server {
	s := &Server{}
	s.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mutex.Lock()
		s.requests = append(s.requests, r.Method+" "+r.URL.Path)
		fault := s.fault
		s.mutex.Unlock()
		if fault != nil {
			fault(w, r, handler)
		} else {
			handler.ServeHTTP(w, r)
		}
	}))
	s.Config.ErrorLog = log.New(io.Discard, "", 0)
	s.StartTLS()
	t.Cleanup(s.Close)
	return s
}

// Private refuses requests that lack the login.
func Private(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		user, password, _ := r.BasicAuth()
		if user != Username || password != Password {
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// Host returns HOST:PORT.
func (s *Server) Host() string { return s.Listener.Addr().String() }

// CA returns the certificate to trust, as PEM.
func (s *Server) CA() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.Certificate().Raw})
}

// CAFile returns the path of a file that holds CA.
func (s *Server) CAFile(t testing.TB) string {
	path := filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(path, s.CA(), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// Requests returns "METHOD PATH" for each request since the last call.
func (s *Server) Requests() []string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	requests := s.requests
	s.requests = nil
	return requests
}

// SetFault replaces the fault. nil removes it.
func (s *Server) SetFault(fault Fault) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.fault = fault
}

// DropMidBody sends half of next's answer, and closes the connection.
func DropMidBody(w http.ResponseWriter, r *http.Request, next http.Handler) {
	whole := httptest.NewRecorder()
	next.ServeHTTP(whole, r)
	for name, values := range whole.Header() {
		w.Header()[name] = values
	}
	w.WriteHeader(whole.Code)
	_, _ = w.Write(whole.Body.Bytes()[:whole.Body.Len()/2])
	_ = http.NewResponseController(w).Flush()
	panic(http.ErrAbortHandler)
}

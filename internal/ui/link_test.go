package ui_test

import (
	"io"
	"net"
	"net/url"
	"sync"
	"testing"
)

// link is the network between `berth ui` and the API server. A test can cut it, or hold up its answers.
type link struct {
	listener net.Listener
	// flowing is locked for writing while answers are held up.
	flowing sync.RWMutex

	mutex       sync.Mutex
	isCut       bool
	connections []net.Conn
}

func newLink(t *testing.T, server string) *link {
	target, err := url.Parse(server)
	check(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	l := &link{listener: listener}
	t.Cleanup(func() {
		_ = listener.Close()
		l.setCut(true)
	})
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go l.carry(client, target.Host)
		}
	}()
	return l
}

func (l *link) server() string { return "https://" + l.listener.Addr().String() }

func (l *link) carry(client net.Conn, target string) {
	defer client.Close()
	server, err := net.Dial("tcp", target)
	if err != nil {
		return
	}
	defer server.Close()
	l.mutex.Lock()
	isCut := l.isCut
	l.connections = append(l.connections, client, server)
	l.mutex.Unlock()
	if isCut {
		return
	}
	go func() { _, _ = io.Copy(server, client) }()
	_, _ = io.Copy(heldWriter{l, client}, server)
}

// setCut ends every connection. While the link is cut, new ones end at once.
func (l *link) setCut(isCut bool) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.isCut = isCut
	for _, connection := range l.connections {
		_ = connection.Close()
	}
	l.connections = nil
}

// hold keeps back the server's answers until release is called.
func (l *link) hold() (release func()) {
	l.flowing.Lock()
	return sync.OnceFunc(l.flowing.Unlock)
}

type heldWriter struct {
	link *link
	to   io.Writer
}

func (w heldWriter) Write(data []byte) (int, error) {
	w.link.flowing.RLock()
	defer w.link.flowing.RUnlock()
	return w.to.Write(data)
}

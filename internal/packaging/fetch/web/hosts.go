package web

import (
	"context"
	"fmt"
	"net/url"
	"strings"
	"sync"
)

// RequestsPerHost bounds the requests in progress to one host and port. A dead
// host so ties up this many connections, and delays only its own sources.
const RequestsPerHost = 16

// hostQueues has a queue for each host that is in use.
type hostQueues struct {
	mutex  sync.Mutex
	queues map[string]*hostQueue
}

type hostQueue struct {
	// turns holds a token for each request in progress.
	turns chan struct{}
	// users counts those who wait too. The queue is dropped when it has none.
	users int
}

// WaitForHost waits for a turn at the target's host. The caller must call done.
func (t *Transport) WaitForHost(ctx context.Context, target *url.URL) (done func(), err error) {
	host := strings.ToLower(address(target))
	queue := t.hosts.join(host)
	select {
	case queue.turns <- struct{}{}:
		return func() {
			<-queue.turns
			t.hosts.leave(host)
		}, nil
	case <-ctx.Done():
		t.hosts.leave(host)
		return nil, fmt.Errorf("%w, waiting behind other requests to %s", context.Cause(ctx), host)
	}
}

func (h *hostQueues) join(host string) *hostQueue {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if h.queues == nil {
		h.queues = map[string]*hostQueue{}
	}
	if h.queues[host] == nil {
		h.queues[host] = &hostQueue{turns: make(chan struct{}, RequestsPerHost)}
	}
	h.queues[host].users++
	return h.queues[host]
}

func (h *hostQueues) leave(host string) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.queues[host].users--
	if h.queues[host].users == 0 {
		delete(h.queues, host)
	}
}

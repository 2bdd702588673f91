package fleet

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/go-logr/logr"
)

const (
	// inspectPause is the least time between two rounds of inspections.
	inspectPause = 3 * time.Second
	// firstInspection is how long the first snapshot waits for the first round.
	firstInspection = 2 * time.Second
)

// ErrLoading is what a Watcher says until its first lists have come.
var ErrLoading = errors.New("the installs are still being read")

// ErrLost is what a Watcher says while the cluster does not answer.
var ErrLost = errors.New("the connection to the cluster is lost")

// Watcher keeps the fleet current. It outlasts a lost connection.
type Watcher struct {
	cluster *Cluster
	feeds   []feed

	mutex sync.Mutex
	index *index
	// errs holds the outcome of each feed's last request, once it has made one.
	errs map[Kind]error
	// warm is true once the first round of inspections has ended, or has been waited for long enough.
	warm bool
	// installs is nil after a change, until someone asks. So a burst of changes costs one sort.
	installs []Install
	changed  chan struct{}
}

// Watch follows the installs of a namespace, or of all if it is empty, until ctx ends.
func (c *Cluster) Watch(ctx context.Context, namespace string) *Watcher {
	w := &Watcher{
		cluster: c,
		feeds:   c.feeds(namespace),
		index:   newIndex(),
		errs:    map[Kind]error{},
		changed: make(chan struct{}),
	}
	// client-go would log each failed attempt. Snapshot reports them instead.
	ctx = logr.NewContext(ctx, logr.Discard())
	for _, feed := range w.feeds {
		go w.follow(ctx, feed)
	}
	go w.inspect(ctx)
	return w
}

// Snapshot returns the fleet as last seen, and a channel that closes at the next
// change. With an error, the snapshot is what was known before the trouble began.
func (w *Watcher) Snapshot() (Snapshot, <-chan struct{}, error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	warnings, err := w.trouble()
	if err == nil && !w.warm {
		err = ErrLoading
	}
	if errors.Is(err, ErrLoading) {
		return Snapshot{}, w.changed, err
	}
	if w.installs == nil {
		w.installs = w.index.installs()
	}
	return Snapshot{Installs: w.installs, Warnings: warnings}, w.changed, err
}

// trouble says what is wrong with the feeds. The caller holds the mutex.
func (w *Watcher) trouble() (warnings []string, _ error) {
	if len(w.errs) < len(w.feeds) {
		return nil, ErrLoading
	}
	var errs []error
	for _, feed := range w.feeds {
		errs = append(errs, w.errs[feed.kind()])
	}
	return judge(errs)
}

// update makes a change, and wakes those who wait for one.
func (w *Watcher) update(change func()) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	change()
	w.installs = nil
	close(w.changed)
	w.changed = make(chan struct{})
}

// inspect reads objects in rounds, since no watch here covers them.
func (w *Watcher) inspect(ctx context.Context) {
	for ctx.Err() == nil {
		reported, changed, err := w.reported()
		if err != nil {
			select {
			case <-changed:
			case <-ctx.Done():
			}
			continue
		}
		started := time.Now()
		slow := time.AfterFunc(firstInspection, func() { w.update(func() { w.warm = true }) })
		findings := w.cluster.inspectAll(ctx, reported)
		slow.Stop()
		w.update(func() {
			w.warm = true
			// What was read while the connection broke says nothing of the installs.
			if _, err := w.trouble(); err == nil {
				w.index.inspected = findings
			}
		})
		// However many Apps there are, reading them takes a fifth of the time at most.
		sleep(ctx, max(inspectPause, 4*time.Since(started)))
	}
}

func (w *Watcher) reported() ([]Install, <-chan struct{}, error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if _, err := w.trouble(); err != nil {
		return nil, w.changed, err
	}
	return w.index.reported(), w.changed, nil
}

func sleep(ctx context.Context, pause time.Duration) {
	select {
	case <-time.After(pause):
	case <-ctx.Done():
	}
}

package fleet

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"
)

const (
	// relistPause is the wait before a feed that has failed, or cannot be watched, is listed again.
	relistPause = 5 * time.Second
	// inspectPause is the least time between two rounds of inspections.
	inspectPause = 3 * time.Second
	pingTimeout  = 10 * time.Second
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
	if len(w.errs) < len(w.feeds) {
		return Snapshot{}, w.changed, ErrLoading
	}
	if w.installs == nil {
		w.installs = w.index.installs()
	}
	var errs []error
	for _, feed := range w.feeds {
		errs = append(errs, w.errs[feed.kind()])
	}
	warnings, err := judge(errs)
	return Snapshot{Installs: w.installs, Warnings: warnings}, w.changed, err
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

// follow lists a feed and then watches it, and starts again when the watch cannot go on.
func (w *Watcher) follow(ctx context.Context, feed feed) {
	for ctx.Err() == nil {
		found, version, err := feed.list(ctx)
		w.update(func() {
			w.errs[feed.kind()] = err
			if err == nil {
				w.index.replace(feed.kind(), found)
			}
		})
		// There is no version while the kind's CRD is missing.
		if version != "" {
			w.watch(ctx, feed, version)
		}
		sleep(ctx, relistPause)
	}
}

// watch returns when the server no longer has the changes since the last one seen, or refuses the watch.
func (w *Watcher) watch(ctx context.Context, feed feed, version string) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	restarted := false
	start := func(ctx context.Context, options metav1.ListOptions) (started watch.Interface, err error) {
		if restarted {
			err = w.cluster.ping(ctx)
		}
		restarted = true
		if err == nil {
			started, err = feed.watch(ctx, options)
		}
		if apierrors.IsNotFound(err) || apierrors.IsForbidden(err) {
			// The CRD has gone, or the user may only list. The next list sets things right.
			stop()
			return nil, err
		}
		w.update(func() {
			w.errs[feed.kind()] = nil
			if err != nil {
				w.errs[feed.kind()] = fmt.Errorf("%w: %w", ErrLost, err)
			}
		})
		return started, err
	}
	// This tries again each second, for as long as the server is out of reach.
	watcher, err := watchtools.NewRetryWatcherWithContext(ctx, version, &cache.ListWatch{WatchFuncWithContext: start})
	if err != nil {
		return
	}
	for event := range watcher.ResultChan() {
		install, ok := feed.summarize(event.Object)
		if !ok || event.Type == watch.Error {
			continue
		}
		w.update(func() {
			if event.Type == watch.Deleted {
				delete(w.index.byKind[feed.kind()], install.Key)
			} else {
				w.index.byKind[feed.kind()][install.Key] = install
			}
		})
	}
}

// ping asks whether the server answers. A watch cannot tell: when a connection
// is closed or times out, client-go gives an empty watch and no error.
func (c *Cluster) ping(ctx context.Context) error {
	err := c.rest.Get().AbsPath("/version").MaxRetries(0).Timeout(pingTimeout).Do(ctx).Error()
	// A proxy may keep that path to itself, and has answered all the same.
	if apierrors.IsNotFound(err) || apierrors.IsForbidden(err) {
		return nil
	}
	return err
}

// inspect reads objects in rounds, since no watch here covers them.
func (w *Watcher) inspect(ctx context.Context) {
	for ctx.Err() == nil {
		_, changed, err := w.Snapshot()
		if err != nil {
			select {
			case <-changed:
			case <-ctx.Done():
			}
			continue
		}
		w.mutex.Lock()
		reported := w.index.reported()
		w.mutex.Unlock()

		started := time.Now()
		findings := w.cluster.inspectAll(ctx, reported)
		w.update(func() { w.index.inspected = findings })
		// However many Apps there are, reading them takes a fifth of the time at most.
		sleep(ctx, max(inspectPause, 4*time.Since(started)))
	}
}

func sleep(ctx context.Context, pause time.Duration) {
	select {
	case <-time.After(pause):
	case <-ctx.Done():
	}
}

package fleet

import (
	"context"
	"errors"
	"fmt"
	"net"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"
)

const (
	// relistPause is the wait before a feed that has failed, or cannot be watched, is listed again.
	relistPause = 5 * time.Second
	pingTimeout = 10 * time.Second
)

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
	// The rest names a new local port each time, and so would look like news.
	if network, ok := errors.AsType[*net.OpError](err); ok {
		return network.Err
	}
	return err
}

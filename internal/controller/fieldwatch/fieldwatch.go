// Package fieldwatch watches the fields that Apps take values from, each as its App's identity.
package fieldwatch

import (
	"context"
	"crypto/sha256"
	"fmt"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"

	"berth.dev/berth/internal/packaging/cluster/kube"
	"berth.dev/berth/internal/packaging/render/facts"
)

// retryPause follows a watch that has ended or was refused. Meanwhile each sync still reads the field.
const retryPause = 30 * time.Second

// Watcher is who watches. Identity tells one client's user from another's.
type Watcher struct {
	Identity string
	Client   *kube.Client
}

// Follower is safe for concurrent use.
type Follower struct {
	// Changed is called when a field of an App may have changed. It must not block.
	Changed func(app types.NamespacedName)

	apps sync.Map // of types.NamespacedName to followed
}

type followed struct {
	// what identifies the fields, and who watches them.
	what string
	stop context.CancelFunc
}

// Follow replaces the fields that are watched for an App, unless they and the identity are the same. The watches end with ctx.
func (f *Follower) Follow(ctx context.Context, app types.NamespacedName, as Watcher, fields []facts.Field) {
	what := fmt.Sprintf("%q %#v", as.Identity, fields)
	if kept, found := f.apps.Load(app); found && kept.(followed).what == what {
		return
	}
	f.Forget(app)
	if len(fields) == 0 {
		return
	}
	ctx, stop := context.WithCancel(ctx)
	f.apps.Store(app, followed{what: what, stop: stop})
	paths := map[kube.Ref][]string{}
	for _, field := range fields {
		object := field.Object
		// The render refuses a reference with no name.
		if object.Name != "" {
			ref := kube.Ref{APIVersion: object.APIVersion, Kind: object.Kind, Namespace: object.Namespace, Name: object.Name}
			paths[ref] = append(paths[ref], field.Path)
		}
	}
	for object := range paths {
		go f.watch(ctx, app, as.Client, object, paths[object])
	}
}

// Forget stops an App's watches.
func (f *Follower) Forget(app types.NamespacedName) {
	if kept, found := f.apps.LoadAndDelete(app); found {
		kept.(followed).stop()
	}
}

// watch counts its first sight of an object as a change, since the App may have read it earlier.
func (f *Follower) watch(ctx context.Context, app types.NamespacedName, client *kube.Client, ref kube.Ref, paths []string) {
	var last [sha256.Size]byte
	seen := func(object *unstructured.Unstructured) {
		var text []byte
		if object != nil {
			text, _ = object.MarshalJSON()
		}
		var values [][]byte
		for _, path := range paths {
			values = append(values, facts.ValueAt(text, path))
		}
		if digest := sha256.Sum256(fmt.Appendf(nil, "%q", values)); digest != last {
			last = digest
			f.Changed(app)
		}
	}
	wait.JitterUntilWithContext(ctx, func(ctx context.Context) { _ = client.Follow(ctx, ref, seen) }, retryPause, 0.5, true)
}

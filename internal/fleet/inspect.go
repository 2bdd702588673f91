package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	packaging "berth.dev/berth/api/packaging/v1alpha1"
	"berth.dev/berth/internal/packaging/cluster/kube"
	"berth.dev/berth/internal/packaging/deploy"
	"berth.dev/berth/internal/packaging/deploy/revision"
)

// ErrNotFound means that there is no install, no App and no inventory of a name.
var ErrNotFound = errors.New("it is not installed")

// Resources is what the cluster's API holds of one install.
type Resources struct {
	// Summary is what the controller reports. Its Kind is Applied if there is neither resource.
	Summary Install
	// Install and App are nil if they are absent, or may not be read.
	Install *packaging.PackageInstall
	App     *kappctrl.App
}

// Resources reads the PackageInstall and the App of a name.
func (c *Cluster) Resources(ctx context.Context, key Key) (Resources, error) {
	found := Resources{Summary: Install{Key: key, Kind: Applied, State: Unknown}}
	var ofApp, ofInstall Install
	var err error
	found.App, ofApp, err = read[kappctrl.App](ctx, c, key, App, apps)
	if err != nil {
		return found, err
	}
	found.Install, ofInstall, err = read[packaging.PackageInstall](ctx, c, key, PackageInstall, installs)
	switch {
	case found.Install != nil:
		found.Summary = join(ofInstall, ofApp)
	case found.App != nil:
		found.Summary = ofApp
	}
	return found, err
}

// read returns nil for a resource that is forbidden, since one who only applies from the command line needs no right to it.
func read[Typed any](ctx context.Context, c *Cluster, key Key, kind Kind, resource schema.GroupVersionResource) (*Typed, Install, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	object, err := c.dynamic.Resource(resource).Namespace(key.Namespace).Get(ctx, key.Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) || apierrors.IsForbidden(err) {
		return nil, Install{}, nil
	}
	typed := new(Typed)
	if err == nil {
		err = kube.Decode(object, typed)
	}
	if err != nil {
		return nil, Install{}, fmt.Errorf("reading %s %s: %w", kind, key, err)
	}
	summary, _ := resourceFeed{of: kind}.summarize(object)
	return typed, summary, nil
}

// Place returns where the install's objects, inventory and revisions are.
func (c *Cluster) Place(ctx context.Context, found Resources) (deploy.App, error) {
	key := found.Summary.Key
	named := &kappctrl.App{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name}}
	return c.connect(ctx, cmp.Or(found.App, named))
}

// Objects is how an App's objects stand at this moment.
type Objects struct {
	// Result is empty if nothing has been applied yet. Its messages lack the causes.
	Result deploy.Result
	Causes deploy.Causes
	// Latest is the newest revision of an Applied App, which stands in for a controller's status. It may be nil.
	Latest *revision.Record
}

// Objects reads an install's objects, and looks for the cause where one is not healthy.
func (c *Cluster) Objects(ctx context.Context, found Resources) (Objects, error) {
	app, err := c.Place(ctx, found)
	if err != nil {
		return Objects{}, err
	}
	return ReadObjects(ctx, app, found.Summary)
}

// ReadObjects is Objects for a caller that knows the App's place.
func ReadObjects(ctx context.Context, app deploy.App, summary Install) (Objects, error) {
	inv, err := app.Inventory(ctx)
	if err != nil {
		return Objects{}, err
	}
	if !inv.Stored() && inv.Kapp == nil {
		if summary.Kind == Applied {
			return Objects{}, ErrNotFound
		}
		return Objects{}, nil
	}
	// An App that is deployed without waiting still has a health.
	app.Options.NoWait = false
	app.Mask = maskWithRevision(ctx, app)
	result, err := app.Status(ctx, inv)
	if err != nil {
		return Objects{}, err
	}
	objects := Objects{Result: result, Causes: app.FindCauses(ctx, result)}
	if summary.Kind == Applied {
		// A user who may not list Secrets still sees the objects' health.
		listing, _ := app.Revisions.List(ctx)
		objects.Latest = listing.History.Latest()
	}
	return objects, nil
}

// maskWithRevision also hides the secrets that only the last render knew, such
// as a generated password. It reads that render only if there is a message.
func maskWithRevision(ctx context.Context, app deploy.App) func(string) string {
	ofRevision := sync.OnceValue(func() func(string) string {
		latest, _ := app.Revisions.Latest(ctx)
		return cmp.Or(latest, &revision.Revision{}).Masker.Func()
	})
	return func(message string) string {
		if message == "" {
			return ""
		}
		return ofRevision()(app.Mask(message))
	}
}

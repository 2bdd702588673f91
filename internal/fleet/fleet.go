// Package fleet reads how all the installs of a cluster stand. `berth status`
// prints what it finds, and `berth ui` shows it. It never writes.
//
// An install is known in one of three ways: as a PackageInstall, as an App, or
// only by its inventory, when the command line applied it.
//
//   - install.go is the summary of one install, and the order of a list.
//   - resource.go makes a summary from a resource's status.
//   - feeds.go lists and watches the three kinds.
//   - index.go joins them by name.
//   - inspect.go reads one App's objects, down to the cause of a fault.
//   - findings.go adds what that shows to the summaries.
//   - list.go gives the fleet once. watch.go keeps it current, and follow.go does so for one kind.
package fleet

import (
	"context"
	"net/http"

	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/packaging/deploy"
)

// Connect returns an App's place in a cluster, as the user who is looking.
type Connect func(ctx context.Context, app *kappctrl.App) (deploy.App, error)

// Cluster reads one cluster as one user.
type Cluster struct {
	rest     rest.Interface
	dynamic  dynamic.Interface
	metadata metadata.Interface
	connect  Connect
}

// New returns a Cluster. It makes no request.
func New(config *rest.Config, connect Connect) (*Cluster, error) {
	config = dynamic.ConfigFor(config)
	// This package bounds its own concurrency, and the server has its own fairness.
	config.QPS = -1
	config.WarningHandlerWithContext = rest.NoWarnings{}
	transport, err := rest.TransportFor(config)
	if err != nil {
		return nil, err
	}
	httpClient := &http.Client{Transport: transport}

	c := &Cluster{connect: connect}
	c.rest, err = rest.UnversionedRESTClientForConfigAndClient(config, httpClient)
	if err != nil {
		return nil, err
	}
	c.dynamic = dynamic.New(c.rest)
	c.metadata, err = metadata.NewForConfigAndClient(config, httpClient)
	return c, err
}

// Package prepare gathers what a sync needs: an App's Secrets, its sources, its
// render, and a client for its cluster. It writes nothing to any cluster.
package prepare

import (
	"context"
	"fmt"

	"k8s.io/client-go/rest"
	"k8s.io/utils/lru"
	"sigs.k8s.io/controller-runtime/pkg/client"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/controller/metrics"
	"berth.dev/berth/internal/packaging/deploy"
	"berth.dev/berth/internal/packaging/pipeline"
	"berth.dev/berth/internal/packaging/render/worker"
)

// Where the controller and its settings are, unless an operator says otherwise.
const (
	DefaultNamespace        = "berth-system"
	KappControllerNamespace = "kapp-controller"
)

// Options configure a Preparer.
type Options struct {
	// Config may read Secrets and ConfigMaps, and impersonate service accounts.
	Config *rest.Config
	Runner worker.Runner
	// ConfigNamespaces are searched in order for kapp-controller-config.
	ConfigNamespaces []string
	// CacheDir keeps fetched sources. It may be empty.
	CacheDir string

	// Index answers for the metadata of Secrets, ConfigMaps and service
	// accounts. Without one, the API server is asked each time.
	Index   client.Reader
	Metrics *metrics.Metrics
}

// Preparer is safe for concurrent use.
type Preparer struct {
	*Reader
	options    Options
	home       *cluster
	remotes    *lru.Cache
	configured configured
}

// keptConnections bounds the other clusters whose connections stay open.
const keptConnections = 256

// New makes no request.
func New(options Options) (*Preparer, error) {
	home, err := newCluster(options.Config)
	if err != nil {
		return nil, err
	}
	live, err := client.New(home.config, client.Options{HTTPClient: home.http})
	if err != nil {
		return nil, fmt.Errorf("connecting to the cluster: %w", err)
	}
	if options.Index == nil {
		options.Index = live
	}
	if options.Metrics == nil {
		options.Metrics = metrics.New(nil)
	}
	return &Preparer{Reader: newReader(live, options.Index), options: options, home: home, remotes: lru.New(keptConnections)}, nil
}

// ForgetAPIs makes the next render ask again which APIs this cluster serves.
func (p *Preparer) ForgetAPIs() { p.home.facts.forget() }

// Desired fetches and renders app, for a caller that keeps nothing between syncs.
func (p *Preparer) Desired(ctx context.Context, app *kappctrl.App, target Target) (deploy.Desired, error) {
	fetched, err := p.Fetch(ctx, app, app.Spec)
	if err != nil {
		return deploy.Desired{}, err
	}
	in, err := target.Inputs(app, fetched)
	if err != nil {
		return deploy.Desired{}, err
	}
	result, err := p.RenderResolved(ctx, &in, fetched)
	return deploy.Desired{Revision: pipeline.Revision(in.Digest(), result)}, err
}

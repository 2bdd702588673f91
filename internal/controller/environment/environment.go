// Package environment is what the controller passes to the pipeline: a Reader on
// its caches, the operator's settings, and the workers that render.
package environment

import (
	"context"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/buildinfo"
	"berth.dev/berth/internal/controller/metrics"
	"berth.dev/berth/internal/controller/pullsecret"
	"berth.dev/berth/internal/packaging/catalog"
	"berth.dev/berth/internal/packaging/cluster"
	"berth.dev/berth/internal/packaging/pipeline"
	"berth.dev/berth/internal/packaging/references"
	"berth.dev/berth/internal/packaging/render"
	"berth.dev/berth/internal/packaging/render/worker"
)

// Where the controller and its settings are, unless an operator says otherwise.
const (
	DefaultNamespace        = "berth-system"
	KappControllerNamespace = "kapp-controller"
)

// Options configure an Environment.
type Options struct {
	// Config may read Secrets and ConfigMaps, and impersonate service accounts.
	Config *rest.Config
	Runner worker.Runner
	// ConfigNamespaces are searched in order for kapp-controller-config.
	ConfigNamespaces []string
	GlobalNamespace  string
	// CacheDir keeps fetched sources. It may be empty.
	CacheDir string

	// Cache answers for berth's own kinds, and for the metadata of the core ones.
	// Without one, the API server is asked each time.
	Cache client.Reader
	// Revisions, if set, keeps current revisions in memory.
	Revisions *pipeline.Cache
	Metrics   *metrics.Metrics
}

// Environment is safe for concurrent use.
type Environment struct {
	*Reader
	Pipeline *pipeline.Pipeline

	options    Options
	configured configured
}

// UserAgent is how the controller appears in an audit log.
func UserAgent() string { return "berth-controller/" + buildinfo.String() }

// New makes no request.
func New(options Options) (*Environment, error) {
	config := rest.CopyConfig(options.Config)
	config.QPS = -1
	config.UserAgent = UserAgent()
	connection, err := cluster.Connect(config)
	if err != nil {
		return nil, err
	}
	live, err := client.New(config, client.Options{})
	if err != nil {
		return nil, fmt.Errorf("connecting to the cluster: %w", err)
	}
	if options.Cache == nil {
		options.Cache = live
	}
	if options.Metrics == nil {
		options.Metrics = metrics.New(nil)
	}
	e := &Environment{Reader: newReader(live, options.Cache), options: options}
	e.Pipeline = e.NewPipeline(e.Reader, connection)
	return e, nil
}

// NewPipeline returns the controller's pipeline, with resources read from reader.
func (e *Environment) NewPipeline(reader pipeline.Reader, connection *cluster.Connection) *pipeline.Pipeline {
	return &pipeline.Pipeline{
		Reader:               reader,
		Settings:             e.pipelineSettings,
		Renderer:             e.Render,
		GlobalNamespace:      func(context.Context) string { return e.options.GlobalNamespace },
		Cluster:              connection,
		Impersonate:          true,
		TolerateSlotFailures: true,
		Cache:                e.options.Revisions,
	}
}

// Render runs one render in a worker.
func (e *Environment) Render(ctx context.Context, in render.Inputs) (render.Result, error) {
	defer e.options.Metrics.Observe("render", time.Now())
	result, err := e.options.Runner.Run(ctx, in)
	e.options.Metrics.Renders.Inc()
	e.options.Metrics.StepRuns.Add(float64(result.StepRuns))
	return result, err
}

// Connect returns an App's target. Its service account must exist, which impersonation itself would not check.
func (e *Environment) Connect(ctx context.Context, app *kappctrl.App) (*pipeline.Target, error) {
	if name := app.Spec.ServiceAccountName; name != "" {
		version, err := e.Version(ctx, string(cluster.ServiceAccount), types.NamespacedName{Namespace: app.Namespace, Name: name})
		if err != nil {
			return nil, err
		}
		if version == "" {
			return nil, fmt.Errorf("spec.serviceAccountName: ServiceAccount %s/%s not found", app.Namespace, name)
		}
	}
	return e.Pipeline.Connect(ctx, app)
}

// References returns the Secrets and ConfigMaps that Fetch may read for a resource.
func References(owner string, spec kappctrl.AppSpec) []references.Key {
	spec.Fetch, _ = pullsecret.Assign(owner, spec.Fetch)
	return catalog.References(spec)
}

// Fetch gets a resource's files, with the pull Secrets that have been made for it.
func (e *Environment) Fetch(ctx context.Context, owner types.NamespacedName, spec kappctrl.AppSpec) (*pipeline.Fetched, error) {
	defer e.options.Metrics.Observe("fetch", time.Now())
	assigned, placeholders := pullsecret.Assign(owner.Name, spec.Fetch)
	for i := range assigned {
		ref := references.CredentialsOf(&assigned[i])
		if ref == nil || *ref == nil || !slices.Contains(placeholders, (*ref).Name) {
			continue
		}
		data, err := e.Data(ctx, owner.Namespace, references.Key{Kind: references.Secret, Name: (*ref).Name})
		if err != nil {
			return nil, err
		}
		// A user never named the placeholder, so its absence is no error.
		if data == nil {
			assigned[i] = spec.Fetch[i]
		}
	}
	spec.Fetch = assigned
	return e.Pipeline.Fetch(ctx, owner.Namespace, spec, nil)
}

// Package controller runs the reconcilers of App, PackageInstall and PackageRepository.
//
//	app         fetches, renders and applies an App, and keeps it applied
//	install     keeps an App for each PackageInstall
//	previews    keeps a slot in an App for each pull request
//	repository  keeps the Packages of each PackageRepository
//
// They wake, call the pipeline, and write status. They are built from:
//
//	environment  what the controller passes to the pipeline: its caches, settings and workers
//	watch        watches on what a resource reads
//	drift        watches on what an App applied
//	schedule     sync periods and backoff
//	report       status and events
//	metrics      Prometheus metrics
//
// Beside them are manifests, which prints what installs the controller, and
// migrate, which takes a cluster over from kapp-controller.
package controller

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	runtimemetrics "sigs.k8s.io/controller-runtime/pkg/metrics"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"berth.dev/berth/api"
	packaging "berth.dev/berth/api/packaging/v1alpha1"
	"berth.dev/berth/internal/base/buildinfo"
	"berth.dev/berth/internal/controller/app"
	"berth.dev/berth/internal/controller/environment"
	"berth.dev/berth/internal/controller/install"
	"berth.dev/berth/internal/controller/metrics"
	"berth.dev/berth/internal/controller/previews"
	"berth.dev/berth/internal/controller/report"
	"berth.dev/berth/internal/controller/repository"
	"berth.dev/berth/internal/packaging/catalog"
	"berth.dev/berth/internal/packaging/deploy/revision"
	"berth.dev/berth/internal/packaging/pipeline"
	"berth.dev/berth/internal/packaging/render/worker"
)

// Options configure the controller.
type Options struct {
	Runner worker.Runner
	// Namespace holds the leader's lease.
	Namespace string
	// ConfigNamespaces are searched in order for kapp-controller-config.
	ConfigNamespaces []string
	// GlobalNamespace holds the Packages that every namespace can install.
	GlobalNamespace string

	// WebhookAddress, if set, is where the Apps' webhooks are served.
	WebhookAddress string

	// Concurrency is how many Apps sync at once.
	Concurrency int
	// RenderCacheSize bounds the Apps' renders that are kept, in bytes, and likewise the repositories'.
	RenderCacheSize int64
	// CacheDir keeps fetched sources. It may be empty.
	CacheDir string

	LeaderElect bool
	// Each address is HOST:PORT, or empty for no server.
	MetricsAddress, ProbeAddress, ProfileAddress string
}

// name is the lease's, and the source of events.
const name = "berth-controller"

// Run reconciles until ctx ends or the lease is lost. A process calls it once.
func Run(ctx context.Context, cluster *rest.Config, options Options) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	m, err := newManager(cluster, options)
	if err != nil {
		return fmt.Errorf("connecting to the cluster: %w", err)
	}
	if err := checkCluster(ctx, m, options); err != nil {
		return err
	}
	if err := errors.Join(register(ctx, m, options), addProbes(m, options.Runner)); err != nil {
		return err
	}
	m.GetLogger().Info("Starting", "version", buildinfo.String(), "server", cluster.Host)
	return m.Start(ctx)
}

func newManager(cluster *rest.Config, options Options) (manager.Manager, error) {
	scheme := runtime.NewScheme()
	if err := errors.Join(corev1.AddToScheme(scheme), api.AddToScheme(scheme)); err != nil {
		return nil, err
	}
	cluster = rest.CopyConfig(cluster)
	cluster.QPS = -1
	cluster.UserAgent = environment.UserAgent()
	return manager.New(cluster, manager.Options{
		Scheme: scheme,
		Cache: cache.Options{
			DefaultTransform: trim,
			ByObject: map[client.Object]cache.ByObject{
				// Revisions are not watched, so memory does not grow with the Apps' history.
				&corev1.Secret{}: {Field: fields.OneTermNotEqualSelector("type", string(revision.SecretType))},
			},
		},
		// A reconciler that read its own stale status would count a sync twice, or create what exists.
		Client:     client.Options{Cache: &client.CacheOptions{EnableReadYourWritesConsistency: new(true)}},
		Controller: config.Controller{ReconciliationTimeout: longestReconcile},

		LeaderElection:                options.LeaderElect,
		LeaderElectionID:              name,
		LeaderElectionNamespace:       options.Namespace,
		LeaderElectionReleaseOnCancel: true,

		Metrics:                metricsserver.Options{BindAddress: cmp.Or(options.MetricsAddress, "0")},
		HealthProbeBindAddress: options.ProbeAddress,
		PprofBindAddress:       options.ProfileAddress,
	})
}

// longestReconcile is a last resort: fetches, renders and requests have limits of their own.
const longestReconcile = 30 * time.Minute

// trim drops from a cached object what no reconciler reads. Of a Secret that
// includes the annotations, where kubectl keeps a copy of the data.
func trim(item any) (any, error) {
	object, err := meta.Accessor(item)
	if err != nil {
		return item, nil
	}
	// Who set a slot decides whether its expiry removes it from the spec.
	if install, isInstall := item.(*packaging.PackageInstall); !isInstall || !hasExpiringSlot(install) {
		object.SetManagedFields(nil)
	}
	if partial, ok := item.(*metav1.PartialObjectMetadata); ok {
		partial.Labels = nil
		maps.DeleteFunc(partial.Annotations, func(key, _ string) bool { return key != catalog.ExcludeGlobalAnnotation })
	}
	return item, nil
}

func hasExpiringSlot(install *packaging.PackageInstall) bool {
	for _, slot := range install.Spec.Slots {
		if slot.TTL != nil {
			return true
		}
	}
	return false
}

func register(ctx context.Context, m manager.Manager, options Options) error {
	measured := metrics.New(runtimemetrics.Registry)
	runtimemetrics.Registry.MustRegister(metrics.Workers(options.Runner), metrics.Resources(m.GetCache()))
	env, err := environment.New(environment.Options{
		Config:           m.GetConfig(),
		Runner:           options.Runner,
		ConfigNamespaces: options.ConfigNamespaces,
		GlobalNamespace:  options.GlobalNamespace,
		CacheDir:         options.CacheDir,
		Cache:            m.GetClient(),
		Revisions:        pipeline.NewCache(options.RenderCacheSize),
		Metrics:          measured,
	})
	if err != nil {
		return err
	}
	writer := report.Writer{Client: m.GetClient(), Events: m.GetEventRecorder(name)}
	apps := &app.Reconciler{Writer: writer, Environment: env, Metrics: measured, Concurrency: options.Concurrency}
	repositories := &repository.Reconciler{Writer: writer, Environment: env, CacheSize: options.RenderCacheSize}
	installs := &install.Reconciler{Writer: writer, Environment: env, GlobalNamespace: options.GlobalNamespace, Loading: repositories.Loading}
	pulls := &previews.Reconciler{Writer: writer, Environment: env, WakeApp: apps.Wake, SyncApp: apps.Sync}
	apps.PreviewWarnings = pulls.Warnings
	if options.WebhookAddress != "" {
		if err := m.Add(pulls.WebhookServer(options.WebhookAddress)); err != nil {
			return err
		}
	}
	return errors.Join(apps.Register(ctx, m), pulls.Register(ctx, m), repositories.Register(ctx, m), installs.Register(ctx, m))
}

func addProbes(m manager.Manager, runner worker.Runner) error {
	return errors.Join(
		m.AddHealthzCheck("ping", healthz.Ping),
		m.AddReadyzCheck("cache", func(request *http.Request) error {
			if !m.GetCache().WaitForCacheSync(request.Context()) {
				return errors.New("the watches have not caught up")
			}
			return nil
		}),
		m.AddReadyzCheck("workers", func(request *http.Request) error {
			_, err := runner.Stats(request.Context())
			return err
		}),
	)
}

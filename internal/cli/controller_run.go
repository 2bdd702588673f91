package cli

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"berth.dev/berth/internal/controller"
	"berth.dev/berth/internal/controller/environment"
	"berth.dev/berth/internal/packaging/catalog"
	"berth.dev/berth/internal/packaging/render/worker"
)

// controllerRun holds the flags of `berth controller run`.
type controllerRun struct {
	options             controller.Options
	workers             worker.Options
	workerSocket        string
	kubeconfig          kubeconfigFlags
	logFormat, logLevel string
}

func newControllerRun(streams Streams) *cobra.Command {
	var r controllerRun
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Reconcile Apps, PackageInstalls and PackageRepositories",
		Long: `Reconcile Apps, PackageInstalls and PackageRepositories.

With no flags it uses the current kubeconfig, starts its own render workers and
opens no port. The cluster needs the CRDs from "berth controller manifests".`,
		Example: `  berth controller run
  berth controller run --leader-elect --metrics-bind-address 127.0.0.1:8080`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return r.run(cmd, streams) },
	}
	r.addFlags(cmd.Flags())
	return cmd
}

func (r *controllerRun) addFlags(flags *pflag.FlagSet) {
	o := &r.options
	flags.StringVar(&r.kubeconfig.file, "kubeconfig", "", "kubeconfig `file` (default: as kubectl, or else the pod's service account)")
	flags.StringVar(&r.kubeconfig.context, "context", "", "kubeconfig context to use")
	flags.StringVarP(&o.Namespace, "namespace", "n", environment.DefaultNamespace, "the controller's own namespace, for its lease and its settings")
	flags.StringSliceVar(&o.ConfigNamespaces, "config-namespace", nil, "`namespaces` to search for kapp-controller-config (default: --namespace, then kapp-controller)")
	flags.StringVar(&o.GlobalNamespace, "packaging-global-namespace", catalog.GlobalNamespace, "namespace whose Packages every namespace can install")
	flags.IntVar(&o.Concurrency, "concurrency", 20, "most Apps that sync at once")
	o.RenderCacheSize = 64 << 20
	flags.Var((*byteSize)(&o.RenderCacheSize), "render-cache-size", "memory for the renders of Apps, and as much again for those of repositories")
	flags.StringVar(&o.CacheDir, "cache-dir", "", "`folder` for fetched sources (default: a temporary one)")
	flags.BoolVar(&o.LeaderElect, "leader-elect", false, "reconcile only while holding the lease, so that several replicas can run")
	flags.StringVar(&o.MetricsAddress, "metrics-bind-address", "", "`address` to serve /metrics on")
	flags.StringVar(&o.ProbeAddress, "health-probe-bind-address", "", "`address` to serve /healthz and /readyz on")
	flags.StringVar(&o.WebhookAddress, "webhook-bind-address", "", "`address` to serve the webhooks of Apps on")
	flags.StringVar(&o.ProfileAddress, "pprof-bind-address", "", "`address` to serve /debug/pprof on")
	flags.StringVar(&r.logFormat, "log-format", "text", "text or json")
	flags.StringVar(&r.logLevel, "log-level", "info", "debug, info or error")
	flags.StringVar(&r.workerSocket, "worker-socket", "", "`path` that \"berth controller worker\" listens on, in place of starting workers")
	addWorkerFlags(flags, &r.workers)
}

func (r *controllerRun) run(cmd *cobra.Command, streams Streams) (err error) {
	if err := errors.Join(r.check(cmd.Flags()), r.startLogging(streams.Err)); err != nil {
		return err
	}
	cluster, _, err := r.kubeconfig.load()
	if err != nil {
		return err
	}

	options := r.options
	if options.ConfigNamespaces == nil {
		options.ConfigNamespaces = slices.Compact([]string{options.Namespace, environment.KappControllerNamespace})
	}
	if options.CacheDir == "" {
		if options.CacheDir, err = os.MkdirTemp("", "berth-controller-"); err != nil {
			return fmt.Errorf("%w; give --cache-dir", err)
		}
		defer os.RemoveAll(options.CacheDir)
	}
	options.CacheDir = filepath.Join(options.CacheDir, "sources")
	if options.Runner, err = r.runner(); err != nil {
		return err
	}
	defer options.Runner.Close()
	return controller.Run(cmd.Context(), cluster, options)
}

func (r *controllerRun) check(flags *pflag.FlagSet) error {
	if r.options.Concurrency < 1 {
		return fmt.Errorf("--concurrency is %d: it must be at least 1", r.options.Concurrency)
	}
	for _, name := range []string{"workers", "render-timeout", "render-memory"} {
		if r.workerSocket != "" && flags.Changed(name) {
			return fmt.Errorf("--%s has no effect with --worker-socket; give it to `berth controller worker`", name)
		}
	}
	return nil
}

func (r *controllerRun) runner() (worker.Runner, error) {
	if r.workerSocket != "" {
		return worker.Dial(r.workerSocket), nil
	}
	return worker.NewPool(r.workers)
}

func (r *controllerRun) startLogging(w io.Writer) error {
	// Below debug, client-go would log the bodies of requests, Secrets among them.
	level, known := map[string]slog.Level{"debug": -1, "info": slog.LevelInfo, "error": slog.LevelError}[r.logLevel]
	if !known {
		return fmt.Errorf("--log-level is %q: it must be debug, info or error", r.logLevel)
	}
	var handler slog.Handler
	switch options := (&slog.HandlerOptions{Level: level}); r.logFormat {
	case "text":
		handler = slog.NewTextHandler(w, options)
	case "json":
		handler = slog.NewJSONHandler(w, options)
	default:
		return fmt.Errorf("--log-format is %q: it must be text or json", r.logFormat)
	}
	logger := logr.FromSlogHandler(handler)
	log.SetLogger(logger)
	klog.SetLogger(logger)
	return nil
}

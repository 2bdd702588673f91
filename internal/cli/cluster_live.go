package cli

import (
	"context"
	"errors"
	"fmt"
	"net/url"

	"github.com/spf13/cobra"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/buildinfo"
	"berth.dev/berth/internal/packaging/cluster"
	"berth.dev/berth/internal/packaging/cluster/kube"
	"berth.dev/berth/internal/packaging/pipeline"
)

// kubeconfigFlags choose a cluster as kubectl's do.
type kubeconfigFlags struct{ file, context string }

func (f *kubeconfigFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.file, "kubeconfig", "", "the kubeconfig `FILE` (default $KUBECONFIG, or ~/.kube/config)")
	cmd.Flags().StringVar(&f.context, "context", "", "the kubeconfig's context of this `NAME` (default the current one)")
}

// load returns the connection, and the context's namespace.
func (f *kubeconfigFlags) load() (config *rest.Config, namespace string, err error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = f.file
	kubeconfig := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{CurrentContext: f.context})
	config, err = kubeconfig.ClientConfig()
	if err == nil {
		namespace, _, err = kubeconfig.Namespace()
	}
	if clientcmd.IsEmptyConfig(err) {
		return nil, "", errors.New("no cluster is configured; set KUBECONFIG or give --kubeconfig")
	}
	if err != nil {
		return nil, "", fmt.Errorf("reading the kubeconfig: %w", err)
	}
	config.UserAgent = "berth/" + buildinfo.String()
	return config, namespace, nil
}

// liveCluster is the kubeconfig's cluster, as its user.
type liveCluster struct {
	connection *cluster.Connection
	client     *kube.Client
	namespace  string
}

// connect makes one request, so that a cluster that cannot be reached gets one clear error.
func (f *kubeconfigFlags) connect(ctx context.Context) (*liveCluster, error) {
	config, namespace, err := f.load()
	if err != nil {
		return nil, err
	}
	c := &liveCluster{namespace: namespace}
	c.connection, err = cluster.Connect(config)
	if err == nil {
		c.client, err = c.connection.Self().Client()
	}
	if err != nil {
		return nil, fmt.Errorf("reading the kubeconfig: %w", err)
	}
	if _, err := c.client.AnyVersion(ctx, kube.ConfigMap); err != nil {
		if cause, ok := errors.AsType[*url.Error](err); ok {
			err = cause.Err
		}
		return nil, fmt.Errorf("cannot use the cluster at %s: %w\n  check the kubeconfig and its context, as with `kubectl version`", config.Host, err)
	}
	return c, nil
}

// controlled returns the App resource that has app's name, or nil if none can be read.
func (c *liveCluster) controlled(ctx context.Context, app *kappctrl.App) *kappctrl.App {
	live, _ := pipeline.Live{Client: c.client}.App(ctx, client.ObjectKeyFromObject(app))
	return live
}

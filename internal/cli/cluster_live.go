package cli

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"sync"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	datapackaging "berth.dev/berth/api/datapackaging/v1alpha1"
	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/buildinfo"
	"berth.dev/berth/internal/cli/local"
	"berth.dev/berth/internal/controller/prepare"
	"berth.dev/berth/internal/packaging/catalog"
	"berth.dev/berth/internal/packaging/cluster/kube"
	"berth.dev/berth/internal/packaging/references"
	"berth.dev/berth/internal/packaging/render"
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
	if config, err = kubeconfig.ClientConfig(); err == nil {
		namespace, _, err = kubeconfig.Namespace()
	}
	if clientcmd.IsEmptyConfig(err) {
		return nil, "", errors.New("no cluster is configured; set KUBECONFIG or give --kubeconfig")
	} else if err != nil {
		return nil, "", fmt.Errorf("reading the kubeconfig: %w", err)
	}
	config.UserAgent = "berth/" + buildinfo.String()
	return config, namespace, nil
}

// liveCluster is the kubeconfig's cluster, as its user.
type liveCluster struct {
	client    *kube.Client
	namespace string
	// preparer is the controller's, so that templates see the same facts and spec.cluster leads to the same place.
	preparer *prepare.Preparer
}

func (f *kubeconfigFlags) connect(ctx context.Context) (*liveCluster, error) {
	config, namespace, err := f.load()
	if err != nil {
		return nil, err
	}
	c := &liveCluster{namespace: namespace}
	if c.client, err = kube.NewClient(config, nil, kube.NewKinds()); err != nil {
		return nil, fmt.Errorf("reading the kubeconfig: %w", err)
	}
	if _, err := c.client.AnyVersion(ctx, kube.ConfigMap); err != nil {
		if cause, ok := errors.AsType[*url.Error](err); ok {
			err = cause.Err
		}
		return nil, fmt.Errorf("cannot use the cluster at %s: %w\n  check the kubeconfig and its context, as with `kubectl version`", config.Host, err)
	}
	c.preparer, err = prepare.New(prepare.Options{Config: config})
	return c, err
}

// target follows spec.cluster as the controller does. In this cluster it acts as the user, and not as a service account.
func (c *liveCluster) target(ctx context.Context, app *kappctrl.App) (prepare.Target, error) {
	if app.Spec.ServiceAccountName == "" && app.Spec.Cluster != nil {
		return c.preparer.Target(ctx, app)
	}
	here := *app
	here.Spec.ServiceAccountName = "default"
	target, err := c.preparer.TargetForDeletion(ctx, &here)
	target.Client = c.client
	return target, err
}

// Facts implements local.Cluster.
func (c *liveCluster) Facts(ctx context.Context, app *kappctrl.App) (render.Cluster, error) {
	if app == nil {
		version, err := c.preparer.KubeVersion(ctx, "", kappctrl.Settings{})
		return render.Cluster{Version: version}, err
	}
	target, err := c.target(ctx, app)
	if err != nil {
		return render.Cluster{}, err
	}
	in, err := target.Inputs(app, prepare.Fetched{})
	return in.Cluster, err
}

// Data implements local.Cluster.
func (c *liveCluster) Data(ctx context.Context, namespace string, key references.Key) (references.Data, error) {
	ref := kube.Ref{APIVersion: "v1", Kind: string(key.Kind), Namespace: namespace, Name: key.Name}
	object, err := c.client.Get(ctx, ref)
	if err != nil {
		return nil, fmt.Errorf("reading %s, which is not among the files: %w", ref, err)
	} else if object == nil {
		return nil, nil
	}
	if key.Kind == references.Secret {
		secret, err := typed[corev1.Secret](object)
		return references.NewData(secret.Data, nil), err
	}
	configMap, err := typed[corev1.ConfigMap](object)
	return references.NewData(configMap.BinaryData, configMap.Data), err
}

// Packages implements local.Cluster.
func (c *liveCluster) Packages(ctx context.Context, namespace string) (packages []datapackaging.Package, _ error) {
	resource, err := c.client.Resource(ctx, datapackaging.GroupVersion.WithKind("Package"))
	if errors.Is(err, kube.ErrNotServed) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	for _, namespace := range c.packageNamespaces(ctx, namespace) {
		objects, err := c.client.List(ctx, resource, namespace, "")
		if err != nil {
			return nil, fmt.Errorf("listing Packages, since the files have none for the install: %w", err)
		}
		for i := range objects {
			pkg, err := typed[datapackaging.Package](&objects[i])
			if err != nil {
				return nil, fmt.Errorf("%s: %w", kube.RefOf(&objects[i]), err)
			}
			packages = append(packages, *pkg)
		}
	}
	return packages, nil
}

func (c *liveCluster) packageNamespaces(ctx context.Context, namespace string) []string {
	// A user who may not read the namespace sees what most namespaces do.
	own, _ := c.client.Get(ctx, kube.Ref{APIVersion: "v1", Kind: "Namespace", Name: namespace})
	var annotations map[string]string
	if own != nil {
		annotations = own.GetAnnotations()
	}
	return catalog.VisibleNamespaces(namespace, annotations, catalog.GlobalNamespace)
}

// controlled returns the App resource that has app's name, or nil if none can be read.
func (c *liveCluster) controlled(ctx context.Context, app *kappctrl.App) *kappctrl.App {
	object, _ := c.client.Get(ctx, kube.Ref{APIVersion: kappctrl.GroupVersion.String(), Kind: "App", Namespace: app.Namespace, Name: app.Name})
	if object == nil {
		return nil
	}
	live, err := typed[kappctrl.App](object)
	if err != nil {
		return nil
	}
	return live
}

// masker hides the App's Secrets in messages. It reads them only if there is a message. plan may be nil.
func (c *liveCluster) masker(ctx context.Context, plan *local.Plan, app *kappctrl.App) func(string) string {
	hide := sync.OnceValue(func() func(string) string {
		secrets := references.New(app.Namespace)
		if plan != nil {
			secrets = plan.Set.Store(app.Namespace, app.Spec)
		}
		for _, key := range references.References(app.Spec) {
			if _, found := secrets.Entries[key]; !found && key.Kind == references.Secret {
				// What the user may not read cannot be masked, and the message is one that they may read with kubectl.
				secrets.Entries[key], _ = c.Data(ctx, app.Namespace, key)
			}
		}
		return secrets.Masker().Func()
	})
	return func(message string) string { return hide()(message) }
}

func typed[T any](object *unstructured.Unstructured) (*T, error) {
	into := new(T)
	return into, runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, into)
}

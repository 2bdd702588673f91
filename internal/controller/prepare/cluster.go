package prepare

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"time"

	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/buildinfo"
	"berth.dev/berth/internal/packaging/cluster/kube"
	"berth.dev/berth/internal/packaging/references"
)

// KubeVersion returns the version of the cluster that a resource in namespace applies to.
func (p *Preparer) KubeVersion(ctx context.Context, namespace string, spec kappctrl.Settings) (_ string, err error) {
	target := p.home
	if identity, _ := Identity(spec); identity.Kind == references.Secret {
		if target, err = p.remote(ctx, namespace, *spec.Cluster.KubeconfigSecretRef); err != nil {
			return "", fmt.Errorf("spec.cluster.kubeconfigSecretRef: %w", err)
		}
	}
	facts, err := target.facts.get(false)
	return facts.Version, err
}

// remote shares a connection only among those who hold the same kubeconfig.
func (p *Preparer) remote(ctx context.Context, namespace string, ref kappctrl.KeyRef) (*cluster, error) {
	secret, key := references.Key{Kind: references.Secret, Name: ref.Name}, cmp.Or(ref.Key, "value")
	secrets, err := p.Store(ctx, namespace, []references.Key{secret})
	if err != nil {
		return nil, err
	}
	data, err := secrets.Get(secret)
	if err != nil {
		return nil, err
	}
	kubeconfig, found := data[key]
	if !found {
		return nil, fmt.Errorf("the Secret %s/%s has no key %q; its keys are %q", namespace, secret.Name, key, data.Keys())
	}
	digest := sha256.Sum256(kubeconfig)
	if kept, found := p.remotes.Get(digest); found {
		return kept.(*cluster), nil
	}
	remote, err := remoteCluster(kubeconfig)
	if err != nil {
		return nil, fmt.Errorf("key %s of Secret %s/%s: %w", key, namespace, secret.Name, err)
	}
	p.remotes.Add(digest, remote)
	return remote, nil
}

// cluster is a connection, and what has been learnt through it.
type cluster struct {
	config *rest.Config
	http   *http.Client
	kinds  *kube.Kinds
	facts  facts
	// namespace is the kubeconfig's, for another cluster.
	namespace string
}

func remoteCluster(kubeconfig []byte) (*cluster, error) {
	config, namespace, err := parseKubeconfig(kubeconfig)
	if err != nil {
		return nil, err
	}
	remote, err := newCluster(config)
	if err != nil {
		return nil, errors.New("its certificates or its server's address cannot be read")
	}
	remote.namespace = namespace
	return remote, nil
}

const discoveryTimeout = 30 * time.Second

func newCluster(config *rest.Config) (*cluster, error) {
	config = rest.CopyConfig(config)
	// The number of reconciles bounds our requests, and the server has its own fairness.
	config.QPS, config.UserAgent = -1, UserAgent()
	connection, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, err
	}
	if connection.Transport == nil {
		connection = &http.Client{Transport: http.DefaultTransport}
	}
	asker, err := discovery.NewDiscoveryClientForConfigAndClient(config, &http.Client{Transport: connection.Transport, Timeout: discoveryTimeout})
	return &cluster{config: config, http: connection, kinds: kube.NewKinds(), facts: facts{discovery: asker}}, err
}

// UserAgent is how the controller appears in an audit log.
func UserAgent() string { return "berth-controller/" + buildinfo.String() }

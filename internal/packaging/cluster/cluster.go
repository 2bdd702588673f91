// Package cluster connects to Kubernetes clusters.
//
//	cluster.go     a connection, and the users that act through it
//	identity.go    the identity that an App names
//	kubeconfig.go  reading a kubeconfig that a tenant supplies
//	remotes.go     the connections to other clusters that stay open
//	refusals.go    telling a lack of rights from a server that is starting
//	facts.go       a cluster's version and APIs
//	kube/          requests for objects of any kind
package cluster

import (
	"net/http"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/discovery"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/transport"

	"berth.dev/berth/internal/packaging/cluster/kube"
)

// requestTimeout bounds the requests that kube does not make.
const requestTimeout = time.Minute

// Connection leads to one cluster, and keeps what has been learnt of it. It is safe for concurrent use.
type Connection struct {
	config    *rest.Config
	transport http.RoundTripper
	kinds     *kube.Kinds
	*Facts
	// Namespace is that of the kubeconfig's context, for another cluster.
	Namespace string
}

// Connect prepares a connection. It makes no request.
func Connect(config *rest.Config) (*Connection, error) {
	config = rest.CopyConfig(config)
	// Callers bound their own concurrency, and the server has its own fairness.
	config.QPS = -1
	authenticated, err := rest.TransportFor(config)
	if err != nil {
		return nil, err
	}
	server, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return nil, err
	}
	roundTripper := confirmedRefusals{next: authenticated, readyURL: server.JoinPath("readyz").String()}
	asker, err := discovery.NewDiscoveryClientForConfigAndClient(config, &http.Client{Transport: roundTripper, Timeout: requestTimeout})
	if err != nil {
		return nil, err
	}
	return &Connection{config: config, transport: roundTripper, kinds: kube.NewKinds(), Facts: &Facts{discovery: asker}}, nil
}

// User makes requests through a connection as one identity.
type User struct {
	*Connection
	transport http.RoundTripper
}

// Self returns the user whose credentials the connection has.
func (c *Connection) Self() User { return User{Connection: c, transport: c.transport} }

// ServiceAccount returns a user that impersonates a service account. That costs
// no request and no connection, and leaves no token to expire or leak.
func (c *Connection) ServiceAccount(namespace, name string) User {
	account := transport.ImpersonationConfig{UserName: "system:serviceaccount:" + namespace + ":" + name}
	return User{Connection: c, transport: transport.NewImpersonatingRoundTripper(account, c.transport)}
}

// Client returns a client for objects of any kind.
func (u User) Client() (*kube.Client, error) {
	return kube.NewClient(u.config, &http.Client{Transport: u.transport}, u.kinds)
}

// Metadata returns a client for the metadata of objects. It has no time limit, so it can watch.
func (u User) Metadata() (metadata.Interface, error) {
	return metadata.NewForConfigAndClient(u.config, &http.Client{Transport: u.transport})
}

// Secrets reads and writes the Secrets of one namespace.
type Secrets struct {
	corev1client.SecretInterface
	// Metadata leaves the data out of its answers.
	Metadata metadata.ResourceInterface
}

// Secrets returns a client for the Secrets of a namespace.
func (u User) Secrets(namespace string) (Secrets, error) {
	httpClient := &http.Client{Transport: u.transport, Timeout: requestTimeout}
	core, err := corev1client.NewForConfigAndClient(u.config, httpClient)
	if err != nil {
		return Secrets{}, err
	}
	partial, err := metadata.NewForConfigAndClient(u.config, httpClient)
	if err != nil {
		return Secrets{}, err
	}
	resource := corev1.SchemeGroupVersion.WithResource("secrets")
	return Secrets{SecretInterface: core.Secrets(namespace), Metadata: partial.Resource(resource).Namespace(namespace)}, nil
}

package kube

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
)

// FieldManager is the name that berth's fields go by in managedFields.
const FieldManager = "berth"

// requestTimeout bounds one call. It includes the pauses that client-go makes,
// up to ten times, when the server answers with Retry-After.
const requestTimeout = time.Minute

// Client talks to one cluster as one user.
type Client struct {
	dynamic   dynamic.Interface
	discovery *discovery.DiscoveryClient
	// metadata is made when it is first needed, which for most clients is never.
	metadata func() (metadata.Interface, error)
	// rest is what dynamic and discovery are built on.
	rest  *rest.RESTClient
	kinds *Kinds
	// dryRun is the value of that name in the options of a write.
	dryRun []string
}

// NewClient returns a client, and makes no request. With a nil httpClient it builds one from config.
func NewClient(config *rest.Config, httpClient *http.Client, kinds *Kinds) (_ *Client, err error) {
	config = dynamic.ConfigFor(config)
	config.NegotiatedSerializer = onePassSerializers{config.NegotiatedSerializer}
	config.WarningHandlerWithContext = warningsToContext{}
	if config.QPS == 0 {
		// Callers bound their concurrency, and the server has its own fairness.
		config.QPS = -1
	}
	if httpClient == nil {
		httpClient, err = rest.HTTPClientFor(config)
		if err != nil {
			return nil, err
		}
	}
	client, err := rest.UnversionedRESTClientForConfigAndClient(config, httpClient)
	if err != nil {
		return nil, err
	}
	return &Client{
		dynamic:   dynamic.New(client),
		discovery: discovery.NewDiscoveryClient(client),
		metadata:  sync.OnceValues(func() (metadata.Interface, error) { return metadata.NewForConfigAndClient(config, httpClient) }),
		rest:      client,
		kinds:     kinds,
	}, nil
}

// DryRun returns a client whose writes the server checks and does not store.
func (c *Client) DryRun() *Client {
	dry := *c
	dry.dryRun = []string{metav1.DryRunAll}
	return &dry
}

// Get returns an object, in another version if ref's is no longer served.
// It returns nil if the object, or its whole kind, is not there.
func (c *Client) Get(ctx context.Context, ref Ref) (*unstructured.Unstructured, error) {
	object, err := c.Find(ctx, ref)
	if errors.Is(err, ErrNotServed) {
		return nil, nil
	}
	return object, err
}

// Find is Get, but returns ErrNotServed if no version of the kind is served.
// So it returns nil only when the API server says that this object does not exist.
func (c *Client) Find(ctx context.Context, ref Ref) (*unstructured.Unstructured, error) {
	object, err := c.get(ctx, ref)
	if errors.Is(err, ErrNotServed) {
		object, err = c.getAnyVersion(ctx, ref)
	}
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	return object, err
}

func (c *Client) getAnyVersion(ctx context.Context, ref Ref) (*unstructured.Unstructured, error) {
	resource, err := c.AnyVersion(ctx, ref.GroupKind())
	if err != nil {
		return nil, err
	}
	ref.APIVersion = resource.GroupVersion().String()
	object, err := c.get(ctx, ref)
	if errors.Is(err, ErrNotServed) {
		// Discovery has just listed the kind, so the 404 is not to be believed.
		return nil, errStray404
	}
	return object, err
}

func (c *Client) get(ctx context.Context, ref Ref) (*unstructured.Unstructured, error) {
	return c.call(ctx, ref, func(ctx context.Context, objects dynamic.ResourceInterface) (*unstructured.Unstructured, error) {
		return objects.Get(ctx, ref.Name, metav1.GetOptions{})
	})
}

// Create stores a new object.
func (c *Client) Create(ctx context.Context, object *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	return c.call(ctx, RefOf(object), func(ctx context.Context, objects dynamic.ResourceInterface) (*unstructured.Unstructured, error) {
		return objects.Create(ctx, object, metav1.CreateOptions{FieldManager: FieldManager, DryRun: c.dryRun})
	})
}

// Update replaces an object's content.
func (c *Client) Update(ctx context.Context, object *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	return c.call(ctx, RefOf(object), func(ctx context.Context, objects dynamic.ResourceInterface) (*unstructured.Unstructured, error) {
		return objects.Update(ctx, object, metav1.UpdateOptions{FieldManager: FieldManager, DryRun: c.dryRun})
	})
}

// Patch sends a patch. One that is a server-side apply takes over any field that another manager holds.
func (c *Client) Patch(ctx context.Context, ref Ref, format types.PatchType, patch []byte) (*unstructured.Unstructured, error) {
	options := metav1.PatchOptions{FieldManager: FieldManager, DryRun: c.dryRun}
	if format == types.ApplyPatchType {
		options.Force = new(true)
	}
	return c.call(ctx, ref, func(ctx context.Context, objects dynamic.ResourceInterface) (*unstructured.Unstructured, error) {
		return objects.Patch(ctx, ref.Name, format, patch, options)
	})
}

// Label sets an object's labels, and removes those whose value is nil.
func (c *Client) Label(ctx context.Context, ref Ref, labels map[string]*string) (*unstructured.Unstructured, error) {
	patch, err := json.Marshal(map[string]map[string]map[string]*string{"metadata": {"labels": labels}})
	if err != nil {
		return nil, err
	}
	return c.Patch(ctx, ref, types.MergePatchType, patch)
}

// request is one call of the dynamic client.
type request func(context.Context, dynamic.ResourceInterface) (*unstructured.Unstructured, error)

// call finds where an object's kind is served, and makes a request there.
func (c *Client) call(ctx context.Context, ref Ref, send request) (*unstructured.Unstructured, error) {
	resource, err := c.Resource(ctx, ref.GroupVersionKind())
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	object, err := send(ctx, c.objects(resource, ref.Namespace))
	if isUnknownPath(err) {
		c.kinds.forget(resource.GroupVersion())
		return nil, notServed(ref.GroupVersionKind())
	}
	return object, err
}

// objects addresses a resource in one namespace, or in all if namespace is empty.
func (c *Client) objects(resource Resource, namespace string) dynamic.ResourceInterface {
	all := c.dynamic.Resource(resource.GroupVersionResource)
	if resource.Namespaced {
		return all.Namespace(namespace)
	}
	return all
}

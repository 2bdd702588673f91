package kube

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
)

// FieldManager is the name that berth's fields go by in managedFields.
const FieldManager = "berth"

const requestTimeout = time.Minute

// Client talks to one cluster as one user.
type Client struct {
	rest   *rest.RESTClient
	kinds  *Kinds
	dryRun bool
}

// NewClient returns a client, and makes no request. With a nil httpClient it builds one from config.
func NewClient(config *rest.Config, httpClient *http.Client, kinds *Kinds) (_ *Client, err error) {
	config = dynamic.ConfigFor(config)
	config.WarningHandlerWithContext = warningsToContext{}
	if config.QPS == 0 {
		// Callers bound their concurrency, and the server has its own fairness.
		config.QPS = -1
	}
	if httpClient == nil {
		if httpClient, err = rest.HTTPClientFor(config); err != nil {
			return nil, err
		}
	}
	client, err := rest.UnversionedRESTClientForConfigAndClient(config, httpClient)
	return &Client{rest: client, kinds: kinds}, err
}

// DryRun returns a client whose writes the server checks and does not store.
func (c *Client) DryRun() *Client { return &Client{rest: c.rest, kinds: c.kinds, dryRun: true} }

// Get returns an object, in another version if ref's is no longer served.
// It returns nil if the object, or its whole kind, is not there.
func (c *Client) Get(ctx context.Context, ref Ref) (*unstructured.Unstructured, error) {
	object, err := c.get(ctx, ref)
	if errors.Is(err, ErrNotServed) {
		var other Resource
		if other, err = c.AnyVersion(ctx, ref.GroupKind()); err == nil {
			ref.APIVersion = other.GroupVersion().String()
			object, err = c.get(ctx, ref)
		}
	}
	if errors.Is(err, ErrNotServed) || apierrors.IsNotFound(err) {
		return nil, nil
	}
	return object, err
}

func (c *Client) get(ctx context.Context, ref Ref) (*unstructured.Unstructured, error) {
	return c.call(ctx, ref, c.rest.Get().Name(ref.Name))
}

// List returns the objects that match a label selector, in every namespace if namespace is empty.
func (c *Client) List(ctx context.Context, resource Resource, namespace, selector string) ([]unstructured.Unstructured, error) {
	body, err := send(ctx, address(c.rest.Get(), resource, namespace).Param("labelSelector", selector))
	if err != nil {
		return nil, err
	}
	var list unstructured.UnstructuredList
	err = list.UnmarshalJSON(body)
	return list.Items, err
}

// Create stores a new object.
func (c *Client) Create(ctx context.Context, object *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	return c.write(ctx, object, c.rest.Post())
}

// Update replaces an object's content.
func (c *Client) Update(ctx context.Context, object *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	return c.write(ctx, object, c.rest.Put().Name(object.GetName()))
}

func (c *Client) write(ctx context.Context, object *unstructured.Unstructured, request *rest.Request) (*unstructured.Unstructured, error) {
	body, err := json.Marshal(object.Object)
	if err != nil {
		return nil, err
	}
	return c.call(ctx, RefOf(object), c.writing(request).Body(body))
}

// Patch sends a JSON patch or a merge patch.
func (c *Client) Patch(ctx context.Context, ref Ref, format types.PatchType, patch []byte) (*unstructured.Unstructured, error) {
	return c.call(ctx, ref, c.writing(c.rest.Patch(format)).Name(ref.Name).Body(patch))
}

// Label sets an object's labels, and removes those whose value is nil.
func (c *Client) Label(ctx context.Context, ref Ref, labels map[string]*string) (*unstructured.Unstructured, error) {
	patch, err := json.Marshal(map[string]map[string]map[string]*string{"metadata": {"labels": labels}})
	if err != nil {
		return nil, err
	}
	return c.Patch(ctx, ref, types.MergePatchType, patch)
}

// Delete deletes an object if it meets the preconditions, and leaves its dependents to
// the garbage collector. It reports whether the object is gone already.
func (c *Client) Delete(ctx context.Context, ref Ref, only metav1.Preconditions) (gone bool, err error) {
	options := metav1.DeleteOptions{
		Preconditions:     &only,
		PropagationPolicy: new(metav1.DeletePropagationBackground),
	}
	if c.dryRun {
		options.DryRun = []string{metav1.DryRunAll}
	}
	body, err := json.Marshal(options)
	if err != nil {
		return false, err
	}
	answer, err := c.call(ctx, ref, c.rest.Delete().Name(ref.Name).Body(body))
	if err != nil {
		if apierrors.IsNotFound(err) {
			return true, nil
		}
		return false, err
	}
	return answer.GetDeletionTimestamp() == nil, nil
}

func (c *Client) writing(request *rest.Request) *rest.Request {
	if c.dryRun {
		request.Param("dryRun", metav1.DryRunAll)
	}
	return request.Param("fieldManager", FieldManager)
}

func (c *Client) call(ctx context.Context, ref Ref, request *rest.Request) (*unstructured.Unstructured, error) {
	resource, err := c.Resource(ctx, ref.GroupVersionKind())
	if err != nil {
		return nil, err
	}
	body, err := send(ctx, address(request, resource, ref.Namespace))
	if isUnknownPath(err) {
		c.kinds.set(resource.GroupVersion(), nil)
		return nil, fmt.Errorf("%w %s %s", ErrNotServed, ref.APIVersion, ref.Kind)
	} else if err != nil {
		return nil, err
	}
	var object unstructured.Unstructured
	return &object, object.UnmarshalJSON(body)
}

// isUnknownPath tells a 404 for a resource that has gone since discovery from one for an object.
func isUnknownPath(err error) bool {
	status, ok := errors.AsType[*apierrors.StatusError](err)
	if !ok || !apierrors.IsNotFound(err) {
		return false
	}
	details := status.ErrStatus.Details
	return details == nil || details.Name == "" || apierrors.IsUnexpectedServerError(err)
}

func address(request *rest.Request, resource Resource, namespace string) *rest.Request {
	return request.AbsPath(prefix(resource.GroupVersion())...).
		NamespaceIfScoped(namespace, resource.Namespaced && namespace != "").
		Resource(resource.Resource)
}

func send(ctx context.Context, request *rest.Request) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	// Retrying would sleep, and callers come back by themselves.
	result := request.MaxRetries(0).Do(ctx)
	if err := result.Error(); err != nil {
		return nil, err
	}
	return result.Raw()
}

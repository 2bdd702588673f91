// Package scene sets up, on a real API server, what nodes and controllers
// would: ReplicaSets, pods with their statuses, and events. The test cluster
// runs none of those. Objects and statuses are written as YAML.
package scene

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/yaml"

	"berth.dev/berth/internal/testbed/cluster"
)

// Object is an object as the API server returned it.
type Object = *unstructured.Unstructured

// Scene is a namespace of a test's own. Any failure ends the test.
type Scene struct {
	Cluster   *cluster.Cluster
	Namespace string

	t      testing.TB
	client client.Client
}

// counter makes names unique, and puts rollouts and events in order.
var counter atomic.Int64

// New returns a scene in a new namespace.
func New(t testing.TB, c *cluster.Cluster) Scene {
	t.Helper()
	return In(t, c, fmt.Sprintf("scene-%d", counter.Add(1)))
}

// In returns a scene in the named namespace, which it creates if need be.
func In(t testing.TB, c *cluster.Cluster, namespace string) Scene {
	t.Helper()
	// Without a logger, controller-runtime prints a stack trace after half a minute.
	log.SetLogger(logr.Discard())
	admin, err := client.New(c.Config, client.Options{})
	if err != nil {
		t.Fatal(err)
	}
	s := Scene{Cluster: c, Namespace: namespace, t: t, client: admin}
	s.Create(`{apiVersion: v1, kind: Namespace, metadata: {name: ` + namespace + `}}`)
	// A pod is refused until its account exists.
	s.Create(`{apiVersion: v1, kind: ServiceAccount, metadata: {name: default}}`)
	return s
}

// Create applies an object in the scene's namespace.
func (s Scene) Create(text string, owners ...Object) Object {
	s.t.Helper()
	object := &unstructured.Unstructured{}
	s.check(object.UnmarshalJSON(s.json(text)))
	object.SetNamespace(s.Namespace)
	object.SetOwnerReferences(references(owners))
	s.check(s.client.Apply(s.t.Context(), client.ApplyConfigurationFromUnstructured(object), client.FieldOwner("scene"), client.ForceOwnership))
	return object
}

// Get returns an object that someone else has made, once it is there.
func (s Scene) Get(apiVersion, kind, name string) Object {
	s.t.Helper()
	object := &unstructured.Unstructured{}
	object.SetAPIVersion(apiVersion)
	object.SetKind(kind)
	s.await(func() error {
		return s.client.Get(s.t.Context(), client.ObjectKey{Namespace: s.Namespace, Name: name}, object)
	})
	return object
}

// SetStatus merges fields, the inside of a YAML flow mapping, into an object's status.
func (s Scene) SetStatus(object Object, fields string) {
	s.t.Helper()
	patch := client.RawPatch(types.MergePatchType, s.json("{status: {"+fields+"}}"))
	s.check(s.client.Status().Patch(s.t.Context(), object, patch))
}

// Delete deletes an object.
func (s Scene) Delete(object Object) {
	s.t.Helper()
	s.check(s.client.Delete(s.t.Context(), object))
}

// User returns the connection of someone who may read these resources, in this namespace alone.
func (s Scene) User(resources ...string) *rest.Config {
	s.t.Helper()
	name := fmt.Sprintf("reader-%d", counter.Add(1))
	s.Create(fmt.Sprintf(`{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: %s},
		rules: [{apiGroups: ["*"], resources: [serviceaccounts, %s], verbs: [get, list, watch]}]}`, name, strings.Join(resources, ", ")))
	s.Create(fmt.Sprintf(`{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: %[1]s},
		roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: %[1]s}, subjects: [{kind: User, name: %[1]s}]}`, name))
	config := rest.CopyConfig(s.Cluster.Config)
	config.Impersonate.UserName = name

	// The server learns of a new role a moment later.
	user, err := client.New(config, client.Options{})
	s.check(err)
	account := s.Get("v1", "ServiceAccount", "default")
	s.await(func() error { return user.Get(s.t.Context(), client.ObjectKeyFromObject(account), account) })
	return config
}

// await repeats try until it succeeds.
func (s Scene) await(try func() error) {
	s.t.Helper()
	var last error
	_ = wait.PollUntilContextTimeout(s.t.Context(), 20*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) {
		last = try()
		return last == nil, nil
	})
	s.check(last)
}

func (s Scene) json(text string) []byte {
	s.t.Helper()
	// Go source is indented with tabs, which YAML refuses.
	data, err := yaml.YAMLToJSON([]byte(strings.ReplaceAll(text, "\t", " ")))
	s.check(err)
	return data
}

func (s Scene) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

package drift_test

import (
	"context"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/metadata"

	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/controller/drift"
	"berth.dev/berth/internal/packaging/cluster/kube"
	"berth.dev/berth/internal/packaging/deploy"
	"berth.dev/berth/internal/packaging/deploy/inventory"
	"berth.dev/berth/internal/testbed/cluster"
)

func TestMain(m *testing.M) { cluster.Main(m) }

func TestAnEditFromBeforeAnAppIsTrackedWakesIt(t *testing.T) {
	ctx := t.Context()
	config := cluster.Shared(t).Config
	client, err := kube.NewClient(config, nil, kube.NewKinds())
	if err != nil {
		t.Fatal(err)
	}
	apps := []types.NamespacedName{{Namespace: "default", Name: "starts-the-watch"}, {Namespace: "default", Name: "joins-it"}}
	inventories := map[types.NamespacedName]*inventory.Inventory{}
	for _, app := range apps {
		inventories[app] = installAndEdit(ctx, t, client, dynamic.NewForConfigOrDie(config), app)
	}
	woken := make(chan types.NamespacedName, 16)
	watcher := drift.New(ctx, metadata.NewForConfigOrDie(config), func(app types.NamespacedName) { woken <- app })
	for _, app := range apps {
		for !watcher.Track(ctx, app, inventories[app], client) {
			t.Log("the first list is slow")
		}
		// Once the kind is listed, the wake has happened or never will.
		if len(woken) == 0 || <-woken != app {
			t.Errorf("%s was not woken", app)
		}
	}
}

// installAndEdit gives an App one ConfigMap, which someone else then changes.
func installAndEdit(ctx context.Context, t *testing.T, client *kube.Client, someone dynamic.Interface, name types.NamespacedName) *inventory.Inventory {
	var desired deploy.Desired
	var err error
	desired.Objects, err = manifest.Parse([]byte("{apiVersion: v1, kind: ConfigMap, metadata: {name: " + name.Name + "}, data: {k: v}}"))
	if err != nil {
		t.Fatal(err)
	}
	app := deploy.App{Client: client, Namespace: name.Namespace, Name: name.Name}
	result, err := app.Sync(ctx, &inventory.Inventory{Owner: inventory.NewOwner(name.Namespace, name.Name)}, desired)
	if err != nil {
		t.Fatal(err)
	}
	resource, err := client.AnyVersion(ctx, kube.ConfigMap)
	if err != nil {
		t.Fatal(err)
	}
	configMaps := someone.Resource(resource.GroupVersionResource).Namespace(name.Namespace)
	_, err = configMaps.Patch(ctx, name.Name, types.MergePatchType, []byte(`{"data": {"k": "edited"}}`), metav1.PatchOptions{FieldManager: "someone"})
	if err != nil {
		t.Fatal(err)
	}
	return result.Inventory
}

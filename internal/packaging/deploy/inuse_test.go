package deploy_test

import (
	"strings"
	"testing"

	"berth.dev/berth/internal/packaging/deploy"
)

const widgetDefinition = "CustomResourceDefinition/widgets.NS.example.com"

func TestADefinitionStaysWhileOthersHaveObjectsOfIt(t *testing.T) {
	f := newFixture(t)
	f.apply(widgetCRD, widget("ours"), configMap("a", ""))
	f.create(widget("theirs"))
	f.wantPlan(f.diff(configMap("a", "")), "delete Widget NS/ours", "orphan CustomResourceDefinition widgets.NS.example.com")
	f.wantText(strings.Join(f.apply(configMap("a", "")).Warnings, "\n"), "Widget NS/theirs, which is not this App's", "--dangerous-delete-in-use-resources")
	f.wantPresent("Widget/theirs", widgetDefinition)

	f.apply(widgetCRD)
	f.options("--dangerous-delete-in-use-resources")
	f.deleteAll()
	f.wantAbsent(widgetDefinition)
}

func TestADefinitionGoesIfItsObjectsAreOnlyChildrenOfTheApps(t *testing.T) {
	f := newFixture(t)
	f.apply(widgetCRD, widget("parent"))
	f.create(widget("child, ownerReferences: [{apiVersion: NS.example.com/v1, kind: Widget, name: parent, uid: " + f.field("Widget/parent", "metadata.uid") + "}]"))
	f.wantPlan(f.diff(configMap("a", "")), "create ConfigMap NS/a", "delete Widget NS/parent", "delete CustomResourceDefinition widgets.NS.example.com")
	f.deleteAll()
	f.wantAbsent(widgetDefinition)
}

func TestANamespaceStaysWhileItHoldsAnotherAppsObjects(t *testing.T) {
	f := newFixture(t)
	f.options("--wait=false")
	namespace := func(name string) string {
		return "{apiVersion: v1, kind: Namespace, metadata: {name: NS-" + name + "}}"
	}
	f.apply(namespace("shared"), namespace("kept"), namespace("own"), configMap("a, namespace: NS-own", ""),
		configMap("data, namespace: NS-kept, annotations: {helm.sh/resource-policy: keep}", ""))
	f.neighbour("guest").apply(account("guest, namespace: NS-shared"))
	f.wantText(strings.Join(f.apply(configMap("a", "")).Warnings, "\n"), "Namespace NS-shared is left", "ServiceAccount NS-shared/guest")
	f.wantPresent("Namespace/NS-shared", "Namespace/NS-kept")
	f.wantAbsent("Namespace/NS-own")
}

func TestAnObjectWhoseKindIsNotServedJustNowIsNotForgotten(t *testing.T) {
	f := newFixture(t)
	operator := f.neighbour("operator")
	operator.apply(widgetCRD)
	f.eventually(func() string { return f.step(f.desired(widget("w"))).Summary() })
	operator.apply(strings.Replace(widgetCRD, "served: true", "served: false", 1))
	f.eventually(func() string {
		if live, err := f.admin.Get(f.ctx, f.ref("Widget/w")); live != nil || err != nil {
			return "it is still served"
		}
		return ""
	})
	f.eventually(func() string {
		result := f.keep(f.Delete(f.ctx, f.inv))
		f.wantState(result, deploy.Progressing)
		if !strings.Contains(result.Summary(), "serves no version") {
			return result.Summary()
		}
		return ""
	})
	operator.apply(widgetCRD)
	f.deleteAll()
	f.wantAbsent("Widget/w")
}

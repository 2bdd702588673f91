package deploy_test

import (
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	goyaml "go.yaml.in/yaml/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"berth.dev/berth/internal/packaging/cluster/kube"
	"berth.dev/berth/internal/packaging/deploy"
	"berth.dev/berth/internal/packaging/deploy/kapp"
)

// workload builds a Deployment, StatefulSet or DaemonSet named web. Each other argument is more fields.
func workload(kind, spec, pod, container string) string {
	if !strings.Contains(container, "image:") {
		container = fields(`image: "web:1"`, container)
	}
	template := fmt.Sprintf("template: {metadata: {labels: {app: web}}, spec: {%s}}", fields("containers: [{name: main, "+container+"}]", pod))
	return object("apps/v1", kind, "spec: {"+fields("selector: {matchLabels: {app: web}}", template, spec)+"}")
}

// object builds an object named web.
func object(apiVersion, kind, content string) string {
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: web}, %s}", apiVersion, kind, content)
}

// fields joins those that are not empty.
func fields(all ...string) string {
	var given []string
	for _, field := range all {
		if field != "" {
			given = append(given, field)
		}
	}
	return strings.Join(given, ", ")
}

// widgetsWith builds the definition of Widget from the schema of its spec.
func widgetsWith(spec string) string {
	return strings.Replace(widgetCRD, "x-kubernetes-preserve-unknown-fields: true", "properties: {spec: {type: object, "+spec+"}}", 1)
}

func widgetWith(spec string) string { return object("NS.example.com/v1", "Widget", "spec: {"+spec+"}") }

func (f *fixture) parse(doc string) *unstructured.Unstructured {
	parsed := must(f.stream(doc)[0].Unstructured())
	parsed.SetNamespace(f.Namespace)
	return parsed
}

// live returns the object that a manifest stands for.
func (f *fixture) live(doc string) *unstructured.Unstructured {
	return must(f.admin.Get(f.ctx, kube.RefOf(f.parse(doc))))
}

// patchAs patches the object that a manifest stands for. A list is a JSON patch, and a map a merge patch.
func (f *fixture) patchAs(manager, doc, patch string) error {
	format := types.MergePatchType
	if strings.HasPrefix(patch, "[") {
		format = types.JSONPatchType
	}
	ref := kube.RefOf(f.parse(doc))
	_, err := f.resource(ref).Patch(f.ctx, ref.Name, format, must(yaml.YAMLToJSON([]byte(patch))), metav1.PatchOptions{FieldManager: manager})
	return err
}

func (f *fixture) mustPatchAs(manager, doc, patch string) {
	f.Helper()
	if err := f.patchAs(manager, doc, patch); err != nil {
		f.Fatal(err)
	}
}

// applyAs is another manager's server-side apply.
func (f *fixture) applyAs(manager, doc string) {
	body := f.parse(doc)
	must(f.resource(kube.RefOf(body)).Apply(f.ctx, body.GetName(), body, metav1.ApplyOptions{FieldManager: manager, Force: true}))
}

// allocated are the fields in which two installs differ.
var allocated = []string{"spec.clusterIP", "spec.clusterIPs", "spec.ports.*.nodePort", "spec.healthCheckNodePort"}

// printed prints an object's content.
func printed(object *unstructured.Unstructured, without ...string) string {
	object = object.DeepCopy()
	for _, pattern := range append(without, "metadata", "status") {
		for _, path := range kapp.NewPath(pattern).Expand(object.Object) {
			path.Remove(object.Object)
		}
	}
	return string(must(goyaml.Marshal(object.Object)))
}

// wantFresh compares a live object with what the server makes of a plain create of a manifest.
func (f *fixture) wantFresh(doc string) {
	f.Helper()
	twin := f.parse(doc)
	twin.SetName("twin")
	want := printed(must(f.admin.DryRun().Create(f.ctx, twin)), allocated...)
	if got := printed(f.live(doc), allocated...); got != want {
		f.Fatalf("the object is not what an install gives:\n%s\nof %s", udiff.Unified("install", "live", want, got), doc)
	}
}

// deployAsShown applies as the command line does. It checks that the last object changes
// as its diff says, in one generation, and that nothing is left to do afterwards.
func (f *fixture) deployAsShown(docs ...string) deploy.Result {
	f.Helper()
	doc := docs[len(docs)-1]
	before := f.live(doc)
	plan := f.diff(docs...)
	if err := plan.Err(); err != nil {
		f.Fatalf("%v\nfor %s", err, doc)
	}
	result := f.keep(f.Apply(f.ctx, plan))
	if result.State() == deploy.Failed {
		f.Fatalf("%s\nfor %s", result.Summary(), doc)
	}
	if !f.inv.Settled {
		f.apply(docs...)
	}
	after := f.live(doc)
	if before != nil {
		f.wantShown(plan, before, after)
		// A NetworkPolicy with an empty list gets a new generation at any write.
		if after.GetGeneration() > before.GetGeneration()+1 && after.GetKind() != "NetworkPolicy" {
			f.Fatalf("the generation went from %d to %d", before.GetGeneration(), after.GetGeneration())
		}
	}
	f.wantPlan(f.diff(docs...))
	return result
}

// wantShown checks that a plan's diff has each line that changed in an object's content, and no other.
func (f *fixture) wantShown(plan *deploy.Plan, before, after *unstructured.Unstructured) {
	f.Helper()
	// Each line counts once for being added, and minus once for being removed.
	balance := map[string]int{}
	for line := range strings.Lines(printed(after)) {
		balance[line]++
	}
	for line := range strings.Lines(printed(before)) {
		balance[line]--
	}
	diff := ""
	for _, change := range plan.Changes {
		if change.ID == kube.RefOf(after).ID() {
			diff = change.Diff
		}
	}
	for line := range strings.Lines(diff) {
		balance[line[1:]] += map[byte]int{'+': -1, '-': 1}[line[0]]
	}
	metadata := string(must(goyaml.Marshal([]any{before.Object["metadata"], after.Object["metadata"]})))
	for line, count := range balance {
		isAllocated := strings.Contains(line, "odePort:") || strings.Contains(line, "clusterIP:") || strings.Contains(line, "- 10.96.")
		if count != 0 && !isAllocated && !strings.Contains(metadata, strings.TrimSpace(line)) {
			f.Fatalf("the diff is wrong about %q:\n%s\nThe apply did:\n%s", line, diff, udiff.Unified("before", "after", printed(before), printed(after)))
		}
	}
}

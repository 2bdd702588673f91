package deploy_test

import (
	"fmt"
	"strings"
	"testing"

	"berth.dev/berth/internal/packaging/deploy"
)

// awaitDefinition waits until the server would give a new Widget that spec.
func (f *fixture) awaitDefinition(doc, spec string) {
	twin := f.parse(doc)
	twin.SetName("twin")
	f.eventually(func() string {
		created, err := f.admin.DryRun().Create(f.ctx, twin)
		if err != nil || fmt.Sprint(created.Object["spec"]) != spec {
			return fmt.Sprint("a new Widget is ", created, err)
		}
		return ""
	})
}

func TestANullMeansWhatItDoesToACreate(t *testing.T) {
	f := newFixture(t)
	crd := widgetsWith(`properties: {size: {type: integer, default: 7}, note: {type: string}, tags: {type: array, items: {type: string}},
  optional: {type: string, nullable: true}, values: {type: object, x-kubernetes-preserve-unknown-fields: true},
  labels: {type: object, additionalProperties: {type: string}}, parts: {type: array, items: {type: object, properties: {a: {type: string}}}}}`)
	nulls := widgetWith("size: null, note: null, tags: null, optional: null, values: {a: null}, labels: {a.b: null}, parts: [{a: null}]")
	values := widgetWith("size: 1, note: x, tags: [x], optional: x, values: {a: {b: x}}, labels: {a.b: x}, parts: [{a: x}]")
	for _, doc := range []string{nulls, values, nulls, values, widgetWith("labels: null, values: null"), values, widgetWith("labels: {}, values: {}")} {
		f.deployAsShown(crd, doc)
		f.wantFresh(doc)
	}
	f.mustPatchAs("autoscaler", nulls, "spec: {size: 9}")
	f.deployAsShown(crd, nulls)
	f.wantField("Widget/web", "spec.size", "9")
}

func TestANullInABuiltinMapIsAnEmptyValue(t *testing.T) {
	f := newFixture(t)
	doc := configMap("web", "a: null")
	f.apply(doc)
	f.edit("ConfigMap/web", "data: {a: edited}")
	f.deployAsShown(doc)
	f.wantFresh(doc)
}

func TestACustomResourceFollowsItsDefinition(t *testing.T) {
	f := newFixture(t)
	doc := widgetWith("size: 1, colour: red")
	f.apply(widgetsWith("properties: {size: {type: integer}, mode: {type: string, default: old}}"), doc)
	for _, step := range []struct{ mode, want string }{
		{"{type: string, default: new}", "map[colour:red mode:new size:1]"},
		{"{type: string}", "map[colour:red size:1]"},
	} {
		crd := widgetsWith("properties: {size: {type: integer}, colour: {type: string}, mode: " + step.mode + "}")
		f.wantText(f.step(f.desired(crd, doc)).Summary(), "waits for the change to its CustomResourceDefinition")
		f.awaitDefinition(doc, step.want)
		f.apply(crd, doc)
		f.wantField("Widget/web", "spec", step.want)
	}
}

func TestACustomResourceMayUseWhatItsDefinitionGains(t *testing.T) {
	f := newFixture(t)
	f.apply(widgetsWith("properties: {mode: {type: string, enum: [a]}}"), widgetWith("mode: a"))
	for _, step := range []struct{ properties, spec, want string }{
		{"mode: {type: string, enum: [a]}, colour: {type: string}", "mode: a, colour: red", "map[colour:red mode:a]"},
		{"mode: {type: string, enum: [a, b]}, size: {type: integer}", "mode: b, size: 1", "map[mode:b size:1]"},
	} {
		result := f.deployAsShown(widgetsWith("properties: {"+step.properties+"}"), widgetWith(step.spec))
		f.wantField("Widget/web", "spec", step.want)
		if len(result.Warnings) > 0 {
			t.Errorf("the warnings are %q", result.Warnings)
		}
	}
}

func TestOneOfsAndImmutableDefaultsInACustomResource(t *testing.T) {
	f := newFixture(t)
	crd := func(zone string) string {
		return widgetsWith(`x-kubernetes-validations: [{rule: "!(has(self.git) && has(self.http))"}], properties: {git: {type: string}, http: {type: string},
  size: {type: integer}, zone: {type: string, default: ` + zone + `, x-kubernetes-validations: [{rule: self == oldSelf}]}}`)
	}
	doc := widgetWith("git: a")
	f.apply(crd("east"), doc)
	f.apply(crd("west"), doc)
	f.mustPatchAs("kubectl-edit", doc, "spec: {git: null, http: b, size: 3}")
	f.deployAsShown(crd("west"), doc)
	f.wantField("Widget/web", "spec", "map[git:a size:3 zone:east]")
}

func TestAnAPIVersionThatIsGoneDoesNotStopAnApply(t *testing.T) {
	f := newFixture(t)
	const schema = "served: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}"
	old := strings.Replace(widgetWith("a: 1, b: 1"), "/v1", "/v1beta1", 1)
	f.apply(strings.Replace(widgetCRD, "versions: [", "versions: [{name: v1beta1, storage: false, "+schema+"}, ", 1), old)
	f.mustPatchAs("operator", old, "spec: {theirs: 1}")
	f.mustPatchAs("operator", widgetWith(""), "spec: {also: 1}")
	f.apply(widgetCRD, widgetWith("a: 1, b: 1"))
	f.eventually(func() string {
		if f.patchAs("operator", old, "{}") == nil {
			return "the old version is still served"
		}
		return ""
	})
	f.deployAsShown(widgetCRD, widgetWith("a: 2"))
	f.wantField("Widget/web", "spec", "map[a:2 also:1 theirs:1]")
	f.wantDrift("")
}

func TestControlCharactersSurvive(t *testing.T) {
	f := newFixture(t)
	action := "create"
	for _, text := range []string{`\0\a\e[0m\x7f`, `\x80\x85\x9f\xa0 \u2028\u2029\ufeff\ufffe\uffff\U0001F600\r\n\t`} {
		doc := configMap("web", `k: "`+text+`"`)
		f.wantText(f.wantPlan(f.diff(doc), action+" ConfigMap NS/web"), `+  k: "\`)
		f.apply(doc)
		f.wantFresh(doc)
		action = "update"
	}
}

func TestAnAutoscalersReplicasInACustomResourceStay(t *testing.T) {
	f := newFixture(t)
	crd := widgetsWith("properties: {note: {type: string}, size: {type: integer, default: 1}}")
	crd = strings.Replace(crd, "served: true", "served: true, subresources: {scale: {specReplicasPath: .spec.size, statusReplicasPath: .status.size}}", 1)
	f.apply(crd, widgetWith("note: a"))
	f.edit("Widget/web", "spec: {replicas: 5}", "scale")
	f.deployAsShown(crd, widgetWith("note: b"))
	f.wantField("Widget/web", "spec", "map[note:b size:5]")
}

func TestGenerateNameIsRefusedWithTheWayOut(t *testing.T) {
	f := newFixture(t)
	_, err := f.try(f.desired("{apiVersion: v1, kind: ConfigMap, metadata: {generateName: web-}}"))
	if err == nil {
		t.Fatal("the object was accepted")
	}
	f.wantText(err.Error(), "ConfigMap", `generateName "web-"`, "give it a metadata.name")
}

func TestADryRunThatAnEarlierChangeWouldLetPassIsExcused(t *testing.T) {
	f := newFixture(t)
	limit := func(cpu string) string {
		return object("v1", "LimitRange", "spec: {limits: [{type: Container, max: {cpu: "+cpu+"}}]}")
	}
	pod := func(spec, cpu string) string {
		return object("v1", "Pod", "spec: {"+spec+", containers: [{name: main, image: web, resources: {limits: {cpu: "+cpu+"}}}]}")
	}
	const class = "{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: NS}, value: 1}"
	f.apply(limit("1"), account("a"))
	for _, docs := range [][]string{
		{limit("2"), account("a"), pod("serviceAccountName: a", "2")},
		{limit("1"), account("web"), pod("serviceAccountName: web", "1")},
		{limit("1"), account("a"), class, pod("serviceAccountName: a, priorityClassName: NS", "1")},
	} {
		if err := f.diff(docs...).Err(); err != nil {
			t.Error(err)
		}
	}
	// A change that has nothing to do with the refusal excuses nothing.
	plan := f.diff(limit("1"), account("a"), configMap("web", ""), pod("serviceAccountName: a, priorityClassName: missing", "1"))
	if plan.Slots[0].State != deploy.Failed {
		t.Error("a Pod whose class is missing was excused")
	}
}

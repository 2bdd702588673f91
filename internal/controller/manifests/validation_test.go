package manifests

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/controller/controllertest"
	"berth.dev/berth/internal/testbed/cluster"
)

const (
	app        = `{apiVersion: kappctrl.k14s.io/v1alpha1, kind: App, metadata: {name: %s}, spec: {%s}}`
	install    = `{apiVersion: packaging.carvel.dev/v1alpha1, kind: PackageInstall, metadata: {name: %s}, spec: {%s}}`
	repository = `{apiVersion: packaging.carvel.dev/v1alpha1, kind: PackageRepository, metadata: {name: %s}, spec: {%s}}`
	pkg        = `{apiVersion: data.packaging.carvel.dev/v1alpha1, kind: Package, metadata: {name: %s}, spec: {template: {spec: {%s}}}}`
)

// faults holds, for each rule, a spec that breaks it, and an edit that still does.
var faults = []struct{ kind, spec, edited, message string }{
	{app, `template: [{ytt: {}, cue: {}}]`, `template: [{kbld: {}}, {ytt: {strict: true}, cue: {}}]`, "more than one engine"},
	{app, `template: [{name: a}]`, `template: [{name: b}]`, "no engine"},
	{app, `fetch: [{git: {}, http: {}}]`, `fetch: [{git: {ref: main}, http: {}}]`, "more than one kind of source"},
	{app, `fetch: [{path: a}]`, `fetch: [{path: b}]`, "no source"},
	{pkg, `template: [{ytt: {}, helmTemplate: {}}]`, `template: [{ytt: {}, helmTemplate: {path: a}}]`, "more than one engine"},
	{install, `serviceAccountName: a`, `noopDelete: true`, "refName is missing"},
	{
		install,
		`packageRef: {refName: a}, values: [{inline: {a: 1}, secretRef: {name: a}}]`,
		`packageRef: {refName: a}, values: [{inline: {a: 2}, secretRef: {name: a}}]`,
		"more than one source of values",
	},
	{repository, `fetch: {}`, `fetch: {git: {}, http: {}}`, "exactly one"},
}

// tryApply returns the API server's refusal, or nil.
func tryApply(t *testing.T, c *cluster.Cluster, stream string, flags ...string) error {
	cmd := c.Command(t, "kubectl", append([]string{"apply", "-f", "-"}, flags...)...)
	cmd.Stdin = strings.NewReader("---\n" + stream)
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	return nil
}

func TestAFaultIsRefusedUnlessItIsStoredAlready(t *testing.T) {
	c := cluster.Shared(t)
	var stored, edited []string
	for i, fault := range faults {
		stored = append(stored, fmt.Sprintf(fault.kind, fmt.Sprint("stored", i), fault.spec))
		edited = append(edited, fmt.Sprintf(fault.kind, fmt.Sprint("stored", i), fault.edited))
	}

	// The first release's CRDs had no rules.
	apply(t, c)
	for _, crd := range strings.Fields(c.Kubectl(t, "", "get", "crd", "-o", "name")) {
		c.Kubectl(t, "", "patch", crd, "--type=json", "-p", `[{"op": "replace", "path": "/spec/versions/0/schema/openAPIV3Schema",
			"value": {"type": "object", "properties": {"spec": {"type": "object",
			"x-kubernetes-preserve-unknown-fields": true, "properties": {"refName": {"type": "string"}}}}}}]`)
	}
	controllertest.Eventually(t, func() error { return tryApply(t, c, strings.Join(stored, "\n---\n"), "--validate=false") })

	apply(t, c)
	for _, fault := range faults {
		controllertest.Eventually(t, func() error {
			err := tryApply(t, c, fmt.Sprintf(fault.kind, "new", fault.spec), "--dry-run=server")
			if err == nil || !strings.Contains(err.Error(), fault.message) {
				return fmt.Errorf("%s: got %s, want a refusal with %q", fault.spec, fmt.Sprint(err), fault.message)
			}
			return nil
		})
	}
	if err := tryApply(t, c, strings.Join(edited, "\n---\n")); err != nil {
		t.Errorf("a stored object cannot be updated: %v", err)
	}

	// Once it is mended, it cannot be broken again.
	if err := tryApply(t, c, fmt.Sprintf(app, "stored0", `template: [{ytt: {}}]`)); err != nil {
		t.Error(err)
	}
	if tryApply(t, c, stored[0]) == nil {
		t.Error("a valid App was given two engines")
	}
}

// The rules spell out the engines and the sources, so a new one could be forgotten there.
func TestEveryEngineAndSourceIsAccepted(t *testing.T) {
	c := cluster.Shared(t)
	apply(t, c)
	alone := func(goType reflect.Type, settings ...string) string {
		var items []string
		for field := range goType.Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if field.Type.Kind() == reflect.Pointer && field.Type.Elem().Kind() == reflect.Struct && !slices.Contains(settings, name) {
				items = append(items, "{"+name+": {}}")
			}
		}
		return "[" + strings.Join(items, ", ") + "]"
	}
	spec := "template: " + alone(reflect.TypeFor[kappctrl.Step](), "installValues") + ", fetch: " + alone(reflect.TypeFor[kappctrl.Fetch](), "verify")
	if err := tryApply(t, c, fmt.Sprintf(app, "all", spec), "--dry-run=server"); err != nil {
		t.Errorf("%s: %v", spec, err)
	}
}

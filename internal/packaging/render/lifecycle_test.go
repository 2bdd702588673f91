package render

import (
	"errors"
	"slices"
	"strings"
	"testing"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/manifest"
)

func withLifecycle(t *testing.T, template string) *install {
	i := newInstall(t, template)
	i.App.Annotations = map[string]string{kappctrl.HelmLifecycleAnnotation: "true"}
	return i
}

func TestLookupFollowsAChainAndSeesAChange(t *testing.T) {
	i := withLifecycle(t, `{{ $next := (lookup "v1" "ConfigMap" "demo" "first").data.next | required "first is missing" }}`+
		configMap("own", `text: {{ (lookup "v1" "ConfigMap" "demo" $next).data.text }}`))
	result, err := i.try("{}")
	i.Memo = result.Memo
	if err == nil || !strings.Contains(err.Error(), "nil pointer") || !i.stands() {
		t.Fatalf("with nothing to find: %v", err)
	}
	i.put(configMap("first", "next: second"))
	i.put(configMap("second", "text: one"))
	if i.stands() {
		t.Error("the failed render's assumptions miss the new object")
	}
	if got := i.deploy("{}").data("ConfigMap/own")["text"]; got != "one" || !i.stands() || i.warnings() != "" {
		t.Errorf("got %q; warnings: %s", got, i.warnings())
	}
	i.put(configMap("second", "text: two"))
	if i.stands() || i.deploy("{}").data("ConfigMap/own")["text"] != "two" {
		t.Error("a change in an answer went unnoticed")
	}
}

func TestTheAppsOwnWritesAreNoChange(t *testing.T) {
	i := withLifecycle(t, configMap("own",
		`count: "{{ dig "data" "count" "0" (lookup "v1" "ConfigMap" "demo" "own") | add1 }}"`,
		`others: "{{ len (lookup "v1" "ConfigMap" "demo" "").items }} {{ len (lookup "v1" "Secret" "" "").items }}"`))
	before := i.deploy("{}").snapshot()
	i.put(configMap("shop.berth", "inventory: x"))
	i.put("{apiVersion: v1, kind: Secret, type: berth.dev/revision, metadata: {name: shop.berth.v1}}")
	if !i.stands() {
		t.Error("the App's own objects count as a change")
	}
	i.deploy("{}").wantChanged(before, "ConfigMap/shop.berth", "Secret/shop.berth.v1")
	if got := i.deploy("{other: 1}").data("ConfigMap/own")["count"]; got != "2" || !i.stands() {
		t.Errorf("the second render counts %s", got)
	}
	if i.put(configMap("theirs", "a: b")); i.stands() {
		t.Error("a new item in a list goes unnoticed")
	}
}

func TestStatusCountsOnlyIfATemplateNamesIt(t *testing.T) {
	for action, matters := range map[string]bool{`dig "spec" "ip" ""`: false, `dig "status" "ip" ""`: true} {
		i := withLifecycle(t, configMap("own", `ip: "{{ lookup "v1" "Service" "demo" "edge" | `+action+` }}"`))
		i.files["chart/templates/NOTES.txt"] = `{{ (dict).status }}`
		i.put("{apiVersion: v1, kind: Service, metadata: {name: edge, resourceVersion: '1'}}")
		i.deploy("{}")
		i.put("{apiVersion: v1, kind: Service, metadata: {name: edge, resourceVersion: '2', managedFields: [{}]}, status: {ip: 10.0.0.1}}")
		if i.stands() == matters {
			t.Errorf("%s: should a new status matter? %v", action, matters)
		}
	}
}

func TestALookedUpSecretIsMasked(t *testing.T) {
	i := withLifecycle(t, `{{ $p := (lookup "v1" "Secret" "demo" "theirs").data.p }}{{ if .Values.fail }}{{ fail (print $p " " (b64dec $p)) }}{{ end }}`+configMap("a", "a: b"))
	i.put(secret("theirs", "p: marker4711"))
	if _, err := i.try("{fail: true}"); err == nil || !strings.HasSuffix(err.Error(), "*** ***") {
		t.Errorf("got %v", err)
	}
	if got := i.deploy("{}").deploy("{}").last.Masker.Text("marker4711"); got != "***" {
		t.Errorf("after a reused step, got %s", got)
	}
}

func TestARefusedLookupFailsAsUnderHelm(t *testing.T) {
	i := withLifecycle(t, `{{ lookup "v1" "Node" "" "" }}`)
	_, _ = i.try("{}")
	i.Answers = Answers{{APIVersion: "v1", Kind: "Node"}: {Error: "nodes is forbidden"}}
	if _, err := Run(t.Context(), i.Inputs); err == nil || !strings.Contains(err.Error(), "nodes is forbidden") {
		t.Errorf("got %v", err)
	}
}

func TestQuestionsHaveLimits(t *testing.T) {
	if _, err := withLifecycle(t, `{{ $_ := lookup "v1" "Pod" "demo" uuidv4 }}`).try("{}"); !errors.Is(err, ErrTooManyRounds) {
		t.Errorf("got %v", err)
	}
	_, err := withLifecycle(t, `{{ range until 5001 }}{{ $_ := lookup "v1" "Pod" "demo" (print .) }}{{ end }}`).try("{}")
	if err == nil || !strings.Contains(err.Error(), "limit of 5000") {
		t.Errorf("got %v", err)
	}
}

// managedPasswords keeps its passwords by lookup, and refuses an upgrade that finds none.
const managedPasswords = `
{{- range list "a" "b" "c" }}
{{- $old := dig "data" "p" "" (lookup "v1" "Secret" "demo" .) }}
{{- if and $.Release.IsUpgrade (not $old) }}{{ fail "give the current password" }}{{ end }}
---
{apiVersion: v1, kind: Secret, metadata: {name: {{ . }}}, data: {p: "{{ $old | default (randAlphaNum 20 | b64enc) }}"}}
{{- end }}
`

func TestAChartThatLooksUpItsPasswordsCanRegenerateThem(t *testing.T) {
	i := withLifecycle(t, managedPasswords)
	before := i.deploy("{}").snapshot()
	i.deploy("{other: 1}").wantChanged(before)

	i.Answers = nil
	i.Regenerate = []string{"b"}
	if result, _ := Run(t.Context(), i.Inputs); len(result.Questions) != 2 {
		t.Errorf("the first round asks for %v, and should not stop at the first failure", result.Questions)
	}
	i.deploy("{other: 1}").wantChanged(before, "Secret/b")
	if i.warnings() != "" {
		t.Error(i.warnings())
	}
	before = i.snapshot()
	i.App.Annotations = nil
	i.deploy("{}").wantChanged(before)
}

func TestReleaseIsTrueToTheHistoryAndRunsNoStepByItself(t *testing.T) {
	i := withLifecycle(t, configMap(`"{{ .Release.Name }}"`, `is: "{{ .Release.IsInstall }} {{ .Release.IsUpgrade }} {{ .Release.Revision }}"`))
	i.App.Spec.Template[0].PerSlot = true
	want := func(object, want string) {
		t.Helper()
		if got := i.data(object)["is"]; got != want {
			t.Errorf("%s: got %q, want %q", object, got, want)
		}
	}
	i.deploy("{}").deploy("{}")
	want("ConfigMap/shop", "true false 1")
	i.App.Spec.Slots = map[string]kappctrl.Slot{"new": {}}
	i.deploy("{other: 1}")
	want("ConfigMap/shop", "false true 3")
	want("ConfigMap/shop-new", "true false 3")
	i.App.Annotations = nil
	i.deploy("{other: 1}")
	want("ConfigMap/shop", "true false 1")
}

func TestWithTheLifecycleCapabilitiesAreTheClustersAlone(t *testing.T) {
	i := withLifecycle(t, configMap("a", `has: "{{ .Capabilities.APIVersions.Has "policy/v1beta1" }} {{ .Capabilities.APIVersions.Has "a.test/v1/A" }}"`))
	i.Cluster.APIs = []string{"a.test/v1", "a.test/v1/A", "v1"}
	if got := i.deploy("{}").data("ConfigMap/a")["has"]; got != "false true" || !AppNeedsAPIs(i.App) {
		t.Errorf("with the lifecycle: %s", got)
	}
	i.App.Annotations = nil
	if got := i.deploy("{}").data("ConfigMap/a")["has"]; got != "true false" || AppNeedsAPIs(i.App) {
		t.Errorf("without it: %s", got)
	}
}

func TestAReleaseListsItsCRDsHooksAndNotes(t *testing.T) {
	i := withLifecycle(t, `{{ $_ := lookup "v1" "Secret" "demo" "a" }}`+"\n{apiVersion: batch/v1, kind: Job, metadata: {name: migrate, annotations: {helm.sh/hook: pre-install}}}")
	i.files["chart/crds/a.yaml"] = "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: as.a.test}}"
	i.files["chart/templates/NOTES.txt"] = "Welcome to {{ .Release.Name }}."
	i.chart().Test = true
	// The second render has all this from the memo.
	release := i.deploy("{}").deploy("{}").last.Releases[0]
	hasCRD := slices.Equal(release.CRDs, []manifest.ID{{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition", Name: "as.a.test"}})
	hasHook := slices.Equal(release.Hooks, []manifest.ID{{Group: "batch", Kind: "Job", Name: "migrate"}})
	if !hasCRD || !hasHook || release.Notes != "Welcome to shop." || release.Namespace != "demo" || !release.Test || i.warnings() != "" {
		t.Errorf("got %+v; warnings: %s", release, i.warnings())
	}

	i.App.Annotations = nil
	i.deploy("{}")
	if strings.Count(i.warnings(), "helmTemplate.lifecycle: true") != 3 || len(i.asked) > 0 {
		t.Errorf("the warnings of the hook, the lookup and the test should name the switch:\n%s", i.warnings())
	}
}

func TestADemandForPasswordsIsWaivedOnlyWhileTheyAreKept(t *testing.T) {
	i := withLifecycle(t, secret("db", "a: x{{ randAlphaNum 20 }}", "{{ if .Values.more }}b: x{{ randAlphaNum 20 }}{{ end }}"))
	i.files["chart/templates/NOTES.txt"] = `{{ if .Release.IsUpgrade }}{{ fail "PASSWORDS ERROR: You must provide your current passwords" }}{{ end }}` +
		`{{ if .Values.stop }}{{ fail "migrate first" }}{{ end }}`
	before := i.deployAsHelm("{}").snapshot()
	i.deploy("{}").deploy("{other: 1}").wantChanged(before)
	for values, want := range map[string]string{"{more: true}": "PASSWORDS ERROR", "{stop: true}": "migrate first"} {
		if _, err := i.try(values); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", values, err)
		}
	}
	i.Regenerate = []string{"db"}
	i.deploy("{}").wantChanged(before, "Secret/db")
}

func TestAListOfSecretsIsNotCopiedIntoTheMemo(t *testing.T) {
	i := withLifecycle(t, configMap("a", `text: {{ (first (lookup "v1" "Secret" "demo" "").items).data.p }}`))
	i.put(secret("one", "p: printed4711"))
	i.put(secret("two", "p: unused0815"))
	if got := i.deploy("{}").deploy("{}").last.Masker.Text("printed4711 unused0815"); got != "*** unused0815" {
		t.Errorf("got %s", got)
	}
}

func TestRegenerateDoesNotHideSomeoneElsesSecret(t *testing.T) {
	i := withLifecycle(t, configMap("a", `found: "{{ lookup "v1" "Secret" "demo" "theirs" | empty | not }}"`))
	i.put(secret("theirs", "p: x"))
	before := i.deploy("{}").snapshot()
	i.Regenerate = []string{"theirs"}
	i.deploy("{other: 1}").wantChanged(before)
}

func TestAnAPIThatTheAppItselfDefinesIsNoChange(t *testing.T) {
	i := withLifecycle(t, `{{ $_ := .Capabilities.APIVersions.Has "a.test/v1/Other" }}{{ if not (.Capabilities.APIVersions.Has "a.test/v1/Widget") }}
{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.a.test}, spec: {names: {kind: Widget}, versions: [{name: v1}]}}
{{ end }}`)
	i.Cluster.APIs = []string{"v1"}
	i.deploy("{}")
	i.Cluster.APIs = []string{"a.test/v1", "a.test/v1/Widget", "v1"}
	if !i.stands() || len(i.deploy("{}").last.Objects) != 1 {
		t.Error("the App's own CRD makes it render again")
	}
	i.Cluster.APIs = append(i.Cluster.APIs, "a.test/v1/Other")
	if i.stands() {
		t.Error("another kind of the same group goes unnoticed")
	}
}

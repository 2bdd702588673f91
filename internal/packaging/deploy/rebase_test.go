package deploy_test

import "testing"

func rebaseRules(rules ...string) string {
	list := ""
	for _, rule := range rules {
		list += "{" + rule + ", resourceMatchers: [{allMatcher: {}}]}, "
	}
	return kappConfig("rebaseRules: [" + list + "]")
}

func TestARemoveRuleTakesAFieldOffWhoeverSetIt(t *testing.T) {
	f := newFixture(t)
	rules := rebaseRules("path: [data, stale], type: remove",
		"path: [metadata, annotations], type: remove", "path: [metadata, annotations, a/kept], type: copy, sources: [existing]",
		"path: [metadata, labels], type: remove")
	f.apply(rules, configMap("a", "k: one"))
	for _, value := range []string{"two", "two"} {
		f.edit("ConfigMap/a", "{data: {stale: x, other: x}, metadata: {annotations: {a/kept: x, a/dropped: x}, labels: {theirs: x}}}")
		f.wantText(f.wantPlan(f.diff(rules, configMap("a", "k: "+value)), "update ConfigMap NS/a"), "-  stale: x\n")
		f.apply(rules, configMap("a", "k: "+value))
		f.wantField("ConfigMap/a", "data", "map[k:two other:x]")
		f.wantField("ConfigMap/a", "metadata.annotations", "map[a/kept:x]")
		f.wantField("ConfigMap/a", "metadata.labels", "map[berth.dev/app:shop berth.dev/app-namespace:"+f.Namespace+"]")
		f.wantDrift("")
	}
}

func TestRemovingADefaultIsNoChange(t *testing.T) {
	f := newFixture(t)
	rules := rebaseRules("path: [spec, template, spec, containers, {allIndexes: true}, imagePullPolicy], type: remove", "path: [status], type: remove")
	f.apply(rules, deployment("web", ""))
	f.wantPlan(f.diff(rules, deployment("web", "")))
	f.apply(rules, deployment("web", ""))
	f.wantField("Deployment/web", "metadata.generation", "1")
}

func TestRebaseRulesSeeStringDataAsItWasRendered(t *testing.T) {
	f := newFixture(t)
	keepData := "path: [data], type: copy, sources: [existing, new]"
	f.apply(rebaseRules(keepData), secret("s", "a: one, b: one"))
	// The server lets stringData win over the data that the rule has kept.
	f.apply(rebaseRules(keepData), secret("s", "a: two, b: two"))
	f.wantField("Secret/s", "data", "map[a:dHdv b:dHdv]")

	f.apply(rebaseRules(keepData, "path: [stringData, a], type: remove"), secret("s", "a: six, b: six"))
	f.wantField("Secret/s", "data", "map[a:dHdv b:c2l4]")
}

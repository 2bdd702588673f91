package deploy_test

import (
	"fmt"
	"strings"
	"testing"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/packaging/deploy"
)

func TestPatchPrunesNothingUntilItIsTurnedOff(t *testing.T) {
	f := newFixture(t)
	f.options("--patch")
	f.apply(configMap("a", ""), configMap("b", ""), deployment("never-ready", ""))
	f.wantPlan(f.diff(configMap("a", "")))
	f.wantState(f.apply(configMap("a", "")), deploy.Ready)
	f.apply()
	f.wantPresent("ConfigMap/a", "ConfigMap/b", "Deployment/never-ready")

	f.apply(configMap("a", ""))
	f.options()
	f.apply(configMap("a", ""))
	f.wantAbsent("ConfigMap/b", "Deployment/never-ready")
}

func TestWhatPatchSparedGoesWithTheApp(t *testing.T) {
	f := newFixture(t)
	f.options("--patch")
	f.apply(configMap("a", ""))
	f.apply(configMap("b", ""))
	f.deleteAll()
	f.wantAbsent("ConfigMap/a", "ConfigMap/b")
}

func TestAnAppCanBeToldNotToAdopt(t *testing.T) {
	f := newFixture(t)
	f.options("--existing-non-labeled-resources-check=false")
	f.create(configMap("theirs", "k: theirs"))
	f.wantState(f.step(f.desired(configMap("a", ""), configMap("theirs", "k: ours"))), deploy.Failed, "ConfigMap NS/theirs: it exists already")
	f.wantWrites()

	f.apply(configMap("a", ""))
	f.edit("ConfigMap/a", "metadata: {labels: null}")
	f.apply(configMap("a", ""), configMap(annotated("theirs", "create-strategy: fallback-on-update"), "k: ours"))
	f.wantField("ConfigMap/theirs", "data.k", "ours")
}

// The lists are of every option that kapp-controller lets through to kapp deploy.
func TestEachOfKappControllersOptionsIsFollowedRefusedOrHarmless(t *testing.T) {
	const (
		followed = `--apply-concurrency=2 --apply-default-update-strategy=skip --apply-timeout=1m --wait=false
			--wait-check-interval=2s --wait-timeout=1m --dangerous-allow-empty-list-of-resources --patch --into-ns=a --map-ns=a=b
			--existing-non-labeled-resources-check=false --dangerous-override-ownership-of-existing-resources`
		refused = `--diff-run --filter={} --filter-age=5m+ --filter-kind=Pod --filter-kind-name=Pod/a --filter-kind-ns=Pod/a
			--filter-kind-ns-name=Pod/a/b --filter-name=a --filter-ns=a`
		harmless = `--column=a --debug --json --tty --dangerous-ignore-failing-api-services --kube-api-qps=5 --kube-api-burst=5
			--dangerous-scope-to-fallback-allowed-namespaces --diff-changes --diff-against-last-applied=false --diff-context=1
			--diff-line-numbers --diff-mask=false --diff-summary --diff-anchored --apply-check-interval=1s --apply-ignored
			--exit-early-on-apply-error=false --wait-concurrency=1 --wait-ignored --exit-early-on-wait-error=false --logs --logs-all
			--existing-non-labeled-resources-check-concurrency=1 --app-changes-max-to-keep=1 --labels=a=b`
	)
	plain, _, _ := deploy.ParseOptions(nil, nil)
	for want, list := range map[string]string{"followed": followed, "refused": refused, "harmless": harmless} {
		for _, option := range strings.Fields(list) {
			options, warnings, err := deploy.ParseOptions([]kappctrl.Deploy{{Kapp: &kappctrl.Kapp{RawOptions: []string{option}}}}, nil)
			got := "ignored in silence"
			switch {
			case err != nil:
				got = "refused"
			case len(warnings) == 1:
				got = "harmless"
			case fmt.Sprint(options) != fmt.Sprint(plain):
				got = "followed"
			}
			if got != want {
				t.Errorf("%s is %s, want %s", option, got, want)
			}
		}
	}
}

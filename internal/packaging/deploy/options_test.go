package deploy_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/packaging/deploy"
)

func TestAnAppsOptionsOverrideTheDefaults(t *testing.T) {
	options, warnings, err := deploy.ParseOptions([]kappctrl.Deploy{{Kapp: &kappctrl.Kapp{
		MapNs:      []string{"a=b"},
		RawOptions: []string{"--wait-timeout", "30s", "--kube-api-qps", "5", "--wait=false", "--diff-run=false"},
		Delete:     &kappctrl.KappOptions{RawOptions: []string{"--wait-timeout=1m", "--apply-ignored=true"}},
	}}}, []string{"--wait-timeout=5m", "--wait-check-interval=3s"})
	if err != nil || options.WaitTimeout != 30*time.Second || options.PollInterval != 3*time.Second || !options.NoWait ||
		options.MapNamespaces["a"] != "b" || options.Delete.WaitTimeout != time.Minute || options.Delete.NoWait {
		t.Errorf("%+v, %v", options, err)
	}
	if all := strings.Join(warnings, "\n"); len(warnings) != 3 || !strings.Contains(all, "rawOptions: --kube-api-qps ") || !strings.Contains(all, "delete.rawOptions: --apply-ignored ") {
		t.Errorf("warnings: %q", warnings)
	}
}

func TestBadOptionsAreRefused(t *testing.T) {
	for option, want := range map[string]string{
		"--wait-timeout=soon":                   `--wait-timeout: "soon" is not a duration`,
		"--wait=maybe":                          "not true or false",
		"--map-ns=a":                            "FROM=TO",
		"--apply-concurrency=0":                 "1 or more",
		"--apply-default-update-strategy=force": "not one of",
		"--filter-kind=Secret":                  "cannot limit what it changes",
		"--diff-run":                            "cannot limit what it changes",
	} {
		_, _, err := deploy.ParseOptions([]kappctrl.Deploy{{Kapp: &kappctrl.Kapp{RawOptions: []string{option}}}}, nil)
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %s", option, err, want)
		}
	}
}

func TestADeleteFilterStopsOnlyTheDelete(t *testing.T) {
	f := newFixture(t)
	var err error
	f.Options, _, err = deploy.ParseOptions([]kappctrl.Deploy{{Kapp: &kappctrl.Kapp{Delete: &kappctrl.KappOptions{RawOptions: []string{"--filter-kind=Secret"}}}}}, nil)
	if err != nil {
		t.Fatal(err)
	}
	f.apply(configMap("a", ""))
	_, err = f.Delete(f.ctx, f.inv)
	f.wantText(fmt.Sprint(err), "delete.rawOptions: --filter-kind")
	f.wantPresent("ConfigMap/a")
}

func FuzzParseOptions(f *testing.F) {
	f.Add("--wait-timeout 30s --map-ns=a=b,c=d --wait=false --other")
	f.Fuzz(func(t *testing.T, line string) {
		options, _, err := deploy.ParseOptions(nil, strings.Split(line, " "))
		if err == nil && (options.WaitTimeout <= 0 || options.PollInterval <= 0 || options.Concurrency < 0) {
			t.Errorf("accepted %+v", options)
		}
	})
}

package settings

import (
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/packaging/references"
)

func parse(t *testing.T, data map[string]string) (Settings, []string, error) {
	t.Helper()
	raw := map[string][]byte{}
	for key, value := range data {
		raw[key] = []byte(value)
	}
	return Parse(raw)
}

func TestSyncPeriods(t *testing.T) {
	period := func(d time.Duration) *metav1.Duration { return &metav1.Duration{Duration: d} }
	var defaults Settings
	tuned, _, err := parse(t, map[string]string{
		"appDefaultSyncPeriod": "5m\r\n", "appMinimumSyncPeriod": "2m", "packageInstallDefaultSyncPeriod": "1s", "caCerts": "",
	})
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string][2]time.Duration{
		"App":                     {defaults.AppPeriod(nil), 30 * time.Second},
		"App below the minimum":   {defaults.AppPeriod(period(time.Second)), 30 * time.Second},
		"install":                 {defaults.InstallPeriod(), 10 * time.Minute},
		"repository":              {defaults.RepositoryPeriod(nil), 10 * time.Minute},
		"tuned App":               {tuned.AppPeriod(nil), 5 * time.Minute},
		"tuned App with its own":  {tuned.AppPeriod(period(3 * time.Minute)), 3 * time.Minute},
		"tuned App below minimum": {tuned.AppPeriod(period(time.Minute)), 2 * time.Minute},
		"tuned install too short": {tuned.InstallPeriod(), 30 * time.Second},
	} {
		if c[0] != c[1] {
			t.Errorf("%s: %s, want %s", name, c[0], c[1])
		}
	}
}

func TestABadValueIsNamedByItsKeyAndNeverQuoted(t *testing.T) {
	for key, value := range map[string]string{
		"caCerts": "hunter2", "httpsProxy": "http://me:hunter2@[", "kappDeployRawOptions": "--hunter2", "appDefaultSyncPeriod": "hunter2",
	} {
		_, _, err := parse(t, map[string]string{key: value})
		if err == nil || !strings.Contains(err.Error(), key) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v", key, err)
		}
	}
}

func TestAMisspeltKeyGetsAWarning(t *testing.T) {
	s, warnings, err := parse(t, map[string]string{"httpsproxy": "x", "httpProxy": "proxy:80", "kappDeployRawOptions": `["--wait=false"]`})
	if err != nil || len(warnings) != 1 || !strings.Contains(warnings[0], "httpsProxy") {
		t.Errorf("warnings = %q, error = %v", warnings, err)
	}
	if s.Network.HTTPProxy != "http://proxy:80" || !slices.Equal(s.DeployOptions, []string{"--wait=false"}) {
		t.Errorf("settings = %+v", s)
	}
}

func TestTheFetcherObeysTheSignaturePolicyOrElseFetchesNothing(t *testing.T) {
	const key = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAB"
	const head = "apiVersion: berth.dev/v1alpha1\nkind: SignaturePolicy\n"
	spec := kappctrl.AppSpec{Fetch: []kappctrl.Fetch{{HTTP: &kappctrl.HTTP{URL: "https://files.invalid/a"}}}}
	for policy, phrase := range map[string]string{
		head + "rules: [{prefix: files.invalid, keys: {a: " + key + "}}]": "demands a signature",
		head + "rule: []": `kapp-controller-config: key signaturePolicy: unknown field "rule"`,
	} {
		s, _, err := parse(t, map[string]string{"signaturePolicy": policy})
		if err != nil {
			t.Fatal(err)
		}
		fetcher, err := s.Network.NewFetcher("")
		if err != nil {
			t.Fatal(err)
		}
		_, err = fetcher.Fetch(t.Context(), spec, references.Store{}, nil)
		if err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("got %v, want %q", err, phrase)
		}
	}
}

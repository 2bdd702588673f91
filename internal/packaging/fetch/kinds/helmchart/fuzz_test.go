package helmchart

import (
	"testing"

	"github.com/Masterminds/semver/v3"
)

func FuzzChartIndex(f *testing.F) {
	f.Add("entries:\n  web:\n  - {version: 1.0.0, urls: [a.tgz], digest: ab}\n  - {version: v2.0.0-rc.1+b, urls: [b.tgz]}\n  - version: 3\n  db: &x [*x]\n", "^1.0")
	f.Add("apiVersion: v1\nentries:\n  web:\n  - urls: [a.tgz]\n    version: 1.0.0\ngenerated: today\n", "1.x")
	f.Add(`{"entries": {"web": [{"version": "1.2", "urls": ["oci://a.invalid/web:1.2"]}]}}`, "")
	f.Fuzz(func(t *testing.T, index, version string) {
		selection, err := selectVersion(version)
		if err != nil {
			return
		}
		entry, err := chooseEntry(t.Context(), nil, sectionOf([]byte(index)), "web", selection)
		if err != nil {
			return
		}
		if len(entry.URLs) == 0 {
			t.Errorf("%+v has no address", entry)
		}
		if version == "" || entry.Version == version {
			return
		}
		wanted, _ := semver.NewConstraint(version)
		if got, err := semver.NewVersion(entry.Version); err != nil || !wanted.Check(got) {
			t.Errorf("%q was chosen for %q", entry.Version, version)
		}
	})
}

package versions

import (
	"fmt"
	"strings"
	"testing"

	"github.com/blang/semver/v4"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/testbed/random"
)

func TestHighest(t *testing.T) {
	offered := strings.Fields("latest 1.0.0 1.0.0+site.2 1.0.0+site.10 1.2.0 v1.10.0 1.11.0-fix.1 2.0.0-rc.1 2.0.0-beta.2 3.0.0+only")
	anyPrerelease := &kappctrl.Prereleases{}
	for _, c := range []struct {
		constraints string
		prereleases *kappctrl.Prereleases
		want        string
	}{
		{"", nil, "3.0.0+only"},
		{"1.0.0", nil, "1.0.0"},
		{"<1.1.0", nil, "1.0.0+site.10"},
		{">1.0.0 <1.0.0+site.3", nil, "1.0.0+site.2"},
		{">= 1.0.0 < 2.0.0", nil, "v1.10.0"},
		{"1.x", nil, "v1.10.0"},
		{"1.x.x !=1.10.x", nil, "1.2.0"},
		{"<=1.2.x || 9.0.0", nil, "1.2.0"},
		{"1.11.0-fix.1", nil, "1.11.0-fix.1"},
		{"<2.0.0", anyPrerelease, "2.0.0-rc.1"},
		{"<2.0.0", &kappctrl.Prereleases{Identifiers: []string{"beta"}}, "2.0.0-beta.2"},
		{"3.0.0", nil, "versions on offer: 1.0.0, 1.0.0+site.2,"},
		{">1.10.0 <2.0.0", nil, "to admit 2.0.0-rc.1, set `prereleases: {}`"},
		{"^1.0.0", nil, "write a range such as"},
		{"1.0.0 ||", nil, "one side of || is empty"},
	} {
		got, err := Highest(offered, kappctrl.SemverSelection{Constraints: c.constraints, Prereleases: c.prereleases})
		if got != c.want && (err == nil || !strings.Contains(c.want, " ") || !strings.Contains(err.Error(), c.want)) {
			t.Errorf("%q: got %q, %v; want %q", c.constraints, got, err, c.want)
		}
	}
}

func TestPlainRangesAgreeWithTheSemverLibrary(t *testing.T) {
	random.Each(t, 2000, func(r random.Source) {
		version := func() string {
			return fmt.Sprintf("%d.%d.%d%s", r.IntN(3), r.IntN(3), r.IntN(2), random.Pick(r, "", "", "-rc.1"))
		}
		term := func() string {
			if r.IntN(4) == 0 {
				return random.Pick(r, ">", ">=", "<", "<=", "") + fmt.Sprintf("%d.%d.x", r.IntN(3), r.IntN(3))
			}
			return random.Pick(r, ">", ">=", "<", "<=", "", "=", "!=") + version()
		}
		constraints, candidate := term()+random.Pick(r, " ", " || ")+term(), version()
		within, err := ParseRange(constraints)
		v, _ := Parse(candidate)
		if want := semver.MustParseRange(constraints)(semver.MustParse(candidate)); err != nil || within.Contains(v) != want {
			t.Errorf("%s in %q: want %v (%v)", candidate, constraints, want, err)
		}
	})
}

func FuzzRange(f *testing.F) {
	f.Add(">= 1.2.x <2.0.0-rc.1 || !3.0.0+a.1", "v1.2.3+b")
	f.Fuzz(func(t *testing.T, constraints, text string) {
		v, versionErr := Parse(text)
		if within, err := ParseRange(constraints); err == nil && versionErr == nil {
			within.Contains(v)
		}
		if exact, err := ParseRange(text); versionErr == nil && (err != nil || !exact.Contains(v)) {
			t.Errorf("%q is not in its own range (%v)", text, err)
		}
	})
}

package kapp

import (
	"slices"
	"strings"
	"testing"
)

func FuzzAnnotation(f *testing.F) {
	f.Add("num-versions", "3")
	f.Add("update-strategy", "skip")
	f.Add("change-rule.a", "upsert after upserting {kind}/{name}")
	f.Add("versioned", "conf-ver-12")
	f.Fuzz(func(t *testing.T, name, value string) {
		widget := object(t, sample)
		widget.SetAnnotations(map[string]string{prefix + name: value})
		policy, err := new(Config).Policy(widget)
		switch {
		case err != nil && !strings.HasPrefix(err.Error(), "annotation "+prefix+name):
			t.Errorf("the error names no annotation: %v", err)
		case err == nil && policy.VersionsKept < 1:
			t.Errorf("%d versions are kept", policy.VersionsKept)
		case policy.Update != nil && !slices.Contains([]UpdateStrategy{"", FallbackOnReplace, AlwaysReplace, Skip}, *policy.Update):
			t.Errorf("the strategy %q was accepted", *policy.Update)
		}
		if base, version := SplitVersion(value); version > 0 && VersionName(base, version) != value {
			t.Errorf("%q was read as version %d of %q", value, version, base)
		}
	})
}

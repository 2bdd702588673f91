package steps

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/validation"
)

func FuzzSlug(f *testing.F) {
	for _, seed := range []string{"feature_1", "-Default-", "fix/İssue 7.", strings.Repeat("x", longestSlotName)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, name string) {
		if CheckSlotName(name) != nil {
			return
		}
		slug := Slug(name)
		if faults := validation.IsDNS1123Label(slug); len(faults) > 0 || Slug(slug) != slug || (Slot{Slug: slug}).IsDefault() {
			t.Errorf("%q has the slug %q %q", name, slug, faults)
		}
	})
}

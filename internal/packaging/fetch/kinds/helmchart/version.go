package helmchart

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"berth.dev/berth/internal/packaging/fetch/source"
)

// selectVersion follows Helm's rules: an exact match wins, and no version means the highest release.
func selectVersion(version string) (*source.Selection, error) {
	admitted, err := semver.NewConstraint(cmp.Or(version, "*"))
	if err != nil {
		return nil, fmt.Errorf("version %q is neither a version nor a range such as ^1.2.0", version)
	}
	choose := func(offered []string) (string, error) {
		if version != "" && slices.Contains(offered, version) {
			return version, nil
		}
		known := highestFirst(offered)
		if i := slices.IndexFunc(known, admitted.Check); i >= 0 {
			return known[i].Original(), nil
		}
		return "", fmt.Errorf("no version matches %q; on offer: %s", cmp.Or(version, "*"), listNewest(known))
	}
	return &source.Selection{Text: version, Choose: choose}, nil
}

// highestFirst passes over texts that are not versions.
func highestFirst(texts []string) []*semver.Version {
	var known []*semver.Version
	for _, text := range texts {
		if parsed, err := semver.NewVersion(text); err == nil {
			known = append(known, parsed)
		}
	}
	slices.SortStableFunc(known, func(a, b *semver.Version) int { return b.Compare(a) })
	return known
}

func listNewest(descending []*semver.Version) string {
	const shown = 10
	var texts []string
	for _, version := range descending[:min(shown, len(descending))] {
		texts = append(texts, version.Original())
	}
	if len(descending) > shown {
		texts = append(texts, fmt.Sprintf("and %d older", len(descending)-shown))
	}
	return cmp.Or(strings.Join(texts, ", "), "none")
}

// isExactVersion says whether text has all three numbers, and is no range.
func isExactVersion(text string) bool {
	_, err := semver.StrictNewVersion(strings.TrimPrefix(text, "v"))
	return err == nil
}

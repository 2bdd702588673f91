package fetch

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/versions"
)

// tagSelection picks one of the tags or versions on offer.
type tagSelection struct {
	// text identifies the rule.
	text   string
	choose func(offered []string) (string, error)
}

func (s *tagSelection) String() string {
	if s == nil {
		return ""
	}
	return s.text
}

// semverSelection follows Carvel's rules. It returns nil for no selection.
func semverSelection(field string, spec *kappctrl.VersionSelection) (*tagSelection, error) {
	if spec == nil {
		return nil, nil
	}
	if spec.Semver == nil {
		return nil, fmt.Errorf("%s needs semver, such as {semver: {constraints: \">=1.0.0\"}}", field)
	}
	if _, err := versions.ParseRange(spec.Semver.Constraints); err != nil {
		return nil, fmt.Errorf("%s: %w", field, err)
	}
	text, err := json.Marshal(spec.Semver)
	return &tagSelection{string(text), func(offered []string) (string, error) {
		return versions.Highest(offered, *spec.Semver)
	}}, err
}

// chartSelection follows Helm's rules: an exact match wins, and no version means the highest release.
func chartSelection(version string) (*tagSelection, error) {
	admitted, err := semver.NewConstraint(cmp.Or(version, "*"))
	if err != nil {
		return nil, fmt.Errorf("version %q is neither a version nor a range such as ^1.2.0", version)
	}
	return &tagSelection{version, func(offered []string) (string, error) {
		if version != "" && slices.Contains(offered, version) {
			return version, nil
		}
		var known []*semver.Version
		for _, text := range offered {
			if parsed, err := semver.NewVersion(text); err == nil {
				known = append(known, parsed)
			}
		}
		slices.SortStableFunc(known, func(a, b *semver.Version) int { return b.Compare(a) })
		if i := slices.IndexFunc(known, admitted.Check); i >= 0 {
			return known[i].Original(), nil
		}
		return "", fmt.Errorf("no version matches %q; on offer: %s", cmp.Or(version, "*"), newest(known))
	}}, nil
}

func newest(descending []*semver.Version) string {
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

func isExactVersion(text string) bool {
	_, err := semver.StrictNewVersion(strings.TrimPrefix(text, "v"))
	return err == nil
}

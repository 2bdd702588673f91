package source

import (
	"encoding/json"
	"fmt"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/versions"
)

// Selection picks one of the tags or versions on offer.
type Selection struct {
	// Text identifies the rule.
	Text   string
	Choose func(offered []string) (string, error)
}

// String is Text, and empty for no selection.
func (s *Selection) String() string {
	if s == nil {
		return ""
	}
	return s.Text
}

// SemverSelection follows Carvel's rules. It returns nil for no selection. Its errors name field.
func SemverSelection(field string, spec *kappctrl.VersionSelection) (*Selection, error) {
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
	if err != nil {
		return nil, err
	}
	choose := func(offered []string) (string, error) { return versions.Highest(offered, *spec.Semver) }
	return &Selection{Text: string(text), Choose: choose}, nil
}

package kbld

import (
	"encoding/json"
	"slices"
)

// searchRule says which strings are image references, or hold some.
type searchRule struct {
	KeyMatcher     *keyMatcher   `json:"keyMatcher"`
	ValueMatcher   *imageMatcher `json:"valueMatcher"`
	UpdateStrategy struct {
		None        *struct{}    `json:"none"`
		EntireValue *struct{}    `json:"entireValue"`
		JSON        *nestedRules `json:"json"`
		YAML        *nestedRules `json:"yaml"`
	} `json:"updateStrategy"`
}

type nestedRules struct {
	SearchRules []searchRule `json:"searchRules"`
}

type keyMatcher struct {
	Name string        `json:"name"`
	Path []pathElement `json:"path"`
}

// pathElement is a map's key or a list's index. In a rule it may be every index.
type pathElement struct {
	key        string
	isIndex    bool
	index      int
	allIndexes bool
}

func (e *pathElement) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &e.key) == nil {
		return nil
	}
	var item struct {
		Index      int  `json:"index"`
		AllIndexes bool `json:"allIndexes"`
	}
	err := json.Unmarshal(data, &item)
	*e = pathElement{isIndex: true, index: item.Index, allIndexes: item.AllIndexes}
	return err
}

func ruleForKey(name string) searchRule { return searchRule{KeyMatcher: &keyMatcher{Name: name}} }

func (r searchRule) matches(path []pathElement, value string) bool {
	return (r.KeyMatcher == nil || r.KeyMatcher.matches(path)) && (r.ValueMatcher == nil || r.ValueMatcher.matches(value))
}

func (m keyMatcher) matches(path []pathElement) bool {
	if m.Name != "" {
		return len(path) > 0 && path[len(path)-1] == pathElement{key: m.Name}
	}
	return slices.EqualFunc(m.Path, path, func(want, have pathElement) bool {
		return want == have || want.allIndexes && have.isIndex
	})
}

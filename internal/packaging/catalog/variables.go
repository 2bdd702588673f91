package catalog

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/packaging/render/steps"
)

// variables gives the text that stands for each $(NAME).
type variables map[string]string

func variablesOf(slot string, pull *kappctrl.PullRequest) variables {
	const shortSHALength = 7
	known := variables{"slot.name": slot, "slot.slug": steps.Slug(slot)}
	if pull != nil {
		known["pr.number"] = strconv.FormatInt(pull.Number, 10)
		known["pr.sha"] = pull.SHA
		known["pr.shortSha"] = pull.SHA[:min(len(pull.SHA), shortSHALength)]
		known["pr.branch"] = pull.Branch
	}
	return known
}

// reference matches $$(, which is a literal $(, and $(NAME).
var reference = regexp.MustCompile(`\$\$\(|\$\(([^)]*)\)`)

// replace looks at text once, so what a variable brings is never taken for another.
func (v variables) replace(text string) (string, error) {
	var unknown error
	replaced := reference.ReplaceAllStringFunc(text, func(match string) string {
		if match == "$$(" {
			return "$("
		}
		name := match[2 : len(match)-1]
		value, found := v[name]
		if !found {
			unknown = cmp.Or(unknown, v.unknown(name))
		}
		return value
	})
	return replaced, unknown
}

func (v variables) unknown(name string) error {
	if _, ofPullRequest := variablesOf("", &kappctrl.PullRequest{})[name]; ofPullRequest {
		return fmt.Errorf("$(%s) has no value, since the slot is no pull request's; move it to spec.previews.values", name)
	}
	known := strings.Join(slices.Sorted(maps.Keys(v)), ", ")
	return fmt.Errorf("$(%s) is no variable; use one of %s, or write $$( for the text $(", name, known)
}

// replaceIn replaces variables in every string of an entry: its inline values and
// keys, and the names that it refers to. A string stays one, whatever it comes to hold.
func (v variables) replaceIn(entry kappctrl.Values) (kappctrl.Values, error) {
	text, err := json.Marshal(entry)
	if err != nil || !bytes.Contains(text, []byte("$(")) {
		return entry, err
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	// A number keeps its digits.
	decoder.UseNumber()
	var document any
	if err := decoder.Decode(&document); err != nil {
		return entry, err
	}
	document, err = v.replaceInParsed(document)
	if err != nil {
		return entry, err
	}
	text, err = json.Marshal(document)
	if err != nil {
		return entry, err
	}
	var replaced kappctrl.Values
	err = json.Unmarshal(text, &replaced)
	return replaced, err
}

func (v variables) replaceInParsed(node any) (any, error) {
	switch node := node.(type) {
	case string:
		return v.replace(node)
	case []any:
		for i, item := range node {
			replaced, err := v.replaceInParsed(item)
			if err != nil {
				return nil, err
			}
			node[i] = replaced
		}
	case map[string]any:
		fields := map[string]any{}
		for _, key := range slices.Sorted(maps.Keys(node)) {
			name, keyErr := v.replace(key)
			value, valueErr := v.replaceInParsed(node[key])
			if err := cmp.Or(keyErr, valueErr); err != nil {
				return nil, err
			}
			fields[name] = value
		}
		return fields, nil
	}
	return node, nil
}

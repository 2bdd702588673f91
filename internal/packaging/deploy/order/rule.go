package order

import (
	"fmt"
	"slices"
	"strings"
)

// Sequence is what a package says of an object's place in the order. Inventories
// store it, because an object is deleted when its manifest is no longer at hand.
type Sequence struct {
	// Groups are the change groups that the object is in, and Rules say which groups it goes before or after.
	Groups []string `json:"groups,omitempty"`
	Rules  []Rule   `json:"rules,omitempty"`
	// Defines is the kind that a CustomResourceDefinition adds, as Kind.group.
	Defines string `json:"defines,omitempty"`
	// Unranked frees the object from the built-in order.
	Unranked bool `json:"unranked,omitempty"`
}

// Rule is a change rule: (upsert|delete) (after|before) (upserting|deleting) GROUP.
type Rule struct {
	OnDelete     bool   `json:"onDelete,omitempty"`
	Before       bool   `json:"before,omitempty"`
	GroupDeleted bool   `json:"groupDeleted,omitempty"`
	Group        string `json:"group"`
	// Optional rules give way where they would close a cycle.
	Optional bool `json:"optional,omitempty"`
}

// ParseRule reads a change rule.
func ParseRule(text string) (Rule, error) {
	words := strings.Fields(text)
	if !slices.EqualFunc(ruleGrammar, words, allows) {
		return Rule{}, fmt.Errorf("%q is not of the form (upsert|delete) (after|before) (upserting|deleting) GROUP", text)
	}
	return Rule{
		OnDelete:     words[0] == "delete",
		Before:       words[1] == "before",
		GroupDeleted: words[2] == "deleting",
		Group:        words[3],
	}, nil
}

// ruleGrammar gives the choices for each word of a rule. The last, the group, may be any word.
var ruleGrammar = [][]string{{"upsert", "delete"}, {"after", "before"}, {"upserting", "deleting"}, nil}

func allows(choices []string, word string) bool {
	return choices == nil || slices.Contains(choices, word)
}

package marker

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

func readAnything(*Marker) error { return nil }

func readFlag(m *Marker) error {
	if m.Text != "" && m.Text != "true" && m.Text != "false" {
		return fmt.Errorf("%q is no flag; write true, false or no value", m.Text)
	}
	m.Flag = m.Text != "false"
	return nil
}

func readCount(m *Marker) error {
	count, err := strconv.ParseUint(m.Text, 10, 31)
	if err != nil {
		return fmt.Errorf("%q is no count; write a whole number from 0 to 2147483647, as in %s=8", m.Text, m.Written)
	}
	m.Count = int64(count)
	return nil
}

var number = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d{1,2})?$`)

func readNumber(m *Marker) error {
	m.Text = strings.TrimPrefix(m.Text, "+")
	if !number.MatchString(m.Text) {
		return fmt.Errorf("%q is no number; write one, as in %s=1", m.Text, m.Written)
	}
	return nil
}

func readWord(m *Marker) error {
	if m.Text == "" {
		return errors.New("it has no value; write one after =")
	}
	return nil
}

func readChoice(choices ...string) func(*Marker) error {
	return func(m *Marker) error {
		if !slices.Contains(choices, m.Text) {
			return fmt.Errorf("it cannot be %q; write one of %s", m.Text, strings.Join(choices, ", "))
		}
		return nil
	}
}

func readPattern(m *Marker) error {
	if _, err := regexp.Compile(m.Text); err != nil {
		return fmt.Errorf("%w; write it in the RE2 syntax of Go", err)
	}
	return readWord(m)
}

func readStrings(m *Marker) error {
	if json.Unmarshal([]byte(m.Raw), &m.List) != nil {
		return errors.New(`write a list of strings after a colon, as in ["a", "b"]`)
	}
	return nil
}

// listItem is a quoted string or bare text, and the separator after it.
var listItem = regexp.MustCompile("^\\s*(\"(?:[^\"\\\\]|\\\\.)*\"|`[^`]*`|[^;\"`]*)\\s*(?:;|$)")

// bracedItem is the same inside braces, where commas part the items.
var bracedItem = regexp.MustCompile(strings.ReplaceAll(listItem.String(), ";", ","))

// readList takes `a;b` and `{a,b}`.
func readList(m *Marker) error {
	rest := m.Raw
	item := listItem
	if strings.HasPrefix(rest, "{") && strings.HasSuffix(rest, "}") {
		rest = rest[1 : len(rest)-1]
		item = bracedItem
	}
	for rest != "" {
		match := item.FindStringSubmatch(rest)
		if match == nil {
			return fmt.Errorf("a quote is out of place in %s; write the values as in a;b;\"c d\"", rest)
		}
		m.List = append(m.List, unquote(strings.TrimSpace(match[1])))
		rest = rest[len(match[0]):]
	}
	if m.List == nil {
		return errors.New("it has no values; write them as in a;b")
	}
	return nil
}

// argument is `name=value` and the comma after it. A value in double quotes ends
// at the first quote that a comma and another argument follow, since Istio's
// rules have bare quotes inside.
var argument = regexp.MustCompile("^(\\w+)\\s*=\\s*(\"(?:[^\\\\]|\\\\.)*?\"|`[^`]*`|[^,\"`][^,]*?)\\s*(?:,\\s*(\\w+\\s*=[^=].*)|$)")

var reasons = []string{"FieldValueInvalid", "FieldValueForbidden", "FieldValueRequired", "FieldValueDuplicate"}

func readValidation(m *Marker) error {
	const example = `write it as in rule="self > 0",message="must be positive"`
	for rest := m.Raw; rest != ""; {
		match := argument.FindStringSubmatch(rest)
		if match == nil {
			return fmt.Errorf("%s is no list of arguments; %s", rest, example)
		}
		rest = match[3]
		value := unquote(match[2])
		switch match[1] {
		case "rule":
			m.Validation.Rule = strings.TrimSpace(value)
		case "message":
			m.Validation.Message = value
		case "messageExpression":
			m.Validation.MessageExpression = strings.TrimSpace(value)
		case "fieldPath":
			m.Validation.FieldPath = value
		case "optionalOldSelf":
			if value != "true" && value != "false" {
				return fmt.Errorf("optionalOldSelf cannot be %q; write true or false", value)
			}
			m.Validation.OptionalOldSelf = value == "true"
		case "reason":
			if !slices.Contains(reasons, value) {
				return fmt.Errorf("reason cannot be %q; write one of %s", value, strings.Join(reasons, ", "))
			}
			m.Validation.Reason = value
		default:
			return fmt.Errorf("it has no argument %q; write rule, message, messageExpression, reason, fieldPath or optionalOldSelf", match[1])
		}
	}
	if m.Validation.Rule == "" {
		return errors.New("it has no rule; " + example)
	}
	return nil
}

// unquote takes Go's two kinds of string. Where Go could not read one, as with
// "\d", the text between the quotes is what its author meant.
func unquote(value string) string {
	inDoubleQuotes := len(value) >= 2 && value[0] == '"' && value[len(value)-1] == '"'
	if !inDoubleQuotes && !strings.HasPrefix(value, "`") {
		return value
	}
	if text, err := strconv.Unquote(value); err == nil {
		return text
	}
	if !inDoubleQuotes {
		return value
	}
	return strings.NewReplacer(`\\`, `\`, `\"`, `"`).Replace(value[1 : len(value)-1])
}

package local

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/packaging/render/engine/helm"
	"berth.dev/berth/internal/packaging/render/values"
)

var (
	stepAndAssignment = regexp.MustCompile(`(?s)^(?:([\w.-]+):)?(([^=]+)=.*)$`)
	stepAndObject     = regexp.MustCompile(`(?s)^(?:([\w.-]+):)?\s*(\{.*)$`)
)

// readSetFlags returns the flags that set single values, in Helm's order.
func readSetFlags(request Request) ([]valuesFlag, error) {
	kinds := []struct {
		arguments []string
		read      func(argument string) ([]valuesFlag, error)
	}{
		{request.SetJSON, readSetJSON},
		{request.Set, func(argument string) ([]valuesFlag, error) { return readAssignment("--set", argument, values.Typed) }},
		{request.SetString, func(argument string) ([]valuesFlag, error) {
			return readAssignment("--set-string", argument, values.String)
		}},
		{request.SetFile, func(argument string) ([]valuesFlag, error) { return readSetFile(argument, request) }},
	}
	var flags []valuesFlag
	for _, kind := range kinds {
		for _, argument := range kind.arguments {
			read, err := kind.read(argument)
			if err != nil {
				return nil, err
			}
			flags = append(flags, read...)
		}
	}
	return flags, nil
}

// readAssignment reads [STEP:]KEY=VALUE.
func readAssignment(flagName, argument string, syntax values.Syntax) ([]valuesFlag, error) {
	match := stepAndAssignment.FindStringSubmatch(argument)
	if match == nil {
		return nil, fmt.Errorf("%s %s: write it as KEY=VALUE or STEP:KEY=VALUE", flagName, argument)
	}
	flag := valuesFlag{flag: flagName + " " + match[3], step: kappctrl.StepRef(match[1])}
	flag.Name = flag.flag
	flag.Assignment = match[2]
	flag.Syntax = syntax
	text, err := helm.AssignmentYAML(flag.Assignment, syntax)
	if err != nil && syntax == values.JSON {
		return nil, fmt.Errorf("%s: the value is not JSON; put a string in double quotes", flag.flag)
	}
	if err != nil {
		return nil, fmt.Errorf(`%s: not in the syntax of Helm's --set; write a comma in a value as \, and a list as {a,b}`, flag.flag)
	}
	flag.text = text
	return []valuesFlag{flag}, nil
}

// readSetJSON reads [STEP:]KEY=JSON, or a whole object, which is merged as a values file is.
func readSetJSON(argument string) ([]valuesFlag, error) {
	const flagName = "--set-json"
	match := stepAndObject.FindStringSubmatch(argument)
	if match == nil {
		return readAssignment(flagName, argument, values.JSON)
	}
	flag := valuesFlag{flag: flagName, step: kappctrl.StepRef(match[1]), text: []byte(match[2])}
	flag.Name = flagName
	if !json.Valid(flag.text) {
		return nil, fmt.Errorf("%s: the object is not JSON", flagName)
	}
	return []valuesFlag{flag}, nil
}

// readSetFile reads [STEP:]KEY=FILE, or several with commas between them. Each value is its file's text, byte for byte.
func readSetFile(argument string, request Request) ([]valuesFlag, error) {
	const flagName = "--set-file"
	match := stepAndAssignment.FindStringSubmatch(argument)
	if match == nil {
		return nil, fmt.Errorf("%s %s: write it as KEY=FILE or STEP:KEY=FILE", flagName, argument)
	}
	var flags []valuesFlag
	for assignment := range strings.SplitSeq(match[2], ",") {
		key, name, found := strings.Cut(assignment, "=")
		if !found {
			return nil, fmt.Errorf("%s %s: write it as KEY=FILE or STEP:KEY=FILE", flagName, argument)
		}
		text, err := readFileOrStdin(name, request)
		if err != nil {
			return nil, fmt.Errorf("%s %s: %w", flagName, key, err)
		}
		if !utf8.Valid(text) {
			return nil, fmt.Errorf("%s %s: %s is not UTF-8 text; give it in base64, and decode it in the template", flagName, key, name)
		}
		// Text that is valid always encodes.
		quoted, _ := json.Marshal(string(text))
		read, err := readAssignment(flagName, key+"="+string(quoted), values.JSON)
		if err != nil {
			return nil, err
		}
		read[0].step = kappctrl.StepRef(match[1])
		flags = append(flags, read...)
	}
	return flags, nil
}

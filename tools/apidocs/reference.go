package main

import (
	"fmt"
	"go/ast"
	"maps"
	"slices"
	"strings"
)

const introduction = "# API reference\n\n" +
	"<!-- Written by scripts/generate from the types under api/. Edit their doc comments, not this page. -->\n\n" +
	"Look up a field here, or ask your cluster for the same text with `kubectl explain packageinstall.spec.values`.\n" +
	"[Packages and their steps](packages.md) shows how the kinds fit together.\n\n"

// groupNames gives the API group of each folder under api/.
var groupNames = map[string]string{
	"kappctrl":      "kappctrl.k14s.io",
	"packaging":     "packaging.carvel.dev",
	"datapackaging": "data.packaging.carvel.dev",
}

// yamlTypes says how users write the types that have no section of their own.
var yamlTypes = map[string]string{
	"bool":            "boolean",
	"int":             "integer",
	"int32":           "integer",
	"int64":           "integer",
	"ConditionStatus": "string",
	"Duration":        "duration, such as `5m`",
	"GroupKind":       "`{group, kind}`",
	"IntOrString":     "string or integer",
	"JSON":            "any YAML",
	"RawExtension":    "map",
	"StepRef":         "name or index",
	"Time":            "time",
}

// reference returns the page: a table of the kinds, and then a section for each
// kind and for each type that they use.
func reference(types apiTypes) string {
	var page strings.Builder
	page.WriteString(introduction)
	page.WriteString("| Kind | apiVersion |\n|---|---|\n")

	var kinds []string
	used := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(types)) {
		if types[name].isKind {
			kinds = append(kinds, name)
			types.collectUsed(name, used)
			fmt.Fprintf(&page, "| %s | `%s/v1alpha1` |\n", link(name), groupNames[types[name].group])
		}
	}

	page.WriteString("\n## Kinds\n")
	for _, name := range kinds {
		types.writeSection(&page, name)
	}
	page.WriteString("\n## Types\n")
	for _, name := range slices.Sorted(maps.Keys(used)) {
		types.writeSection(&page, name)
	}
	return page.String()
}

// collectUsed adds to used every struct that can be reached from the named one.
func (types apiTypes) collectUsed(name string, used map[string]bool) {
	for _, field := range types.fields(name) {
		inner := typeName(field.goType)
		if !used[inner] && len(types.fields(inner)) > 0 {
			used[inner] = true
			types.collectUsed(inner, used)
		}
	}
}

func (types apiTypes) writeSection(page *strings.Builder, name string) {
	fmt.Fprintf(page, "\n### %s\n\n%s\n\n", name, escape(types[name].description))
	page.WriteString("| Field | Type | Description |\n|---|---|---|\n")
	for _, field := range types.fields(name) {
		spelling := types.spell(field.goType)
		if field.required {
			spelling += ", required"
		}
		fmt.Fprintf(page, "| `%s` | %s | %s |\n", field.name, spelling, escape(field.description))
	}
}

// spell names a Go type in the terms of YAML.
func (types apiTypes) spell(goType ast.Expr) string {
	switch goType := goType.(type) {
	case *ast.StarExpr:
		return types.spell(goType.X)
	case *ast.ArrayType:
		return "list of " + types.spell(goType.Elt)
	case *ast.MapType:
		return "map of " + types.spell(goType.Value)
	}

	name := typeName(goType)
	if len(types.fields(name)) > 0 {
		return link(name)
	}
	if spelling, ok := yamlTypes[name]; ok {
		return spelling
	}
	declared, ok := types[name]
	if !ok {
		return name
	}
	if _, isStruct := declared.definition.(*ast.StructType); isStruct {
		return "`{}`"
	}
	return types.spell(declared.definition)
}

func link(name string) string {
	return fmt.Sprintf("[%s](#%s)", name, strings.ToLower(name))
}

// escape keeps Markdown from reading a description's punctuation as markup.
// Text between backquotes is code already, where only a table's bar is special.
func escape(text string) string {
	parts := strings.Split(text, "`")
	for i := 0; i < len(parts); i += 2 {
		parts[i] = strings.NewReplacer("*", `\*`, "<", `\<`, "[", `\[`).Replace(parts[i])
	}
	return strings.ReplaceAll(strings.Join(parts, "`"), "|", `\|`)
}

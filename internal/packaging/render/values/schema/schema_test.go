package schema

import (
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"berth.dev/berth/internal/packaging/render/values"
)

const shop = `
type: object
additionalProperties: false
required: [name, replicas]
properties:
  name: {type: string, pattern: "^[a-z]+$"}
  replicas: {type: integer, format: int32, minimum: 1, default: 1}
  port: {x-kubernetes-int-or-string: true}
  hosts: {type: array, items: {type: string, nullable: true}}
  tier: {type: string, enum: [gold, silver]}
  open: {type: object, properties: {colour: {type: string}}}
  free: {type: object, x-kubernetes-preserve-unknown-fields: true, properties: {a: {type: string}}}
`

func findings(schemaYAML, text string) string {
	data, _ := yaml.YAMLToJSON([]byte(schemaYAML))
	compiled, err := Compile(data)
	if err != nil {
		return "invalid: " + err.Error()
	}
	settings, _ := values.File{Name: "Secret s, key k", Text: []byte(text)}.Settings(nil)
	var lines []string
	for _, finding := range compiled.Check(settings) {
		if finding.Advisory {
			finding.Message += " [advisory]"
		}
		lines = append(lines, finding.Message)
	}
	return strings.Join(lines, "\n")
}

func TestCheck(t *testing.T) {
	for text, want := range map[string]string{
		"{name: a, port: http, hosts: [a, null], tier: null, free: {z: 1}}": "",
		"{}":                              "name: is required",
		"name: a\nreplicas: hunter2":      "replicas: expected integer, got string (from Secret s, key k:2)",
		"name: a\nreplcas: hunter2":       `replcas: unknown key; did you mean "replicas"? (from Secret s, key k:2)`,
		"name: hunter2":                   `name: expected string that meets the rule pattern: "^[a-z]+$" (from Secret s, key k:1)`,
		"name: a\ntier: hunter2":          `tier: expected string that meets the rule enum: ["gold","silver"] (from Secret s, key k:2)`,
		"name: a\nhosts: [a, 4711]":       "hosts.1: expected null or string, got number (from Secret s, key k:2)",
		"name: a\nport: [hunter2]":        "port: expected integer or string, got array (from Secret s, key k:2)",
		"name: a\nopen: {color: hunter2}": `open.color: unknown key; did you mean "colour"? (from Secret s, key k:2) [advisory]`,
		"name: 1\n---\nname: later":       "",
	} {
		if got := findings(shop, text); got != want {
			t.Errorf("%q:\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestABadSchemaSaysWhereAndLoadsNothing(t *testing.T) {
	for text, want := range map[string]string{
		"properties: {a: {type: int}}": "properties.a.type is not valid",
		"$ref: file:///etc/hostname":   "no URLLoader registered",
	} {
		if got := findings(text, "a: 1"); !strings.Contains(got, want) {
			t.Errorf("%q: got %s", text, got)
		}
	}
}

func FuzzCheck(f *testing.F) {
	f.Add(shop, "name: [a]")
	f.Fuzz(func(t *testing.T, schemaYAML, text string) {
		if got := findings(schemaYAML, text+"\n---\nname: zqxjzqxj"); strings.Contains(got, "zqxjzqxj") && !strings.Contains(schemaYAML+text, "qxj") {
			t.Errorf("a value shows in %q", got)
		}
	})
}

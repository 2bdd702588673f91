package breaking

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"berth.dev/berth/internal/crdgen"
	"berth.dev/berth/internal/crdgen/compile"
	"berth.dev/berth/internal/crdgen/diag"
)

const imports = `syntax = "proto3"; import "protoc_gen_crd/options.proto"; import "buf/validate/validate.proto"; import "google/protobuf/duration.proto";`

// box declares the kind Box. In fields, RULE stands for (buf.validate.field).
func box(message, option, fields string) string {
	return fmt.Sprintf(`message %s { option (protoc_gen_crd.k8s_crd) = {api_group: "a.b" kind: "Box" singular: "box" plural: "boxes" %s};
		message Spec { %s } Spec spec = 1; }`, message, option, strings.ReplaceAll(fields, "RULE", "(buf.validate.field)"))
}

func build(t *testing.T, source string, options crdgen.Options) []crdgen.Output {
	t.Helper()
	path := filepath.Join(t.TempDir(), "in.proto")
	if err := os.WriteFile(path, []byte(imports+source), 0o644); err != nil {
		t.Fatal(err)
	}
	files, err := compile.Files(t.Context(), []string{path}, nil)
	if err != nil {
		t.Fatal(err)
	}
	var report diag.Report
	outputs := crdgen.Build(files, options, &report)
	if err := report.Err(); err != nil {
		t.Fatal(err)
	}
	return outputs
}

func printed(t *testing.T, source string, options crdgen.Options) string {
	t.Helper()
	text, err := crdgen.Encode(options, build(t, source, options)...)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// expectChanges wants one change for each line of want, which is a part of it.
func expectChanges(t *testing.T, old, source string, options crdgen.Options, want string) {
	t.Helper()
	before, err := Read([]byte(old))
	if err != nil {
		t.Fatal(err)
	}
	after, err := FromOutputs(build(t, source, options))
	if err != nil {
		t.Fatal(err)
	}
	changes := Compare(before, after)
	fits := func(change Change, line string) bool {
		return strings.Contains(change.String(), strings.TrimSpace(line))
	}
	if !slices.EqualFunc(changes, slices.Collect(strings.Lines(want)), fits) {
		t.Errorf("to %s\ngot %q\nwant %q", source, changes, want)
	}
}

func TestChangesToFields(t *testing.T) {
	const required = " [RULE.required = true];"
	const colours = "enum E { RED = 0; BLUE = 1; } E e = 1;"
	const fewerColours = "enum E { RED = 0; } E e = 1;"
	for _, test := range []struct{ before, after, want string }{
		{"string a = 1;", "string a = 1; int32 b_c = 2; message M { string id = 1" + required + " } M m = 3;", ""},
		{"string a_b = 1;", "", "boxes.a.b v1: spec.a_b: is removed"},
		{"string a_b = 1;", `reserved "a_b";`, ""},
		{"string a = 1;", "bool a = 1;", "spec.a: is retyped from a string to a boolean"},
		{"int32 a = 1;", "int64 a = 1;", "retyped from an integer to an integer or a string"},
		{"message M { string a = 1; } repeated M l = 1; map<string, M> m = 2;", "message M {} repeated M l = 1; map<string, M> m = 2;", "spec.l.a: is removed\nspec.m.a: is removed"},

		{"optional string a_b = 1;", "optional string a_b = 1" + required, "spec.a_b: is newly required"},
		{"", `string a = 1 [RULE.required = true, (protoc_gen_crd.k8s_default) = "x"];`, ""},
		{"", "string a = 1" + required, "spec.a: is newly required"},
		{"string a_b = 1" + required, "string a_b = 1;", ""},
		{"oneof o { string a = 1; string b_c = 2; }", "oneof o { string a = 1; string b_c = 2; string d = 3; }", ""},
		{"string a = 1;", "oneof o { string a = 1; string b = 2; }", ""},
		{"string a = 1; string b = 2;", "oneof o { string a = 1; string b = 2; }", "spec.a and spec.b can no longer be set together"},
		{"oneof o { string a = 1; string b = 2; }", "oneof o { option (buf.validate.oneof).required = true; string a = 1; string b = 2; }", "one of spec.a or spec.b is newly required"},

		{"int32 a = 1 [RULE.int32.lte = 10];", "int32 a = 1 [RULE.int32.lte = 5];", "spec.a: is more tightly bounded: it now refuses 6"},
		{"int32 a = 1 [RULE.int32.lte = 10];", "int32 a = 1 [RULE.int32.lt = 11];", ""},
		{"int32 a = 1;", "uint32 a = 1;", "it now refuses -1"},
		{"int64 a = 1 [RULE.int64.lte = 10];", "int64 a = 1 [RULE.int64.lte = 1000];", ""},
		{"int64 a = 1 [RULE.int64.lte = 9007199254740995];", "int64 a = 1 [RULE.int64.lte = 9007199254740994];", "it now refuses"},
		{"optional double a = 1 [RULE.double.gte = 0];", "optional double a = 1 [RULE.double.gt = 0];", "it now refuses 0"},
		{"double a = 1 [RULE.double.lte = 1.5];", "double a = 1 [RULE.double.lte = 1.75];", ""},
		{fewerColours, colours, ""},
		{"enum E { RED = 0; BLUE = 1; } E e = 1;", "enum E { RED = 0; GREEN = 1; } E e = 1;", `it now refuses "BLUE"`},
		{"string a = 1 [RULE.string.max_len = 9];", "string a = 1 [RULE.string.max_len = 8];", "it now refuses a string of length 9"},
		{"string a = 1;", "string a = 1 [RULE.string.max_len = 100000];", "a string of length 100001"},
		{`string a = 1 [RULE.string = {in: ["x", "y"]}];`, `string a = 1 [RULE.string = {pattern: "^[a-z]+$" max_len: 5}];`, ""},
		{`string a = 1 [RULE.string.pattern = "^[a-z]+$"];`, `string a = 1 [RULE.string.pattern = "^[a-z0-9]*$"];`, ""},
		{`string a = 1 [RULE.string.pattern = "^[a-z]+$"];`, `string a = 1 [RULE.string.pattern = "^[a-y]+$"];`, `it now refuses "z"`},
		{"string a = 1;", "google.protobuf.Duration a = 1;", "it now refuses"},
		{"repeated string a = 1;", "repeated string a = 1 [RULE.repeated.max_items = 3];", "a list of length 4"},
		{"repeated string a = 1;", "repeated string a = 1 [(protoc_gen_crd.k8s_topology) = KT_SET];", "must now be distinct"},
		{"map<string, string> a = 1 [RULE.map.max_pairs = 3];", "map<string, string> a = 1 [RULE.map.max_pairs = 2];", "a map of size 3"},
	} {
		for _, options := range []crdgen.Options{{}, {Strict: new(true)}, {NoDescriptions: true}} {
			expectChanges(t, printed(t, box("Box", "", test.before), options), box("Box", "", test.after), options, test.want)
		}
	}
}

func TestChangesToTheWholeCRD(t *testing.T) {
	const fields = "string a_b = 1; message M { string c = 1; } M m = 2;"
	v1 := box("V1", "", fields)
	retired := box("Alpha", `version: "v1alpha1" served: false`, fields)
	old := printed(t, v1+box("Beta", `version: "v1beta1" selectable_fields: ".spec.a_b"`, fields)+retired, crdgen.Options{})
	beta := func(option string) string { return box("Beta", `version: "v1beta1" `+option, fields) }
	for source, want := range map[string]string{
		v1 + beta(`selectable_fields: ".spec.a_b"`) + box("V2", `version: "v2"`, ""): "",

		v1:            "boxes.a.b v1beta1: the version is removed",
		v1 + beta(""): ".spec.a_b is no longer a selectable field",
		v1 + beta(`served: false selectable_fields: ".spec.a_b"`): "no longer served",
		box("V1", "scope: ST_CLUSTER", fields):                    "its scope changes\nthe version is removed",
		strings.Replace(v1, "boxes", "bags", 1):                   "boxes.a.b: is removed",
	} {
		expectChanges(t, old, source, crdgen.Options{}, want)
	}
	expectChanges(t, printed(t, v1, crdgen.Options{}), v1, crdgen.Options{Strict: new(true)}, "unknown fields were kept, and are now removed")
}

func TestAChangedJSONNameRemovesTheOldSpelling(t *testing.T) {
	old := printed(t, box("Box", "", "string a_b = 1;"), crdgen.Options{})
	expectChanges(t, old, box("Box", "", `string a_b = 1 [json_name = "c"];`), crdgen.Options{}, "spec.aB: is removed")
	expectChanges(t, old, box("Box", "", "string a_b = 1;"), crdgen.Options{JSONNames: true}, "")
}

// handWritten is a CRD from another tool, in a List as kubectl prints it.
func handWritten(spec string) string {
	return `{kind: List, items: [{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: boxes.a.b}, spec: {scope: Namespaced,
  names: {kind: Box}, versions: [{name: v1, served: true, schema: {openAPIV3Schema: {type: object, properties: {spec: ` + spec + `}}}}]}}]}`
}

func TestACRDFromAnotherToolIsCompared(t *testing.T) {
	old := handWritten(`{type: object, required: [max_size], properties: {max_size: {type: integer, format: int32, minimum: 1}}}`)
	expectChanges(t, old, box("Box", "", "int32 max_size = 1 [RULE.required = true, RULE.int32.gt = 0];"), crdgen.Options{}, "")
	expectChanges(t, old, box("Box", "", "int32 max_size = 1 [RULE.int32.gt = 1];"), crdgen.Options{}, "it now refuses 1")
}

func TestANewCELRuleCounts(t *testing.T) {
	crds := func(rules string) []CRD {
		crds, err := Read([]byte(handWritten(`{type: string, x-kubernetes-validations: [` + rules + `]}`)))
		if err != nil {
			t.Fatal(err)
		}
		return crds
	}
	changes := Compare(crds(`{rule: a}, {rule: b}`), crds(`{rule: a, message: reworded}, {rule: c}`))
	if len(changes) != 1 || !strings.Contains(changes[0].Message, `"c"`) {
		t.Errorf("got %q", changes)
	}
}

func TestWhatIsNoCRDIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"kind: ConfigMap": "there is no CustomResourceDefinition",
		"{kind: CustomResourceDefinition, apiVersion: apiextensions.k8s.io/v1beta1}":                            "line 1: only a CRD of apiextensions.k8s.io/v1",
		"{kind: CustomResourceDefinition, apiVersion: apiextensions.k8s.io/v1, spec: {versions: [{name: v1}]}}": "each with a schema",
		handWritten("{type: [object]}"): "not a valid CRD",
	} {
		if _, err := Read([]byte(text)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

// Go's regexp is the oracle: every string behaves as some state does, and each state as its own string.
func TestExploreFindsEveryWayOfMatching(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	join := func(parts []string, most int) string {
		var joined strings.Builder
		for range random.IntN(most + 1) {
			joined.WriteString(parts[random.IntN(len(parts))])
		}
		return joined.String()
	}
	atoms := []string{"a", "b+", "[a-c]", "[^a]", "(a|bc)?", ".", "^", "$", `\b`, "(?i:B)", `\d{2}`, "|", "(?m:^)"}
	for range 200 {
		patterns := []string{join(atoms, 4), join(atoms, 4)}
		matchers := []*regexp.Regexp{regexp.MustCompile(patterns[0]), regexp.MustCompile(patterns[1])}
		behaviour := func(s string) [2]bool { return [2]bool{matchers[0].MatchString(s), matchers[1].MatchString(s)} }
		states, err := explore(patterns)
		if err != nil {
			t.Fatal(err)
		}
		found := map[[2]bool]bool{}
		for _, state := range states {
			got := [2]bool{state.matches[patterns[0]], state.matches[patterns[1]]}
			if got != behaviour(string(state.shortest)) {
				t.Fatalf("%q on %q: got %v", patterns, string(state.shortest), got)
			}
			found[got] = true
		}
		for range 50 {
			if s := join(strings.Split("a b c B 1 - \n é", " "), 6); !found[behaviour(s)] {
				t.Fatalf("%q: no state behaves as %q does", patterns, s)
			}
		}
	}
}

func TestPatternsThatWouldTakeTooLongAreGivenUpOn(t *testing.T) {
	if _, err := explore([]string{"^[ab]*a[ab]{40}$"}); err == nil {
		t.Error("an automaton of 2^40 states was explored")
	}
}

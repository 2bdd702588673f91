package crdgen_test

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"berth.dev/berth/internal/crdgen"
	"berth.dev/berth/internal/crdgen/diag"
	"berth.dev/berth/internal/testbed/cluster"
)

func named(names string) string {
	return proto3(`message Box { option (protoc_gen_crd.k8s_crd) = {` + names + `}; }`)
}

// withOption has the root's option on line 2.
func withOption(option string) string {
	return proto3(root(option, "Spec spec = 1; Spec status = 2;") + `
		message Item { string id = 1; repeated string tags = 2; } message Other { message Item {} }
		enum Shade { NONE = 0; }
		message Spec { repeated Item items = 1; Other.Item other = 2; Shade shade = 3; int64 big = 4; int32 count = 5; Spec inner = 6; string full_name = 7;
			string local = 8 [(protoc_gen_crd.schema) = SS_CLIENT]; map<string, Item> by_id = 9; google.protobuf.Struct extra = 10; }`)
}

func withColumn(path string) string {
	return withOption(fmt.Sprintf(`additional_columns: {name: "A" type: CT_STRING json_path: %q}`, path))
}

func TestErrorsGivePlaceCauseAndFixAndNoOutput(t *testing.T) {
	const rest = ` kind: "Box" singular: "box" plural: "boxes"`
	const item = "message Item { string id = 1; repeated string tags = 2; string local = 3 [(protoc_gen_crd.schema) = SS_CLIENT]; } "
	listMap := func(key string) string {
		return withSpec(item + `repeated Item f = 1 [(protoc_gen_crd.k8s_topology) = KT_MAP, (protoc_gen_crd.k8s_patch).merge_key = "` + key + `"];`)
	}
	for want, source := range map[string]string{
		`lacks api_group; add it`:              named(rest),
		`lacks plural; add it`:                 named(`api_group: "a.b" kind: "Box" singular: "box"`),
		`refuses api_group "nodots"; use`:      named(`api_group: "nodots"` + rest),
		`keeps api_group "a.k8s.io"`:           named(`api_group: "a.k8s.io"` + rest),
		`refuses kind "My Box"`:                named(`api_group: "a.b" kind: "My Box" singular: "box" plural: "boxes"`),
		`refuses plural "Boxes"`:               named(`api_group: "a.b" kind: "Box" singular: "box" plural: "Boxes"`),
		`refuses short_names "b_x"`:            withOption(`short_names: "b_x"`),
		`refuses version "1.0"`:                withOption(`version: "1.0"`),
		`refuses the annotation key "a b"`:     withOption(`annotations: {key: "a b"}`),
		`demo.Box already uses the name "Box"`: named(`api_group: "a.b"`+rest) + `message Bag { option (protoc_gen_crd.k8s_crd) = {api_group: "a.b" kind: "Box" singular: "bag" plural: "bags"}; }`,
		`has no type; set type`:                withOption(`additional_columns: {name: "A" json_path: ".spec"}`),
		`has no name`:                          withOption(`additional_columns: {type: CT_DATE json_path: ".spec"}`),
		`must start with a dot`:                withColumn("spec.count"),
		`has no target; give it`:               withOption(`field_topologies: {topology: KT_SET}`),
		`an enum or a 64-bit integer`:          withOption(`selectable_fields: ".spec.shade"`),
		`outside any list or map`:              withOption(`selectable_fields: ".spec.by_id.a.id"`),
		`listed twice`:                         withOption(`selectable_fields: [".spec.count", ".spec.count"]`),
		`must be a 32-bit integer`:             withOption(`scale: {spec_replicas_path: ".spec.big" status_replicas_path: ".status.count"}`),
		`must start with .status.`:             withOption(`scale: {spec_replicas_path: ".spec.count"}`),
		`did you mean "count"?`:                withOption(`scale: {spec_replicas_path: ".spec.cuont" status_replicas_path: ".status.count"}`),
		`only a list, a map or a message`:      withSpec(`string f = 1 [(protoc_gen_crd.k8s_topology) = KT_ATOMIC];`),
		`a list is KT_ATOMIC`:                  withSpec(`repeated string f = 1 [(protoc_gen_crd.k8s_topology) = KT_GRANULAR];`),
		`is KT_ATOMIC or KT_GRANULAR`:          withSpec(`map<string, string> f = 1 [(protoc_gen_crd.k8s_topology) = KT_SET];`),
		`no fields to be a key`:                withSpec(`repeated string f = 1 [(protoc_gen_crd.k8s_topology) = KT_MAP];`),
		`may be null`:                          withSpec(`repeated google.protobuf.Value f = 1 [(protoc_gen_crd.k8s_topology) = KT_SET];`),
		`it has no key`:                        listMap(""),
		`did you mean "id"?`:                   listMap("ids"),
		`is not a scalar`:                      listMap("tags"),
		`is client-only`:                       listMap("local"),
	} {
		t.Run(want, func(t *testing.T) {
			var report diag.Report
			if outputs := crdgen.Build(compiled(t, source), crdgen.Options{}, &report); outputs != nil {
				t.Error("there is output")
			}
			wantAll(t, fmt.Sprint(report.Err()), "in.proto:2:", want)
		})
	}
}

func TestWarningsNameWhatMatchesNothing(t *testing.T) {
	patch := func(selector string) string { return withOption("field_patch_strategies: {" + selector + "}") }
	for want, source := range map[string]string{
		`"spec.itmes" matches nothing: Spec has no field "itmes"; did you mean "items"?`: patch(`field_path: "spec.itmes"`),
		`"spec.count.x" matches nothing`:                                                 patch(`field_path: "spec.count.x"`),
		`write "spec.items"`:                                                             patch(`field_path: ".spec.items"`),
		`did you mean "by_id"?`:                                                          patch(`field_path: "spec.byId"`),
		`the schema is opaque there`:                                                     patch(`field_path: "spec.inner.items"`),
		`did you mean "Shade"?`:                                                          patch(`protobuf_type: "Shape"`),
		`write one of demo.Item, demo.Other.Item`:                                        patch(`protobuf_type: "Item"`),
		`merge_key "ib" matches nothing`:                                                 patch(`field_path: "spec.items" k8s_patch: {merge_key: "ib"}`),
		`did you mean "merge"?`:                                                          patch(`field_path: "spec.items" k8s_patch: {merge_strategy: "mrege"}`),
		`without a key`:                                                                  patch(`field_path: "spec.items" k8s_patch: {merge_strategy: "merge"}`),
		`did you mean "full_name"?`:                                                      withColumn(".spec.fullName"),
		`items is a list`:                                                                withColumn(".spec.items.id"),
		`Item has no field "idd"`:                                                        withColumn(`.spec.items[?(@.idd=="a")].id`),
		`local is client-only`:                                                           withColumn(".spec.local"),
		`did you mean "creationTimestamp"?`:                                              withColumn(".metadata.creationTime"),
		`[0] follows a value that is not a list`:                                         withColumn(".spec.count[0]"),
		`"[0" is not JSONPath`:                                                           withColumn(".spec.items[0"),
	} {
		t.Run(want, func(t *testing.T) { wantAll(t, build(t, source, "--client-schema").warnings, "in.proto:2:", want) })
	}
}

func TestSoundColumnPathsGetNoWarning(t *testing.T) {
	for path, want := range map[string]string{
		`.metadata.labels.app\.kubernetes\.io/name`: "",
		`.kind`:                               "",
		`.spec.items[?(@.id=="a.]")].tags[*]`: "",
		`.spec.extra.any_thing[0]`:            "",
		`..id`:                                "",
		`.spec.by_id.some_key.id`:             ".spec.byId.some_key.id",
		`.spec.inner.inner['full_name']`:      ".spec.inner.inner['fullName']",
	} {
		b := build(t, withColumn(path), "--json-names")
		if got := b.CRDs[0].Spec.Versions[0].Columns[0].JSONPath; b.warnings != "" || got != want && (want != "" || got != path) {
			t.Errorf("%s became %s: %s", path, got, b.warnings)
		}
	}
}

func FuzzColumnPath(f *testing.F) {
	for _, seed := range []string{`.spec.items[?(@.id=="a")].tags[0]`, `.metadata.labels.a\.b`, `.spec.by_id['a'].id`, `.[0]`, `..`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, path string) {
		if !strings.HasPrefix(path, ".") || !utf8.ValidString(path) {
			t.Skip("the path is refused before it is followed")
		}
		spelt := build(t, withColumn(path)).CRDs[0].Spec.Versions[0].Columns[0].JSONPath
		if spelt != path {
			t.Errorf("without json-names, %q became %q", path, spelt)
		}
	})
}

// chain is a spec whose messages each use the next one in the given fields.
func chain(depth int, fields ...string) string {
	source := root("", "L0 spec = 1;")
	for level := range depth {
		source += fmt.Sprintf("message L%d {", level)
		for i, name := range fields {
			source += fmt.Sprintf("\n// A sentence. More.\nL%d %s = %d;", level+1, name, i+1)
		}
		source += "}\n"
	}
	return proto3(source + fmt.Sprintf("message L%d { string end = 1; }", depth))
}

func TestExplodingSchemaIsRefusedWithItsPath(t *testing.T) {
	for want, source := range map[string]string{"at spec.left.left": chain(60, "left", "right"), "deeply nested": chain(1600, "next")} {
		var report diag.Report
		if crdgen.Build(compiled(t, source), crdgen.Options{}, &report) != nil {
			t.Error("there is output")
		}
		if wantAll(t, fmt.Sprint(report.Err()), "in.proto:", want, "max-depth=N"); strings.Contains(fmt.Sprint(report.Err()), "\n") {
			t.Errorf("want one error: %v", report.Err())
		}
		build(t, source, "--schemaless")
		if b := build(t, source, "--max-depth=3"); b.warnings != "" {
			t.Error(b.warnings)
		}
	}
}

func TestSizeWarningComesWhenKubectlApplyFails(t *testing.T) {
	t.Parallel()
	source := strings.ReplaceAll(chain(6, "left", "right"), "More.", strings.Repeat("More <text>. ", 100))
	apply := func(b built) string {
		kubectl := cluster.Shared(t).Command(t, "kubectl", "apply", "--validate=false", "--dry-run=server", "-f", "-")
		kubectl.Stdin = strings.NewReader(b.yaml)
		output, _ := kubectl.CombinedOutput()
		return string(output)
	}
	large := build(t, source)
	wantAll(t, large.warnings, "kubectl apply", "heaviest paths are spec.left.left (")
	wantAll(t, apply(large), "Too long")

	for _, trim := range []string{"--no-descriptions", "--max-description-length=20", "--max-description-depth=5", "--max-depth=5"} {
		small := build(t, source, trim)
		if wantAll(t, apply(small), "created"); small.warnings != "" {
			t.Errorf("%s: %s", trim, small.warnings)
		}
	}
}

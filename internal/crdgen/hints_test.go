package crdgen_test

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"berth.dev/berth/internal/crdgen"
	"berth.dev/berth/internal/testbed"
)

const menuMessages = `
	message Dish { string name = 1; string dish_code = 2; string course = 3; }
	message Cook { string name = 1; }
	message Room { repeated Cook staff = 1; }
	message Spec {
		repeated Cook cooks = 1 [(protoc_gen_crd.k8s_patch) = {merge_key: "name" merge_strategy: "merge"}, (protoc_gen_crd.k8s_topology) = KT_MAP];
		repeated Dish sides = 2 [(protoc_gen_crd.k8s_patch) = {merge_key: "name" merge_strategy: "merge"}, (protoc_gen_crd.k8s_topology) = KT_SET];
		repeated Dish sweets = 3 [(protoc_gen_crd.k8s_patch) = {merge_key: "name" merge_strategy: "merge"}];
		repeated Dish drinks = 4 [(protoc_gen_crd.k8s_patch) = {merge_key: "name" merge_strategy: "merge"}];
		map<string, Dish> by_day = 5 [(protoc_gen_crd.k8s_patch) = {merge_strategy: "replace"}];
		map<string, Room> floors = 6;
		repeated Cook guests = 7 [(protoc_gen_crd.k8s_patch) = {merge_strategy: "merge"}];
	}`

func TestPathBeatsTypeBeatsOption(t *testing.T) {
	for _, dish := range []string{"Dish", "demo.Dish", ".demo.Dish"} {
		b := build(t, proto3(menuMessages+root(`
			field_patch_strategies: [
				{field_path: "spec.sweets" k8s_patch: {merge_key: "course" merge_strategy: "merge"}},
				{field_path: "spec.drinks" k8s_patch: {merge_strategy: "replace"}},
				{field_path: "spec.floors.staff" k8s_patch: {merge_key: "name" merge_strategy: "merge"}},
				{field_path: "spec.floors" k8s_patch: {merge_strategy: "replace"}},
				{protobuf_type: "`+dish+`" k8s_patch: {merge_key: "dish_code" merge_strategy: "merge"}}]
			field_topologies: [
				{field_path: "spec.sweets" topology: KT_MAP},
				{field_path: "spec.drinks" topology: KT_DEFAULT},
				{field_path: "spec.floors" topology: KT_GRANULAR},
				{protobuf_type: "`+dish+`" topology: KT_ATOMIC}]`, "Spec spec = 1;")), "--client-schema", "--generate-merge-keys", "--json-names")
		for path, want := range map[string]string{
			"spec.cooks":           "name merge map[name]",
			"spec.sides":           "dishCode merge atomic[]",
			"spec.sweets":          "course merge map[course]",
			"spec.drinks":          " replace []",
			"spec.byDay":           " replace []",
			"spec.byDay.[]":        "dishCode merge atomic[]",
			"spec.floors":          " replace granular[]",
			"spec.floors.[]":       " replace []",
			"spec.floors.[].staff": "name merge []",
			"spec.guests":          crdgen.FakeMergeKey + " merge []",
		} {
			s := b.at(path)
			if got := fmt.Sprint(s.PatchMergeKey, " ", s.PatchStrategy, " ", s.ListType+s.MapType, s.ListMapKeys); got != want {
				t.Errorf("%s has %q, want %q", path, got, want)
			}
		}
		if b.warnings != "" || b.at("spec.guests.[]."+crdgen.FakeMergeKey) == nil || b.at("spec.cooks.[]."+crdgen.FakeMergeKey) != nil {
			t.Errorf("want no warning, and the fake key on guests alone: %s", b.warnings)
		}
	}
}

func TestKustomizeMergesListsOnlyWithTheClientSchema(t *testing.T) {
	// Box is not the file's first CRD, and kustomize reads only the first document.
	client := build(t, proto3(menuMessages+`
		message Region { option (protoc_gen_crd.k8s_crd) = {api_group: "example.com" kind: "Region" singular: "region" plural: "regions" scope: ST_CLUSTER}; }`+
		root("", "Spec spec = 1;")), "--client-schema", "--generate-merge-keys")
	head := "apiVersion: " + client.CRDs[1].Spec.Group + "/v1\nkind: Box\nmetadata: {name: one}\n"
	dir := t.TempDir()
	writeFile(t, dir, "schema.yaml", client.yaml)
	writeFile(t, dir, "base.yaml", head+"spec: {cooks: [{name: ann}], guests: [{name: cy, "+crdgen.FakeMergeKey+": a}]}\n---\n{apiVersion: example.com/v1, kind: Region, metadata: {name: west}}")
	writeFile(t, dir, "patch.yaml", head+"spec: {cooks: [{name: bob}], guests: [{name: di, "+crdgen.FakeMergeKey+": b}]}")
	kustomize := func(extra string) string {
		writeFile(t, dir, "kustomization.yaml", "namespace: shop\nresources: [base.yaml]\npatches: [{path: patch.yaml}]\n"+extra)
		return testbed.Run(t, exec.Command(testbed.Program(t, "kustomize"), "build", dir))
	}

	merged := kustomize("openapi: {path: schema.yaml}")
	if wantAll(t, merged, "name: ann", "name: bob", "name: cy", "name: di"); strings.Count(merged, "namespace: shop") != 1 {
		t.Errorf("the cluster-scoped Region was given a namespace:\n%s", merged)
	}
	if replaced := kustomize(""); strings.Contains(replaced, "name: ann") || !strings.Contains(replaced, "name: bob") {
		t.Errorf("without the schema the list should be replaced:\n%s", replaced)
	}
}

func TestMergedListOfStructsGetsTheFakeKey(t *testing.T) {
	b := build(t, withSpec(`repeated google.protobuf.Struct merged = 1 [(protoc_gen_crd.k8s_patch).merge_strategy = "merge"];
		repeated google.protobuf.Struct plain = 2;`), "--client-schema", "--generate-merge-keys")
	if b.at("spec.merged").PatchMergeKey != crdgen.FakeMergeKey || b.at("spec.merged.[]."+crdgen.FakeMergeKey) == nil || b.at("spec.plain.[]").Properties != nil {
		t.Errorf("want the fake key on merged alone:\n%s", b.yaml)
	}
}

func TestOnlyTheClientSchemaHasHintsAndClientFields(t *testing.T) {
	source := withSpec(`repeated string tags = 1 [(protoc_gen_crd.k8s_patch).merge_strategy = "merge"]; string dir = 2 [(protoc_gen_crd.schema) = SS_CLIENT];`)
	if server := build(t, source); server.at("spec.tags").PatchStrategy != "" || server.at("spec.dir") != nil {
		t.Errorf("the server's schema has the client's parts:\n%s", server.yaml)
	}
	if client := build(t, source, "--client-schema"); client.at("spec.dir") == nil || client.at("spec").PreserveUnknown || client.at("spec").Additional == nil {
		t.Errorf("want a strict schema with dir:\n%s", client.yaml)
	}
	if lax := build(t, source, "--client-schema", "--strict-schema=false"); !lax.at("spec").PreserveUnknown {
		t.Errorf("want a permissive schema:\n%s", lax.yaml)
	}
}

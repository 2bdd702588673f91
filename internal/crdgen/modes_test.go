package crdgen_test

import (
	"net/http"
	"strings"
	"testing"

	"berth.dev/berth/internal/testbed"
)

const shelfFields = `
	reserved "old_title";
	enum Finish { PLAIN = 0; MATTE = 1; GLOSS = 5; }
	message Board { string label = 1; }
	Finish finish = 1;
	repeated Board boards = 2;
	string local_dir = 3 [(protoc_gen_crd.schema) = SS_CLIENT];
	Spec inner = 4;`

func TestPermissiveCRDKeepsWhatANewerSchemaWrote(t *testing.T) {
	t.Parallel()
	s := install(t, withSpec(shelfFields))
	s.expect(t, kept, `{"added": {"a": [null]}}`, `{"boards": [{"added": 1}]}`, `{"finish": 9}`, `{"old_title": {"a": 1}}`, `{"inner": {"finish": []}}`)
	s.expect(t, rejected, `{"finish": "SHINY"}`, `{"local_dir": "d"}`, `{"localDir": "d"}`)
	if got, _ := s.create(t, `{"added": 1}`, dryRun); got != kept {
		t.Errorf("an unknown field at the root was %s", got)
	}
}

func TestStrictCRDKeepsOnlyWhatItKnows(t *testing.T) {
	t.Parallel()
	s := install(t, withSpec(shelfFields), "--strict-schema")
	s.expect(t, kept, `{"finish": 5}`, `{"old_title": null}`, `{"inner": {"added": 1}}`)
	s.expect(t, altered, `{"added": 1}`, `{"boards": [{"added": 1}]}`, `{"local_dir": "d"}`, `{"localDir": "d"}`)
	s.expect(t, rejected, `{"finish": 9}`, `{"finish": 3}`)
}

func TestSchemalessCRDKeepsAnyObject(t *testing.T) {
	t.Parallel()
	s := install(t, withSpec(shelfFields), "--schemaless")
	s.expect(t, kept, `{"finish": "SHINY", "local_dir": null}`)
	s.expect(t, rejected, `"text"`)
}

func TestRootDropsClientOnlyFields(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"--strict-schema=false", "--strict-schema", "--schemaless"} {
		s := install(t, proto3("message Spec {}"+root("", "Spec spec = 1; int32 max_tries = 2 [(protoc_gen_crd.schema) = SS_CLIENT];")), mode)
		if got, stored := s.create(t, `{"spec": {}, "max_tries": 1, "maxTries": 2}`, dryRun); got != altered || stored != `{"spec":{}}` {
			t.Errorf("%s: %s %s", mode, got, stored)
		}
	}
}

func TestRootMayDeclareTheEnvelopeAndAOneof(t *testing.T) {
	t.Parallel()
	s := install(t, proto3("message Meta { string name = 1; }"+root("", `string api_version = 1; string kind = 2; Meta metadata = 3;
		oneof place { string namespace = 4; int64 big__one = 5; Meta meta = 6; }
		oneof level { double ratio = 7; bool in = 8; }
		oneof extra { google.protobuf.Value anything = 9; bool nothing = 10; }`)), "--json-names=false")
	wantAll(t, s.warnings, "in.proto:5:", "unless it is moved into spec")
	for fields, want := range map[string]verdict{
		`{}`: kept, `{"namespace": "a"}`: kept, `{"namespace": "a", "big__one": "1"}`: rejected, `{"meta": {}, "big__one": 1}`: rejected,
		`{"meta": {}, "bigOne": 1}`: rejected, `{"ratio": 0.5}`: kept, `{"ratio": 0.5, "in": true}`: rejected,
	} {
		if got, detail := s.create(t, fields, dryRun); got != want {
			t.Errorf("%s was %s: %s", fields, got, detail)
		}
	}
}

func TestLargeOneofsUnderUnboundedListsAreEnforced(t *testing.T) {
	t.Parallel()
	s := install(t, withSpec(`message Leg {
		oneof carrier { string a = 1; string b = 2; string c = 3; string d = 4; string e = 5; string f = 6; google.protobuf.Value v = 7; }
		oneof payment { bool paid = 8; int64 due = 9; } }
		message Trip { repeated Leg legs = 1; } map<string, Trip> trips = 1;`))
	leg := func(fields string) string { return `{"trips": {"x": {"legs": [{` + fields + `}]}}}` }
	s.expect(t, kept, leg(``), leg(`"a": "", "due": 1`), leg(`"v": null`))
	s.expect(t, altered, leg(`"a": null, "b": ""`))
	s.expect(t, rejected, leg(`"a": "", "f": ""`), leg(`"a": "", "b": "", "c": ""`), leg(`"paid": false, "due": 0`), leg(`"a": "", "v": null`))
}

func TestRecursionDepthMovesTheCut(t *testing.T) {
	t.Parallel()
	s := install(t, withSpec(shelfFields), "--recursion-depth=1")
	s.expect(t, rejected, `{"inner": {"finish": "SHINY"}}`)
	s.expect(t, kept, `{"inner": {"inner": {"finish": "SHINY"}}}`)
}

func TestTwoManagersShareAMapList(t *testing.T) {
	t.Parallel()
	s := install(t, withSpec(`message Port { optional string port_name = 1; int32 number = 2; }
		repeated Port ports = 1 [(protoc_gen_crd.k8s_topology) = KT_MAP, (protoc_gen_crd.k8s_patch).merge_key = "port_name"];
		repeated Port whole = 2;
		repeated Port distinct = 3 [(protoc_gen_crd.k8s_topology) = KT_SET];
		repeated Spec children = 4 [(protoc_gen_crd.k8s_topology) = KT_MAP, (protoc_gen_crd.k8s_patch).merge_key = "id"];
		int64 id = 5;`), "--json-names")
	apply := func(manager, spec string) (int, string) {
		body := `{"apiVersion": "` + s.apiVersion + `", "kind": "Box", "metadata": {"name": "shared"}, "spec": ` + spec + `}`
		code, answer := s.send(t, http.MethodPatch, s.url+"/shared?fieldManager="+manager, "application/apply-patch+yaml", body)
		return code, encode(t, decode(t, answer).(map[string]any)["spec"])
	}
	apply("web", `{"ports": [{"portName": "http", "number": 80}], "whole": [{"portName": "a"}]}`)
	if _, got := apply("metrics", `{"ports": [{"portName": "stats", "number": 90}]}`); !strings.Contains(got, `"ports":[{"number":80,"portName":"http"},{"number":90,"portName":"stats"}]`) {
		t.Errorf("after both applied, the spec is %s", got)
	}
	if code, _ := apply("metrics", `{"whole": [{"portName": "b"}]}`); code != http.StatusConflict {
		t.Errorf("a list with no topology was shared: %d", code)
	}
	if _, got := apply("web", `{"id": 1}`); got != `{"id":1,"ports":[{"number":90,"portName":"stats"}]}` {
		t.Errorf("after one withdrew, the spec is %s", got)
	}
	s.expect(t, rejected, `{"ports": [{"number": 1}]}`, `{"ports": [{"portName": "a"}, {"portName": "a"}]}`, `{"distinct": [{}, {}]}`, `{"children": [{}]}`)
	s.expect(t, kept, `{"children": [{"id": "1", "whole": []}]}`)
}

func TestVersionScaleColumnsAndSelectableFieldsWorkInKubectl(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"--strict-schema", "--schemaless"} {
		s := install(t, proto3(`message Spec { uint32 want_count = 1; string data_center = 2; }
			message Status { int32 have_count = 1; string pod_selector = 2; }`+root(`version: "v2beta1"
			scale: {spec_replicas_path: ".spec.want_count" status_replicas_path: ".status.haveCount" label_selector_path: ".status.pod_selector"}
			selectable_fields: ".spec.data_center"
			additional_columns: [{name: "Where" type: CT_STRING json_path: ".spec.data_center"}, {name: "Want" type: CT_INTEGER json_path: ".spec.want_count"}]`,
			"Spec spec = 1; Status status = 2;")), "--json-names", mode)
		s.create(t, `{"spec": {"dataCenter": "east", "wantCount": 1}}`, "")
		s.create(t, `{"spec": {"dataCenter": "west", "wantCount": 1}}`, "")
		resource := "boxes.v2beta1." + s.CRDs[0].Spec.Group
		eventually(t, func() bool { return s.Command(t, "kubectl", "get", resource).Run() == nil })
		testbed.Run(t, s.Command(t, "kubectl", "scale", resource, "--all", "--replicas=4"))
		table := strings.Fields(s.Kubectl(t, "", "get", resource, "--field-selector=spec.dataCenter=west"))
		if len(table) != 6 || table[1] != "WHERE" || table[4] != "west" || table[5] != "4" {
			t.Errorf("%s: kubectl printed %q", mode, table)
		}
	}
}

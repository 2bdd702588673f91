package crdgen_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"berth.dev/berth/internal/crdgen"
	"berth.dev/berth/internal/crdgen/compile"
	"berth.dev/berth/internal/crdgen/diag"
)

// boxVersions declares Box in a group of its own. Each version is its name, more
// of its option, and the fields of its spec.
func boxVersions(versions ...[3]string) string {
	group := groupsUsed.Add(1)
	var source strings.Builder
	for i, v := range versions {
		fmt.Fprintf(&source, `message Box%d { option (protoc_gen_crd.k8s_crd) = {api_group: "g%d.example.com" kind: "Box" singular: "box" plural: "boxes" version: %q %s}; `+
			"message Spec { %s\n} Spec spec = 1; }\n", i, group, v[0], v[1], v[2])
	}
	return proto3(source.String())
}

func TestEachVersionIsServedWithItsOwnSchema(t *testing.T) {
	t.Parallel()
	s := install(t, boxVersions(
		[3]string{"v1alpha1", `deprecated: true deprecation_warning: "use v1: it's #1" short_names: "bx"`, "string size = 1;"},
		[3]string{"v1", `short_names: ["bx", "b"]`, "int32 size = 1;"},
		[3]string{"v1beta1", "served: false", "int32 size = 1;"},
	))
	wantAll(t, s.warnings, "the schema of v1alpha1 differs from that of the storage version v1, and there is no conversion webhook")
	wantAll(t, s.yaml, "deprecated: true", "'use v1: it''s #1'")
	if names := s.CRDs[0].Spec.Names.ShortNames; len(s.CRDs) != 1 || len(names) != 2 || strings.Contains(s.warnings, "v1beta1") {
		t.Errorf("got %d CRDs, the short names %v and the warnings %s", len(s.CRDs), names, s.warnings)
	}
	s.expect(t, kept, `{"size": 3}`)
	s.expect(t, rejected, `{"size": "large"}`)

	if code, _ := s.send(t, http.MethodGet, strings.Replace(s.url, "/v1/", "/v1beta1/", 1), "", ""); code != http.StatusNotFound {
		t.Errorf("the version that is not served answers %d", code)
	}
	s.url = strings.Replace(s.url, "/v1/", "/v1alpha1/", 1)
	s.apiVersion += "alpha1"
	s.expect(t, kept, `{"size": "large"}`)
	s.expect(t, rejected, `{"size": 3}`)
}

func TestTheStorageVersionIsTheMostStableUnlessOneAsks(t *testing.T) {
	for want, versions := range map[string][][3]string{
		"v1":       {{"v2beta1"}, {"v1"}, {"v1alpha1"}},
		"v10":      {{"v2"}, {"v10"}},
		"v1beta1":  {{"v1alpha2"}, {"v1beta1"}, {"v1", "served: false"}},
		"v1alpha1": {{"v1"}, {"v1alpha1", "storage: true"}},
	} {
		var stored []string
		for _, version := range build(t, boxVersions(versions...)).CRDs[0].Spec.Versions {
			if version.Storage {
				stored = append(stored, version.Name)
			}
		}
		if len(stored) != 1 || stored[0] != want {
			t.Errorf("%v are stored in %v, want %s", versions, stored, want)
		}
	}
}

func TestVersionsNeedNoWebhookIfOnlyCommentsDiffer(t *testing.T) {
	b := build(t, boxVersions([3]string{"v1", "", "\n// New.\nint32 size = 1;"}, [3]string{"v1beta1", "", "\n// Old.\nint32 size = 1;"}))
	if b.warnings != "" {
		t.Error(b.warnings)
	}
}

func TestTheServerTakesAConversionWebhook(t *testing.T) {
	t.Parallel()
	// Only the storage version is read here, so the server never calls the webhook.
	s := install(t, boxVersions(
		[3]string{"v1", `conversion_webhook: {service_namespace: "shop" service_name: "operator"}`, "int32 size = 1;"},
		[3]string{"v1alpha1", "served: false", "string size = 1;"},
	))
	wantAll(t, s.yaml, "strategy: Webhook", "path: /convert", "port: 443")
	if s.warnings != "" {
		t.Error(s.warnings)
	}
}

func TestVersionsThatContradictEachOtherAreRefused(t *testing.T) {
	const service = `conversion_webhook: {service_namespace: "a" service_name: "b" `
	for want, options := range map[string][2]string{
		"v2 is the storage version already":         {"storage: true", "storage: true"},
		`scope is "ST_CLUSTER" here`:                {"scope: ST_CLUSTER"},
		`the annotation "a" another value`:          {`annotations: {key: "a" value: "1"}`, `annotations: {key: "a" value: "2"}`},
		"add deprecated: true":                      {`deprecation_warning: "old"`},
		"write one line":                            {`deprecated: true deprecation_warning: "a\nb"`},
		"declare it once":                           {service + "}", service + "service_port: 8443}"},
		"needs service_namespace and service_name":  {"conversion_webhook: {}"},
		"a url or a service, not both":              {service + `url: "https://example.com"}`},
		"write https://HOST/PATH":                   {`conversion_webhook: {url: "http://example.com"}`},
		`Kubernetes refuses service_path "convert"`: {service + `service_path: "convert"}`},
	} {
		var report diag.Report
		crdgen.Build(compiled(t, boxVersions([3]string{"v1", options[0]}, [3]string{"v2", options[1]})), crdgen.Options{}, &report)
		wantAll(t, fmt.Sprint(report.Err()), "in.proto:", want)
	}
}

func TestACRDGoesIntoTheFileOfItsStorageVersion(t *testing.T) {
	dir := t.TempDir()
	var paths []string
	for _, version := range []string{"v1alpha1", "v1"} {
		paths = append(paths, writeFile(t, dir, version+".proto", fmt.Sprintf(`syntax = "proto3"; package %s; import "protoc_gen_crd/options.proto";
			message Box { option (protoc_gen_crd.k8s_crd) = {api_group: "a.b" kind: "Box" singular: "box" plural: "boxes" version: %[1]q}; }`, version)))
	}
	files, err := compile.Files(t.Context(), paths, nil)
	if err != nil {
		t.Fatal(err)
	}
	options := crdgen.Options{Client: true}
	outputs := crdgen.Build(files, options, &diag.Report{})
	older, _ := crdgen.Encode(options, outputs[0])
	stored, _ := crdgen.Encode(options, outputs[1])
	wantAll(t, string(stored), "a.b.v1.Box:", "a.b.v1alpha1.Box:")
	if strings.Contains(string(older), "kind:") || !strings.Contains(string(older), "storage version") {
		t.Errorf("the other version's file holds:\n%s", older)
	}
}

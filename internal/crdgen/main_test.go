package crdgen_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/spf13/pflag"
	"google.golang.org/protobuf/reflect/protoreflect"
	"k8s.io/client-go/rest"

	"berth.dev/berth/internal/crdgen"
	"berth.dev/berth/internal/crdgen/compile"
	"berth.dev/berth/internal/crdgen/diag"
	"berth.dev/berth/internal/crdgen/openapi"
	"berth.dev/berth/internal/testbed/cluster"
)

func TestMain(m *testing.M) { cluster.Main(m) }

// imports is on one line, so that a test's own text starts at line 2.
const imports = `package demo; import "protoc_gen_crd/options.proto"; import "buf/validate/validate.proto"; import "google/api/field_behavior.proto"; ` +
	`import "google/protobuf/any.proto"; import "google/protobuf/duration.proto"; import "google/protobuf/empty.proto"; import "google/protobuf/field_mask.proto"; ` +
	`import "google/protobuf/struct.proto"; import "google/protobuf/timestamp.proto"; import "google/protobuf/wrappers.proto";` + "\n"

var groupsUsed atomic.Int32

// root declares the kind Box, in a group of its own so that tests can share a server.
func root(option, fields string) string {
	return fmt.Sprintf(`message Box { option (protoc_gen_crd.k8s_crd) = {api_group: "g%d.example.com" kind: "Box" singular: "box" plural: "boxes" %s}; %s }`+"\n",
		groupsUsed.Add(1), option, fields)
}

func proto3(body string) string { return `syntax = "proto3"; ` + imports + body }

// withSpec is a proto3 file whose Box has a spec with the fields.
func withSpec(fields string) string {
	return proto3("message Spec { " + fields + " }\n" + root("", "Spec spec = 1;"))
}

func writeFile(t testing.TB, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func compiled(t testing.TB, source string) []protoreflect.FileDescriptor {
	t.Helper()
	files, err := compile.Files(t.Context(), []string{writeFile(t, t.TempDir(), "in.proto", source)}, nil)
	if err != nil {
		t.Fatalf("%v\n%s", err, source)
	}
	return files
}

func parseOptions(t testing.TB, args ...string) crdgen.Options {
	t.Helper()
	var options crdgen.Options
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	options.Bind(flags)
	if err := flags.Parse(args); err != nil {
		t.Fatal(err)
	}
	return options
}

// built is a source that gave CRDs.
type built struct {
	crdgen.Output
	yaml     string
	warnings string
}

func build(t testing.TB, source string, args ...string) built {
	t.Helper()
	return buildFiles(t, compiled(t, source), args...)
}

func buildFiles(t testing.TB, files []protoreflect.FileDescriptor, args ...string) built {
	t.Helper()
	var report diag.Report
	options := parseOptions(t, args...)
	outputs := crdgen.Build(files, options, &report)
	if len(outputs) != 1 {
		t.Fatalf("no output: %v %v", report.Err(), report.Warnings)
	}
	text, err := crdgen.Encode(options, outputs...)
	if err != nil {
		t.Fatal(err)
	}
	b := built{Output: outputs[0], yaml: string(text)}
	for _, warning := range report.Warnings {
		b.warnings += warning.Error() + "\n"
	}
	return b
}

// at returns the schema at a path such as "spec.items.[].name", or nil.
func (b built) at(path string) *openapi.Schema {
	s := b.CRDs[0].Spec.Versions[0].Schema.Root
	for step := range strings.SplitSeq(path, ".") {
		switch {
		case s == nil:
		case step == "[]":
			s = s.Element()
		default:
			s = s.Properties[step]
		}
	}
	return s
}

// served is a CRD on the shared API server.
type served struct {
	built
	*cluster.Cluster
	client          *http.Client
	url, apiVersion string
}

func install(t *testing.T, source string, args ...string) served {
	t.Helper()
	return installBuilt(t, build(t, source, args...))
}

func installBuilt(t *testing.T, b built) served {
	t.Helper()
	s := served{built: b, Cluster: cluster.Shared(t)}
	var err error
	if s.client, err = rest.HTTPClientFor(s.Config); err != nil {
		t.Fatal(err)
	}
	host := strings.TrimSuffix(s.Config.Host, "/")
	crds := host + "/apis/apiextensions.k8s.io/v1/customresourcedefinitions?fieldValidation=Strict"
	if code, answer := s.send(t, http.MethodPost, crds, "application/yaml", s.yaml); code != http.StatusCreated {
		t.Fatalf("the server refuses the CRD: %s", answer)
	}
	spec := s.CRDs[0].Spec
	s.apiVersion = spec.Group + "/" + spec.Versions[0].Name
	s.url = host + "/apis/" + s.apiVersion + "/namespaces/default/boxes"
	eventually(t, func() bool {
		code, _ := s.send(t, http.MethodGet, s.url, "", "")
		return code == http.StatusOK
	})
	return s
}

func eventually(t *testing.T, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("still not so after a minute")
		}
	}
}

func (s served) send(t *testing.T, method, url, contentType, body string) (int, []byte) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Content-Type", contentType)
	response, err := s.client.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return response.StatusCode, answer
}

type verdict string

const (
	kept     verdict = "kept"
	altered  verdict = "altered"
	rejected verdict = "rejected"
)

const dryRun = "?dryRun=All"

// object wraps a JSON object of root fields.
func (s served) object(fields string) string {
	envelope := fmt.Sprintf(`{"apiVersion": %q, "kind": "Box", "metadata": {"generateName": "box-"}`, s.apiVersion)
	if tail := strings.TrimSpace(strings.TrimPrefix(fields, "{")); tail != "}" {
		return envelope + "," + tail
	}
	return envelope + "}"
}

// create sends root fields to the server, and says what became of them.
func (s served) create(t *testing.T, fields, query string) (verdict, string) {
	t.Helper()
	code, answer := s.send(t, http.MethodPost, s.url+query, "application/json", s.object(fields))
	if code == http.StatusUnprocessableEntity {
		return rejected, string(answer)
	}
	if code != http.StatusCreated {
		t.Fatalf("%d %s\nfor %s", code, answer, fields)
	}
	stored := decode(t, answer).(map[string]any)
	for _, key := range []string{"apiVersion", "kind", "metadata"} {
		delete(stored, key)
	}
	if encode(t, stored) != encode(t, decode(t, []byte(fields))) {
		return altered, encode(t, stored)
	}
	return kept, ""
}

// expect checks the verdict on each spec.
func (s served) expect(t *testing.T, want verdict, specs ...string) {
	t.Helper()
	for _, spec := range specs {
		if got, detail := s.create(t, `{"spec": `+spec+`}`, dryRun); got != want {
			t.Errorf("%s was %s, want %s: %s", spec, got, want, detail)
		}
	}
}

func decode(t testing.TB, text []byte) any {
	t.Helper()
	var value any
	if err := json.Unmarshal(text, &value); err != nil {
		t.Fatalf("%v: %s", err, text)
	}
	return value
}

func encode(t testing.TB, value any) string {
	t.Helper()
	text, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func wantAll(t testing.TB, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("want %q in:\n%s", part, got)
		}
	}
}

package crdgen_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"google.golang.org/protobuf/reflect/protoreflect"
	"k8s.io/client-go/kubernetes/scheme"

	"berth.dev/berth/internal/crdgen/compile"
	"berth.dev/berth/internal/crdgen/kubetypes"
	"berth.dev/berth/internal/testbed"
)

// kubernetesProtos returns an import path with Kubernetes' own proto files, from the Go modules that hold them.
func kubernetesProtos(t *testing.T) string {
	dir := t.TempDir()
	if err := os.Mkdir(filepath.Join(dir, "k8s.io"), 0o755); err != nil {
		t.Fatal(err)
	}
	for _, module := range []string{"k8s.io/api", "k8s.io/apimachinery"} {
		source := strings.TrimSpace(testbed.Run(t, exec.Command("go", "list", "-m", "-f", "{{.Dir}}", module)))
		if err := os.Symlink(source, filepath.Join(dir, module)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func withKubernetesTypes(t *testing.T, fields string) []protoreflect.FileDescriptor {
	dir := kubernetesProtos(t)
	source := strings.Replace(withSpec(fields), "package demo;", `package demo; import "k8s.io/api/core/v1/generated.proto";
		import "k8s.io/apimachinery/pkg/api/resource/generated.proto"; import "k8s.io/apimachinery/pkg/apis/meta/v1/generated.proto";`, 1)
	files, err := compile.Files(t.Context(), []string{writeFile(t, dir, "in.proto", source)}, []string{dir})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestPodTemplateIsWrittenAsInAManifest(t *testing.T) {
	t.Parallel()
	files := withKubernetesTypes(t, `k8s.io.api.core.v1.PodTemplateSpec template = 1;
		k8s.io.apimachinery.pkg.apis.meta.v1.Duration every = 2;
		k8s.io.apimachinery.pkg.apis.meta.v1.MicroTime seen = 3;
		k8s.io.apimachinery.pkg.api.resource.Quantity size = 4 [(google.api.field_behavior) = IMMUTABLE];`)
	s := installBuilt(t, buildFiles(t, files, "--strict-schema", "--no-descriptions"))
	container := func(fields string) string {
		return `{"template": {"spec": {"containers": [{"name": "a", ` + fields + `}]}}}`
	}
	s.expect(t, kept, `{"every": "1h30m", "seen": "2024-05-01T10:00:00.000001Z"}`,
		`{"template": {"metadata": {"creationTimestamp": null, "deletionTimestamp": "2024-05-01T10:00:00Z"}}}`,
		`{"template": {"spec": {"volumes": [{"name": "etc", "configMap": {"name": "settings", "defaultMode": 420}}]}}}`,
		container(`"resources": {"limits": {"cpu": 0.5, "memory": "1Gi", "pods": 2}, "requests": {"cpu": "500m"}}`),
		container(`"livenessProbe": {"httpGet": {"port": "web"}}, "readinessProbe": {"tcpSocket": {"port": 80}}`),
		container(`"env": [{"name": "A", "valueFrom": {"secretKeyRef": {"name": "a", "key": "b"}}}]`))
	s.expect(t, rejected, `{"every": "1d"}`, `{"seen": "2024-05-01T10:00:00Z"}`, `{"size": {"string": "1"}}`,
		container(`"resources": {"limits": {"cpu": "plenty"}}`), container(`"resources": {"limits": {"cpu": true}}`),
		container(`"livenessProbe": {"httpGet": {"port": true}}`))
	if ok, answer := s.update(t, "same", `{"size": "1000m"}`, `{"size": 1}`); !ok || s.warnings != "" {
		t.Error(answer, s.warnings)
	}
	if ok, _ := s.update(t, "changed", `{"size": "1"}`, `{"size": "2"}`); ok {
		t.Error("an immutable quantity changed")
	}

	marked := installBuilt(t, buildFiles(t, withKubernetesTypes(t, `k8s.io.api.core.v1.PodTemplateSpec template = 1;`), "--markers", "--no-descriptions"))
	_, stored := marked.create(t, `{"spec": `+container(`"ports": [{"containerPort": 80}]`)+`}`, dryRun)
	wantAll(t, stored, `"protocol":"TCP"`)
	marked.expect(t, rejected, container(`"ports": [{"containerPort": 80}, {"containerPort": 80}]`))

	earlier := buildFiles(t, files, "--protojson-kubernetes-types", "--no-descriptions")
	if earlier.at("spec.size.string") == nil || earlier.at("spec.template.spec.volumes.[].volumeSource.configMap") == nil {
		t.Error("the option should keep the form that protojson prints")
	}
}

func TestPathsMayNameAnInlineFieldOrNot(t *testing.T) {
	files := withKubernetesTypes(t, `message Inner { option (protoc_gen_crd.k8s_crd) = {api_group: "a.b" kind: "A" singular: "a" plural: "as"
			field_topologies: [{field_path: "volume.volumeSource.configMap.items" topology: KT_SET}, {field_path: "volume.secret.items" topology: KT_SET}]
			additional_columns: {name: "A" type: CT_STRING json_path: ".volume.volumeSource.configMap.localObjectReference.name"}};
			k8s.io.api.core.v1.Volume volume = 1; }`)
	b := buildFiles(t, files, "--no-descriptions")
	column := b.CRDs[0].Spec.Versions[0].Columns[0].JSONPath
	if b.at("volume.configMap.items").ListType != "set" || b.at("volume.secret.items").ListType != "set" || column != ".volume.configMap.name" {
		t.Errorf("the column is %s: %s", column, b.warnings)
	}
}

// The Go types are where Kubernetes says how its JSON looks.
func TestKubetypesAgreesWithEveryGoTypeOfKubernetes(t *testing.T) {
	t.Parallel()
	dir := kubernetesProtos(t)
	goTypes := map[protoreflect.FullName]reflect.Type{}
	for _, kind := range scheme.Scheme.AllKnownTypes() {
		collectTypes(kind, goTypes)
	}
	paths, _ := filepath.Glob(filepath.Join(dir, "k8s.io/api/*/*/generated.proto"))
	files, err := compile.Files(t.Context(), append(paths, filepath.Join(dir, "k8s.io/apimachinery/pkg/apis/meta/v1/generated.proto")), []string{dir})
	if err != nil {
		t.Fatal(err)
	}
	compared := 0
	for _, file := range files {
		for i := range file.Messages().Len() {
			message := file.Messages().Get(i)
			if goType := goTypes[message.FullName()]; goType != nil {
				compareWithGoType(t, message, goType)
				compared++
			}
		}
	}
	if compared < 500 {
		t.Errorf("only %d types were compared", compared)
	}
}

func collectTypes(goType reflect.Type, found map[protoreflect.FullName]reflect.Type) {
	name := protoreflect.FullName(strings.ReplaceAll(goType.PkgPath(), "/", ".") + "." + goType.Name())
	if goType.Name() != "" && found[name] != nil {
		return
	}
	found[name] = goType
	switch goType.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Map:
		collectTypes(goType.Elem(), found)
	case reflect.Struct:
		for field := range goType.Fields() {
			collectTypes(field.Type, found)
		}
	}
}

func compareWithGoType(t *testing.T, message protoreflect.MessageDescriptor, goType reflect.Type) {
	_, hasOwnJSON := reflect.PointerTo(goType).MethodByName("MarshalJSON")
	hasForm := hasOwnJSON || goType.Kind() != reflect.Struct
	if hasForm != (kubetypes.FormOf(message) != kubetypes.Fields) {
		t.Errorf("%s has the form %d", message.FullName(), kubetypes.FormOf(message))
	}
	if hasForm {
		return
	}
	for goField := range goType.Fields() {
		tag := strings.Split(goField.Tag.Get("protobuf")+",", ",")
		number, _ := strconv.Atoi(tag[1])
		field := message.Fields().ByNumber(protoreflect.FieldNumber(number))
		if field == nil {
			continue
		}
		want, _, _ := strings.Cut(goField.Tag.Get("json"), ",")
		got, _ := kubetypes.NameOf(field)
		if kubetypes.IsInline(field) {
			got = ""
		}
		if got != want {
			t.Errorf("%s is %q in a manifest, and not %q", field.FullName(), want, got)
		}
	}
}

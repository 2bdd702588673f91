package catalog

import (
	"reflect"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	datapackaging "berth.dev/berth/api/datapackaging/v1alpha1"
	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	packaging "berth.dev/berth/api/packaging/v1alpha1"
	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/base/versions"
)

func FuzzAnnotation(f *testing.F) {
	for _, name := range append(knownAnnotations(), "helm-0-template-values-from-secret-name.a", "ytt-1-data-values-overlays", "fetch-2-secret-name") {
		f.Add(name, "value")
	}
	pkg := &datapackaging.Package{}
	pkg.Spec.Template.Spec = &kappctrl.AppSpec{
		Fetch: []kappctrl.Fetch{{Git: &kappctrl.Git{}}, {Inline: &kappctrl.Inline{}}, {HelmChart: &kappctrl.HelmChart{}}},
		Template: []kappctrl.Step{
			{HelmTemplate: &kappctrl.HelmTemplate{Name: "\x00", Namespace: "\x00"}}, {Ytt: &kappctrl.Ytt{}}, {Kbld: &kappctrl.Kbld{}},
		},
	}
	original := pkg.DeepCopy()
	build := func(t testing.TB, annotations map[string]string) (*kappctrl.App, []string) {
		install := &packaging.PackageInstall{ObjectMeta: metav1.ObjectMeta{Annotations: annotations}}
		install.Spec.Values = []kappctrl.Values{{SecretRef: &kappctrl.KeyRef{Name: "values"}, TemplateSteps: []kappctrl.StepRef{"1"}}}
		app, warnings, err := BuildApp(install, pkg)
		if err != nil {
			t.Fatalf("an annotation is never an error: %v", err)
		}
		return app, warnings
	}
	plain, _ := build(f, nil)
	f.Fuzz(func(t *testing.T, name, value string) {
		app, warnings := build(t, map[string]string{annotationPrefix + name: value})
		if ignored := reflect.DeepEqual(app, plain); ignored != (len(warnings) == 1) && value != "\x00" {
			t.Errorf("ignored: %v, with the warnings %q", ignored, warnings)
		}
		if !reflect.DeepEqual(pkg, original) {
			t.Error("the Package was changed")
		}
	})
}

func FuzzReadRepository(f *testing.F) {
	const head = "---\napiVersion: " + packagesAPIVersion + "\nkind: Package"
	const listed = head + "\nspec: {refName: a.example.com, version: 1.0.0+B, releasedAt: 2026-01-02T03:04:05Z}\n"
	f.Add([]byte(listed + listed + "metadata: {annotations: {" + RevisionAnnotation + ": '1.2'}}\n" + head + "Metadata\nmetadata: {name: a, namespace: b}\n"))
	repository := &packaging.PackageRepository{ObjectMeta: metav1.ObjectMeta{Namespace: "demo", Name: "all"}}
	f.Fuzz(func(t *testing.T, text []byte) {
		stream, _ := manifest.Parse(text)
		contents, _ := ReadRepository(repository, stream)
		seen := map[string]bool{}
		check := func(kind string, meta metav1.ObjectMeta) {
			if faults := validation.IsDNS1123Subdomain(meta.Name); len(faults) > 0 || meta.Namespace != "demo" || seen[kind+meta.Name] {
				t.Errorf("an API server would refuse %s %s/%s %s", kind, meta.Namespace, meta.Name, strings.Join(faults, ", "))
			}
			seen[kind+meta.Name] = true
		}
		for _, pkg := range contents.Packages {
			check("Package", pkg.ObjectMeta)
			if _, err := versions.Parse(pkg.Spec.Version); err != nil || pkg.Spec.RefName == "" {
				t.Errorf("no install could select %q %q", pkg.Spec.RefName, pkg.Spec.Version)
			}
		}
		for _, about := range contents.Metadata {
			check("PackageMetadata", about.ObjectMeta)
		}
	})
}

package catalog_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation"

	datapackaging "berth.dev/berth/api/datapackaging/v1alpha1"
	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	packaging "berth.dev/berth/api/packaging/v1alpha1"
	"berth.dev/berth/internal/base/filetree"
	"berth.dev/berth/internal/packaging/catalog"
	"berth.dev/berth/internal/packaging/render"
)

func readRepositoryFiles(t *testing.T, texts map[string]string) (catalog.RepositoryContents, error) {
	repository := &packaging.PackageRepository{ObjectMeta: metav1.ObjectMeta{Namespace: "demo", Name: "all"}}
	repository.Spec.Fetch.ImgpkgBundle = &kappctrl.ImgpkgBundle{}
	var builder filetree.Builder
	for name, text := range texts {
		_ = builder.Add(name, []byte(text))
	}
	files, _ := builder.Tree()
	app, err := catalog.RepositoryApp(repository, files)
	if err != nil {
		return catalog.RepositoryContents{}, err
	}
	result, err := render.Run(t.Context(), render.Inputs{App: app, Files: files})
	if err != nil {
		return catalog.RepositoryContents{}, err
	}
	return catalog.ReadRepository(repository, result.Objects)
}

func listedPackage(version, metadata, spec string) string {
	return fmt.Sprintf("---\napiVersion: data.packaging.carvel.dev/v1alpha1\nkind: Package\n"+
		"metadata: {name: shop.example.com.%[1]s, %[2]s}\nspec: {refName: shop.example.com, version: %[1]s, %[3]s}\n", version, metadata, spec)
}

func TestARepositoryGoesThroughYttAndItsLock(t *testing.T) {
	locked := "mirror.invalid/shop@sha256:" + strings.Repeat("a", 64)
	contents, err := readRepositoryFiles(t, map[string]string{
		"packages/shop/1.yaml": "# a plain comment\n" + listedPackage("1.0.0+vendor.1", "namespace: other, finalizers: [a/b]",
			"template: {spec: {fetch: [{imgpkgBundle: {image: 'home.invalid/shop:1'}}]}}, novel: 1"),
		"packages/shop/2.yaml":    listedPackage("2.0.0", "", "novel: 1"),
		"packages/shop/meta.yaml": "apiVersion: data.packaging.carvel.dev/v1alpha1\nkind: PackageMetadata\nmetadata:\n  name: #@ 'shop' + '.example.com'\n",
		"packages/stray.yaml":     "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\n---\nno: kind\n---\n- a list\n",
		"packages/typo.yaml":      "{apiVersion: data.packaging.carvel.dev/v1alpha1, kind: package, metadata: {name: a}}",
		"packages/version.yaml":   "{apiVersion: packaging.carvel.dev/v1alpha1, kind: Package, metadata: {name: a}}",
		"packages/README.md":      "text",
		"elsewhere.yaml":          listedPackage("3.0.0", "", ""),
		".imgpkg/images.yml": "apiVersion: imgpkg.carvel.dev/v1alpha1\nkind: ImagesLock\n" +
			"images: [{image: '" + locked + "', annotations: {kbld.carvel.dev/id: 'home.invalid/shop:1'}}]\n",
	})
	if err != nil || len(contents.Packages) != 2 || len(contents.Metadata) != 1 || contents.Metadata[0].Name != "shop.example.com" {
		t.Fatalf("got %+v, %v", contents, err)
	}
	first := contents.Packages[0]
	got := fmt.Sprint(first.Namespace, " ", first.Name, " ", first.Spec.Version, " ", first.Finalizers, " ",
		first.Annotations[catalog.RepositoryAnnotation], " ", first.Spec.Template.Spec.Fetch[0].ImgpkgBundle.Image)
	if want := "demo shop.example.com.1.0.0-vendor.1-855b5adc 1.0.0+vendor.1 [] demo/all " + locked; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if len(contents.Warnings) != 3 || !strings.Contains(contents.Warnings[2], `of "packaging.carvel.dev/v1alpha1" is dropped`) ||
		!strings.Contains(contents.Warnings[0], `unknown field "spec.novel"`) || !strings.Contains(contents.Warnings[1], `kind "package"`) {
		t.Errorf("warnings: %q", contents.Warnings)
	}
}

func TestAFaultyRepositoryIsRefused(t *testing.T) {
	for phrase, text := range map[string]string{
		"Package shop.example.com.one: spec.version":                 listedPackage("one", "", ""),
		"spec.version cannot be a number; write a string, in quotes": listedPackage("1.5", "", ""),
		`the time "2026-01-02" must be written`:                      listedPackage("1.0.0", "", "releasedAt: '2026-01-02'"),
		"spec.licenses cannot be a string; write a list":             listedPackage("1.0.0", "", "licenses: MIT"),
		"numbers joined by dots":                                     listedPackage("1.0.0", "annotations: {packaging.carvel.dev/revision: new}", ""),
		"it differs from another":                                    listedPackage("1.0.0", "", "") + listedPackage("1.0.0", "", "releaseNotes: other"),
		"spec.refName is missing":                                    "{apiVersion: data.packaging.carvel.dev/v1alpha1, kind: Package, metadata: {name: a}}",
		"metadata.name must be low":                                  "{apiVersion: data.packaging.carvel.dev/v1alpha1, kind: PackageMetadata, metadata: {name: A}}",
	} {
		if _, err := readRepositoryFiles(t, map[string]string{"packages/a.yaml": text}); err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("got %v, want %s", err, phrase)
		}
	}
	if _, err := readRepositoryFiles(t, map[string]string{"a.yaml": ""}); err == nil || !strings.Contains(err.Error(), "no packages/ folder") {
		t.Error(err)
	}
}

func TestTheHigherRevisionSupersedes(t *testing.T) {
	revised := func(revision, schema string) *datapackaging.Package {
		pkg := &datapackaging.Package{ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{catalog.RepositoryAnnotation: schema}}}
		pkg.Spec.ValuesSchema.OpenAPIv3 = &runtime.RawExtension{Raw: []byte(schema)}
		if revision != "" {
			pkg.Annotations[catalog.RevisionAnnotation] = revision
		}
		return pkg
	}
	ascending := []string{"", "0", "1", "1.0", "1.9", "1.10", "2"}
	for i, offered := range ascending {
		for j, existing := range ascending {
			wins, err := catalog.Supersedes(revised(offered, `{"a":1}`), revised(existing, `{"a":2}`))
			if wins != (i > j) || (err != nil) != (i == j) {
				t.Errorf("%q against %q: %v, %v", offered, existing, wins, err)
			}
		}
	}
	if wins, err := catalog.Supersedes(revised("", `{"a":1,"b":2}`), revised("", `{"b":2, "a":1}`)); wins || err != nil {
		t.Errorf("identical packages: %v, %v", wins, err)
	}
}

func TestATieNamesTheFieldsThatDiffer(t *testing.T) {
	plain := &datapackaging.Package{}
	plain.Spec.Version = "1.0.0"
	edited := plain.DeepCopy()
	edited.Labels = map[string]string{"tier": "gold"}
	edited.Spec.ReleaseNotes = "other"
	const want = "in metadata.labels, spec.releaseNotes;"
	for _, pair := range [][2]*datapackaging.Package{{plain, edited}, {edited, plain}} {
		_, err := catalog.Supersedes(pair[0], pair[1])
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestObjectNamesAreValidAndDistinct(t *testing.T) {
	random, originals := rand.New(rand.NewPCG(3, 4)), map[string]string{}
	pieces := []string{"a", "A", "1", ".", "-", "+", "_", "é", strings.Repeat("long", 30)}
	for range 5000 {
		original := ""
		for range random.IntN(8) {
			original += pieces[random.IntN(len(pieces))]
		}
		name := catalog.ObjectName(original)
		if other, taken := originals[name]; taken && other != original {
			t.Fatalf("%q and %q both give %q", other, original, name)
		}
		originals[name] = original
		if faults := validation.IsDNS1123Subdomain(name); len(faults) > 0 || catalog.ObjectName(name) != name {
			t.Fatalf("%q gives %q: %v", original, name, faults)
		}
	}
}

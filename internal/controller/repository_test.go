package controller_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	datapackaging "berth.dev/berth/api/datapackaging/v1alpha1"
	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	packaging "berth.dev/berth/api/packaging/v1alpha1"
	"berth.dev/berth/internal/packaging/catalog"
)

func offering(name string, documents ...string) string {
	return repository(name, inline("packages/all.yaml", strings.Join(documents, "")))
}

func (n *tenant) packageVersions() string {
	return n.kubectl("get", "packages", "-o=jsonpath={.items[*].spec.version}")
}

const shopMetadata = "---\n{apiVersion: data.packaging.carvel.dev/v1alpha1, kind: PackageMetadata, metadata: {name: shop.example.com}, spec: {displayName: Shop}}\n"

func TestARepositoryAddsRestoresAndRemovesItsPackages(t *testing.T) {
	n := shared(t)
	n.apply(versionedPkg("shop.example.com", "0.1.0"), install("shop", "shop.example.com", ">=1.0.0"),
		offering("main", shopMetadata, versionedPkg("shop.example.com", "1.0.0"), versionedPkg("shop.example.com", "1.1.0+build.2"), configMap("stray", "one")))
	n.awaitRepository("main", kappctrl.Ready)
	n.awaitValue("version", "1.1.0+build.2")
	if versions := n.packageVersions(); versions != "0.1.0 1.0.0 1.1.0+build.2" || !n.exists("shop.example.com", &datapackaging.PackageMetadata{}) {
		t.Errorf("versions = %s", versions)
	}

	n.delete("shop.example.com.1.0.0", &datapackaging.Package{})
	n.eventually(func() error { return n.get("shop.example.com.1.0.0", &datapackaging.Package{}) })

	n.apply(offering("main", versionedPkg("shop.example.com", "2.0.0")))
	n.awaitRepository("main", kappctrl.Ready)
	if versions := n.packageVersions(); versions != "0.1.0 2.0.0" || n.exists("shop.example.com", &datapackaging.PackageMetadata{}) {
		t.Errorf("versions = %s", versions)
	}
	n.kubectl("delete", "pkgr/main", "--timeout=2m")
	if versions := n.packageVersions(); versions != "0.1.0" {
		t.Errorf("versions = %s", versions)
	}
}

func TestARepositoryThatFailsKeepsItsPackages(t *testing.T) {
	n := shared(t)
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	n.apply(offering("main", versionedPkg("shop.example.com", "1.0.0")))
	n.awaitRepository("main", kappctrl.Ready)
	for fetch, message := range map[string]string{
		"{http: {url: " + server.URL + "/gone.tgz}}":       "404",
		inline("packages/all.yaml", "a: b: c"):             "all.yaml",
		inline("elsewhere/all.yaml", "{}"):                 "no packages/ folder",
		inline("packages/all.yaml", configMap("a", "one")): "holds no Package",
	} {
		n.apply(repository("main", fetch))
		n.awaitRepository("main", kappctrl.ReconcileFailed, message)
		if versions := n.packageVersions(); versions != "1.0.0" {
			t.Errorf("after %s: versions = %q", message, versions)
		}
	}
}

func TestTwoRepositoriesMayHoldTheSamePackage(t *testing.T) {
	n := shared(t)
	const name = "shop.example.com.1.0.0"
	same := versionedPkg("shop.example.com", "1.0.0")
	different := same + "  releaseNotes: rebuilt\n"
	revised := strings.Replace(different, "metadata: {name: "+name, `metadata: {annotations: {packaging.carvel.dev/revision: "2"}, name: `+name, 1)
	var live datapackaging.Package
	holder := func() string {
		live = datapackaging.Package{}
		n.must(n.get(name, &live))
		return strings.TrimPrefix(live.Annotations[catalog.RepositoryAnnotation], n.namespace+"/") + " " + live.Spec.ReleaseNotes
	}
	n.apply(offering("first", same))
	n.awaitRepository("first", kappctrl.Ready)
	holder()
	uid := live.UID
	for _, step := range []struct{ offer, condition, holder string }{
		{same, kappctrl.Ready, "first "},
		{different, kappctrl.ReconcileFailed, "first "},
		{revised, kappctrl.Ready, "second rebuilt"},
	} {
		n.apply(offering("second", step.offer))
		n.awaitRepository("second", step.condition)
		if got := holder(); got != step.holder {
			t.Errorf("the Package is from %q, want %q", got, step.holder)
		}
	}
	n.awaitRepository("first", kappctrl.Ready)
	n.kubectl("delete", "pkgr/second", "--timeout=2m")
	if got := holder(); got != "first " || live.UID != uid {
		t.Errorf("the Package is from %q, and was recreated: %v", got, live.UID != uid)
	}
}

func TestAnUnchangedRepositoryWritesNoPackageAndAnInstallSkipsOldVersions(t *testing.T) {
	n := shared(t)
	var versions []string
	for i := range 200 {
		// The server reorders these keys and respells the time and the number.
		versions = append(versions, versionedPkg("shop.example.com", fmt.Sprintf("1.0.%d", i))+
			"  releasedAt: 2024-01-02T03:04:05+02:00\n  valuesSchema: {openAPIv3: {type: object, maximum: 1.0, default: null, description: <a>}}\n")
	}
	n.apply(install("shop", "shop.example.com", ">=1.0.0"), offering("main", versions...))
	n.awaitValue("version", "1.0.199")
	if generation := n.awaitApp("shop", kappctrl.Ready).Generation; generation != 1 {
		t.Errorf("the App went through %d specs", generation)
	}
	n.awaitRepository("main", kappctrl.Ready)

	requests := n.recordRequests()
	n.patch("main", &packaging.PackageRepository{}, `{"spec":{"syncPeriod":"2h"}}`)
	n.awaitRepository("main", kappctrl.Ready)
	if objects := written(requests()); slices.ContainsFunc(objects, func(o string) bool { return strings.HasPrefix(o, "packages/") }) {
		t.Errorf("wrote %v", objects)
	}
}

func TestAHandMadePackageIsTakenOverAndHandedBack(t *testing.T) {
	n := shared(t)
	const name = "shop.example.com.1.0.0"
	offered := versionedPkg("shop.example.com", "1.0.0")
	state := func() string {
		var live datapackaging.Package
		n.must(n.get(name, &live))
		return strings.TrimPrefix(live.Annotations[catalog.RepositoryAnnotation], n.namespace+"/") + " " + live.Spec.ReleaseNotes
	}
	n.apply(offered + "  releaseNotes: mine\n")
	for _, notes := range []string{"theirs", "edited"} {
		n.apply(offering("main", offered+"  releaseNotes: "+notes+"\n"))
		n.awaitRepository("main", kappctrl.Ready)
		if got := state(); got != "main "+notes {
			t.Errorf("while the repository offers it: %q", got)
		}
	}
	n.kubectl("delete", "pkgr/main", "--timeout=2m")
	if got := state(); got != " mine" {
		t.Errorf("after the repository: %q", got)
	}
}

func TestRepositoriesThatHangDelayNoOther(t *testing.T) {
	n := shared(t)
	const hung = 10
	arrived := make(chan struct{}, 100*hung)
	silent := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		arrived <- struct{}{}
		<-r.Context().Done()
	}))
	defer silent.Close()
	for i := range hung {
		n.apply(repository(fmt.Sprint("hung-", i), fmt.Sprintf("{http: {url: %s/%d.tgz}}", silent.URL, i)))
	}
	for range hung {
		<-arrived
	}
	n.apply(offering("main", versionedPkg("shop.example.com", "1.0.0")))
	n.awaitRepository("main", kappctrl.Ready)
	// A reconcile that waited for its fetch would by now have given up, and said so.
	if failures := n.kubectl("get", "pkgr", "-o=jsonpath={..usefulErrorMessage}"); failures != "" {
		t.Errorf("the healthy repository came only after: %s", failures)
	}
	// This ends the fetches, without which the server could not close.
	n.kubectl("delete", "pkgr", "--all", "--timeout=2m")
}

package catalog

import (
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	datapackaging "berth.dev/berth/api/datapackaging/v1alpha1"
	packaging "berth.dev/berth/api/packaging/v1alpha1"
)

func TestSelect(t *testing.T) {
	offer := func(namespace, version, needs string) datapackaging.Package {
		return datapackaging.Package{ObjectMeta: metav1.ObjectMeta{Namespace: namespace}, Spec: datapackaging.PackageSpec{
			RefName: "shop.example.com", Version: version, KappControllerVersionSelection: &datapackaging.Constraints{Constraints: needs},
		}}
	}
	visible := []datapackaging.Package{offer("demo", "1.0.0", ">=0.50.0"), offer(GlobalNamespace, "1.0.0", ""), offer(GlobalNamespace, "2.0.0", ">=0.60.0")}
	for _, c := range []struct{ refName, annotation, last, want string }{
		{"shop.example.com", "", "", "demo 1.0.0"},
		{"shop.example.com", IgnoreKappControllerVersionAnnotation, "", GlobalNamespace + " 2.0.0"},
		{"shop.example.com", "", "1.0.0+1", "would be a downgrade from 1.0.0+1"},
		{"shop.example.com", DowngradableAnnotation, "2.0.0", "demo 1.0.0"},
		{"shop.example.org", "", "", `did you mean "shop.example.com"?`},
		{"", "", "", "spec.packageRef.refName is missing"},
	} {
		install := &packaging.PackageInstall{ObjectMeta: metav1.ObjectMeta{Namespace: "demo", Annotations: map[string]string{c.annotation: ""}}}
		install.Spec.PackageRef, install.Status.LastAttemptedVersion = &packaging.PackageRef{RefName: c.refName}, c.last
		var got string
		if pkg, err := Select(install, visible, ""); err != nil {
			got = err.Error()
		} else {
			got = pkg.Namespace + " " + pkg.Spec.Version
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

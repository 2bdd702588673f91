package input

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	datapackaging "berth.dev/berth/api/datapackaging/v1alpha1"
	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	packaging "berth.dev/berth/api/packaging/v1alpha1"
	"berth.dev/berth/internal/base/suggest"
	"berth.dev/berth/internal/base/versions"
	"berth.dev/berth/internal/base/yamldoc"
)

type knownKind struct {
	apiVersion string
	empty      func() metav1.Object
}

var kinds = map[string]knownKind{
	"App":               {kappctrl.GroupVersion.String(), func() metav1.Object { return &kappctrl.App{} }},
	"PackageInstall":    {packaging.GroupVersion.String(), func() metav1.Object { return &packaging.PackageInstall{} }},
	"PackageRepository": {packaging.GroupVersion.String(), func() metav1.Object { return &packaging.PackageRepository{} }},
	"Package":           {datapackaging.GroupVersion.String(), func() metav1.Object { return &datapackaging.Package{} }},
	"PackageMetadata":   {datapackaging.GroupVersion.String(), func() metav1.Object { return &datapackaging.PackageMetadata{} }},
	"Secret":            {"v1", func() metav1.Object { return &corev1.Secret{} }},
	"ConfigMap":         {"v1", func() metav1.Object { return &corev1.ConfigMap{} }},
}

func faultAt(node *yaml.Node, format string, args ...any) error {
	return &yamldoc.Error{Line: node.Line, Message: fmt.Sprintf(format, args...)}
}

func (r *reader) object(file string, node *yaml.Node) error {
	apiVersion, kind := yamldoc.Scalar(node, "apiVersion"), yamldoc.Scalar(node, "kind")
	if kind == "" || apiVersion == "" {
		return faultAt(node, "this document has no %s, so it is no Kubernetes object; a file of values goes after --values", missingField(node, kind))
	}
	if items := yamldoc.Lookup(node, "items"); strings.HasSuffix(kind, "List") && items != nil {
		for _, item := range items.Content {
			if err := r.object(file, item); err != nil {
				return err
			}
		}
		return nil
	}
	if apiVersion == "v1" && kind == "Namespace" {
		r.namespaceAnnotations(yamldoc.Lookup(node, "metadata"))
		return nil
	}
	known, ok := kinds[kind]
	if !ok || known.apiVersion != apiVersion {
		r.addForeign(kind, document{file: file, node: node})
		return checkForeign(node, apiVersion, kind)
	}
	object := known.empty()
	content, err := decode(node, object)
	if err != nil {
		return err
	}
	return r.add(object, kind, document{file: file, node: node, content: content})
}

// addForeign keeps an object of another kind, for an objectRef to read.
func (r *reader) addForeign(kind string, this document) {
	metadata := yamldoc.Lookup(this.node, "metadata")
	namespace := cmp.Or(yamldoc.Scalar(metadata, "namespace"), r.namespace)
	r.set.foreign[objectID(kind, namespace, yamldoc.Scalar(metadata, "name"))] = this
}

func objectID(kind, namespace, name string) string {
	return kind + " " + strings.TrimPrefix(namespace+"/"+name, "/")
}

// namespaceAnnotations reads all that matters of a Namespace, which can hide the global packages.
func (r *reader) namespaceAnnotations(metadata *yaml.Node) {
	annotations := map[string]string{}
	for _, field := range yamldoc.Fields(yamldoc.Lookup(metadata, "annotations")) {
		annotations[field.Name] = field.Value.Value
	}
	r.set.Namespaces[yamldoc.Scalar(metadata, "name")] = annotations
}

func missingField(node *yaml.Node, kind string) string {
	missing := "kind"
	if kind != "" {
		missing = "apiVersion"
	}
	for _, field := range yamldoc.Fields(node) {
		if field.Name != missing && suggest.IsSlip(field.Name, missing) {
			return fmt.Sprintf("%s (is %q meant as that?)", missing, field.Name)
		}
	}
	return missing
}

// checkForeign lets other kinds pass, but not a slip in one of ours, which would be passed over in silence.
func checkForeign(node *yaml.Node, apiVersion, kind string) error {
	known, isOurKind := kinds[kind]
	group, _, _ := strings.Cut(apiVersion, "/")
	ourGroups := []string{kappctrl.GroupVersion.Group, packaging.GroupVersion.Group, datapackaging.GroupVersion.Group}
	switch {
	case isOurKind && known.apiVersion != "v1" && (slices.Contains(ourGroups, group) || suggest.IsSlip(apiVersion, known.apiVersion)):
		return faultAt(yamldoc.Lookup(node, "apiVersion"), "the apiVersion of a %s is %s, not %s", kind, known.apiVersion, apiVersion)
	case slices.Contains(ourGroups, group):
		return faultAt(yamldoc.Lookup(node, "kind"), "unknown kind %q%s", kind, suggest.Hint(kind, slices.Collect(maps.Keys(kinds))))
	}
	return nil
}

// decode fills in object, less its status, and returns it as JSON.
func decode(node *yaml.Node, object metav1.Object) ([]byte, error) {
	withoutStatus := &yaml.Node{Kind: yaml.MappingNode, Line: node.Line}
	for _, field := range yamldoc.Fields(node) {
		if field.Name != "status" {
			withoutStatus.Content = append(withoutStatus.Content, field.Key, field.Value)
		}
	}
	if err := cmp.Or(checkDuplicateKeys(node), checkShape(withoutStatus, reflect.TypeOf(object), "")); err != nil {
		return nil, err
	}
	data, err := yamldoc.JSON(withoutStatus)
	if err != nil {
		return nil, err
	}
	if json.Unmarshal(data, object) != nil {
		return nil, faultAt(node, "a number in this object is out of range")
	}
	return data, nil
}

func (r *reader) add(object metav1.Object, kind string, this document) error {
	node := this.node
	pkg, isPackage := object.(*datapackaging.Package)
	if _, isMetadata := object.(*datapackaging.PackageMetadata); !isPackage && !isMetadata {
		object.SetNamespace(cmp.Or(object.GetNamespace(), r.namespace))
	}
	name := object.GetName()
	if isPackage {
		if _, err := versions.Parse(pkg.Spec.Version); err != nil || pkg.Spec.RefName == "" {
			return faultAt(node, "a Package needs spec.refName, and a spec.version such as 1.2.3")
		}
		name = pkg.Spec.RefName + "." + pkg.Spec.Version
	} else if name == "" {
		return faultAt(node, "this %s has no metadata.name", kind)
	}
	id := objectID(kind, object.GetNamespace(), name)
	if first, seen := r.set.documents[id]; seen && bytes.Equal(first.content, this.content) {
		return nil
	} else if seen {
		return faultAt(node, "%s is given twice, differently; remove this one or the one at %s", id, first.position())
	}
	r.set.documents[id] = this

	switch set := r.set; object := object.(type) {
	case *kappctrl.App:
		set.Targets = append(set.Targets, Target{App: object, Position: this.position()})
	case *packaging.PackageInstall:
		set.Targets = append(set.Targets, Target{Install: object, Position: this.position()})
	case *packaging.PackageRepository:
		set.Repositories = append(set.Repositories, *object)
	case *datapackaging.Package:
		set.Packages = append(set.Packages, *object)
	case *datapackaging.PackageMetadata:
		set.Metadata = append(set.Metadata, *object)
	case *corev1.Secret:
		set.addSecret(object)
	case *corev1.ConfigMap:
		set.addConfigMap(object)
	}
	return nil
}

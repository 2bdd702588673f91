// Package manifests writes the objects that install the controller.
package manifests

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"text/template"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/yaml"

	"berth.dev/berth/api"
	"berth.dev/berth/internal/packaging/catalog"
)

// Options choose what Build writes.
type Options struct {
	// Namespace is where the controller runs.
	Namespace string
	// GlobalNamespace holds the Packages that every namespace can install.
	GlobalNamespace string
	Image           string
	// CRDsOnly leaves out everything else.
	CRDsOnly bool
	// DriftWatch adds the ClusterRole that lets the controller list and watch every kind.
	DriftWatch bool
	// Webhook adds a port and a Service for the Apps' webhooks.
	Webhook bool
	// GlobalReaders are the groups that may read the global Packages.
	GlobalReaders []string
}

//go:embed templates/*.yaml
var templates embed.FS

// Build returns a YAML stream, in an order that kubectl can apply.
func Build(options Options) ([]byte, error) {
	if err := options.validate(); err != nil {
		return nil, err
	}
	var stream bytes.Buffer
	if err := writeCRDs(&stream, options.GlobalNamespace); err != nil {
		return nil, err
	}
	parsed, err := template.New("").Funcs(template.FuncMap{"quote": strconv.Quote}).ParseFS(templates, "templates/*.yaml")
	if err != nil {
		return nil, err
	}
	for _, name := range options.templateNames() {
		if err := parsed.ExecuteTemplate(&stream, name, options); err != nil {
			return nil, err
		}
	}
	return stream.Bytes(), nil
}

func (o Options) templateNames() []string {
	if o.CRDsOnly {
		return nil
	}
	names := []string{"namespaces.yaml", "rbac.yaml", "users.yaml"}
	if o.DriftWatch {
		names = append(names, "drift.yaml")
	}
	names = append(names, "deployment.yaml")
	if o.Webhook {
		names = append(names, "webhook.yaml")
	}
	return names
}

func (o Options) validate() error {
	for _, namespace := range []string{o.Namespace, o.GlobalNamespace} {
		if problems := validation.IsDNS1123Label(namespace); len(problems) > 0 {
			return fmt.Errorf("%q cannot name a namespace: %s", namespace, problems[0])
		}
	}
	if slices.Contains(o.GlobalReaders, "") {
		return errors.New("a group that reads the global packages has an empty name")
	}
	if !o.CRDsOnly && len(strings.Fields(o.Image)) != 1 {
		return errors.New("the image must be one reference, such as registry.example.com/berth:1.0.0")
	}
	return nil
}

// definition is a CRD without the status that its Go type would print.
type definition struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              apiextensionsv1.CustomResourceDefinitionSpec `json:"spec"`
}

func writeCRDs(stream *bytes.Buffer, globalNamespace string) error {
	names, err := fs.Glob(api.CRDs, "crds/*.yaml")
	if err != nil {
		return err
	}
	for _, name := range names {
		text, err := crd(name, globalNamespace)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		stream.WriteString("---\n")
		stream.Write(text)
	}
	return nil
}

func crd(name, globalNamespace string) ([]byte, error) {
	text, err := api.CRDs.ReadFile(name)
	if err != nil {
		return nil, err
	}
	var crd definition
	if err := yaml.Unmarshal(text, &crd); err != nil {
		return nil, err
	}
	if crd.Spec.Names.Kind == "PackageRepository" {
		metav1.SetMetaDataAnnotation(&crd.ObjectMeta, catalog.GlobalNamespaceAnnotation, globalNamespace)
	}
	return yaml.Marshal(crd)
}

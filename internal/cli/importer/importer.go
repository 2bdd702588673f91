// Package importer turns a release of Helm's or Flux's into the App that stands for it.
//
//	importer.go     the result, and how it is printed
//	helm.go         a release, from Helm's record of it
//	flux.go         a HelmRelease: its names and its settings
//	flux_chart.go   where its chart comes from
//	flux_values.go  its values and post-renderers
//	flux_types.go   the fields of Flux's that are understood, and finding the rest
package importer

import (
	"bytes"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
)

const valuesKey = "values.yaml"

// Import is what stands for one release.
type Import struct {
	// From names the release.
	From string
	App  *kappctrl.App
	// Values is nil if the App needs no Secret.
	Values *corev1.Secret
	// Omissions name each field that was not carried over.
	Omissions []string
}

// newImport starts an App of one helm step, which has the lifecycle on.
func newImport(from, namespace, name, account string) *Import {
	app := &kappctrl.App{
		TypeMeta:   metav1.TypeMeta{APIVersion: kappctrl.GroupVersion.String(), Kind: "App"},
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name},
	}
	app.Spec.ServiceAccountName = account
	app.Spec.Template = []kappctrl.Step{{HelmTemplate: &kappctrl.HelmTemplate{Lifecycle: true}}}
	app.Spec.Deploy = []kappctrl.Deploy{{Kapp: &kappctrl.Kapp{}}}
	return &Import{From: from, App: app}
}

func (i *Import) helmStep() *kappctrl.HelmTemplate { return i.App.Spec.Template[0].HelmTemplate }

// setRelease names the release, where the App's own name and namespace do not.
func (i *Import) setRelease(namespace, name string) {
	if name != i.App.Name {
		i.helmStep().Name = name
	}
	if namespace != i.App.Namespace {
		i.helmStep().Namespace = namespace
		i.App.Spec.DefaultNamespace = namespace
	}
}

// addValues puts values, given as JSON, in a Secret, and after the step's others.
func (i *Import) addValues(values []byte) error {
	text, err := yaml.JSONToYAML(values)
	if err != nil {
		return fmt.Errorf("%s: its values cannot be written as YAML", i.From)
	}
	// NAME-values is often taken, by the chart or by what a HelmRelease refers to.
	name := i.App.Name + "-berth-values"
	i.Values = &corev1.Secret{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"},
		ObjectMeta: metav1.ObjectMeta{Namespace: i.App.Namespace, Name: name},
		StringData: map[string]string{valuesKey: string(text)},
	}
	i.helmStep().ValuesFrom = append(i.helmStep().ValuesFrom, kappctrl.ValuesSource{SecretRef: &kappctrl.KeyRef{Name: name}})
	return nil
}

func (i *Import) omit(format string, args ...any) {
	// A field's name is the user's text, and must not end the comment that it is printed in.
	i.Omissions = append(i.Omissions, strings.Join(strings.Fields(fmt.Sprintf(format, args...)), " "))
}

// YAML returns the Secret and the App. The omissions stand above the App, for whoever reviews it.
func (i *Import) YAML() ([]byte, error) {
	var out bytes.Buffer
	if i.Values != nil {
		secret, err := yaml.Marshal(i.Values)
		if err != nil {
			return nil, err
		}
		fmt.Fprintf(&out, "---\n%s", secret)
	}
	out.WriteString("---\n")
	for _, omission := range i.Omissions {
		fmt.Fprintf(&out, "# Not carried over: %s\n", omission)
	}
	app, err := yaml.Marshal(i.App)
	out.Write(app)
	return out.Bytes(), err
}

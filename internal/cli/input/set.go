package input

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	datapackaging "berth.dev/berth/api/datapackaging/v1alpha1"
	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	packaging "berth.dev/berth/api/packaging/v1alpha1"
	"berth.dev/berth/internal/base/yamldoc"
	"berth.dev/berth/internal/packaging/references"
)

// Set is the objects that were read, in order.
type Set struct {
	// Targets are the things to render.
	Targets      []Target
	Packages     []datapackaging.Package
	Metadata     []datapackaging.PackageMetadata
	Repositories []packaging.PackageRepository
	// Namespaces gives the annotations of each Namespace, by name.
	Namespaces map[string]map[string]string
	Warnings   []string

	data map[string]map[references.Key]references.Data
	// documents are by ID, such as "Secret demo/values". Foreign has those of the kinds that berth does not know.
	documents, foreign map[string]document
}

// Target is an App or a PackageInstall.
type Target struct {
	App     *kappctrl.App
	Install *packaging.PackageInstall
	// Position is FILE:LINE.
	Position string
}

func newSet() *Set {
	return &Set{
		Namespaces: map[string]map[string]string{},
		data:       map[string]map[references.Key]references.Data{},
		documents:  map[string]document{},
		foreign:    map[string]document{},
	}
}

// Store returns those of the Secrets and ConfigMaps that spec names which were read.
func (s *Set) Store(namespace string, spec kappctrl.AppSpec) references.Store {
	found := references.New(namespace)
	for _, key := range references.References(spec) {
		if data, ok := s.Data(namespace, key); ok {
			found.Entries[key] = data
		}
	}
	return found
}

// Data returns one Secret or ConfigMap.
func (s *Set) Data(namespace string, key references.Key) (references.Data, bool) {
	data, ok := s.data[namespace][key]
	return data, ok
}

// Object returns the JSON of an object of any kind, or nil.
func (s *Set) Object(kind, namespace, name string) []byte {
	id := objectID(kind, namespace, name)
	node := cmp.Or(s.documents[id].node, s.foreign[id].node)
	if node == nil {
		return nil
	}
	text, _ := yamldoc.JSON(node)
	return text
}

// NamespacesOf returns the namespaces that hold a Secret or ConfigMap of some name, in order.
func (s *Set) NamespacesOf(key references.Key) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.data)), func(namespace string) bool { return s.data[namespace][key] == nil })
}

func (s *Set) addSecret(secret *corev1.Secret) {
	s.addData(secret.Namespace, references.Key{Kind: references.Secret, Name: secret.Name}, secret.Data, secret.StringData)
}

func (s *Set) addConfigMap(configMap *corev1.ConfigMap) {
	s.addData(configMap.Namespace, references.Key{Kind: references.ConfigMap, Name: configMap.Name}, configMap.BinaryData, configMap.Data)
}

func (s *Set) addData(namespace string, key references.Key, binary map[string][]byte, text map[string]string) {
	if s.data[namespace] == nil {
		s.data[namespace] = map[references.Key]references.Data{}
	}
	s.data[namespace][key] = references.NewData(binary, text)
}

package v1alpha1

import (
	"encoding/json"
	"strconv"

	"k8s.io/apimachinery/pkg/runtime"
)

// ValuesSource gives one step values. Exactly one source is set.
type ValuesSource struct {
	// A Secret: each key, or the named one, is a values file.
	SecretRef *KeyRef `json:"secretRef,omitempty"`
	// A ConfigMap: each key, or the named one, is a values file.
	ConfigMapRef *Ref `json:"configMapRef,omitempty"`
	// One field of an object, for targetPath.
	ObjectRef *ObjectRef `json:"objectRef,omitempty"`
	// A fetched file; "-" is the previous step's output.
	Path string `json:"path,omitempty"`
	// Facts about the App, the slot and the cluster.
	DownwardAPI *DownwardAPI `json:"downwardAPI,omitempty"`
	// Values written in place.
	// +kubebuilder:pruning:PreserveUnknownFields
	Inline *runtime.RawExtension `json:"inline,omitempty"`
	// Gives a chart the whole numbers of inline as integers, as Helm's --set does. From a values file it gets floats.
	Integers bool `json:"integers,omitempty"`
	// Puts one value at this path, in which dots nest: the text of the named key, or the field of objectRef.
	TargetPath string `json:"targetPath,omitempty"`
	// Allows the Secret, ConfigMap or object to be missing, and the named key or field too.
	Optional bool `json:"optional,omitempty"`

	// Takes only the contents of this top-level key.
	Under string `json:"under,omitempty"`
	// Leaves out these top-level keys.
	Without []string `json:"without,omitempty"`
}

// ObjectRef names one field of an object, which is read as the App's identity.
type ObjectRef struct {
	// The object's API version, such as v1.
	APIVersion string `json:"apiVersion,omitempty"`
	// The object's kind, such as Service.
	Kind string `json:"kind,omitempty"`
	// The object's name.
	Name string `json:"name,omitempty"`
	// The object's namespace. The default is the App's.
	Namespace string `json:"namespace,omitempty"`
	// The field in JSONPath, such as spec.ports[0].port.
	FieldPath string `json:"fieldPath,omitempty"`
}

// DownwardAPI turns facts into values.
type DownwardAPI struct {
	// The facts to give, one value each.
	Items []DownwardAPIItem `json:"items,omitempty"`
}

// DownwardAPIItem is one value. Exactly one fact is set.
type DownwardAPIItem struct {
	// The value's key. Dots nest.
	Name string `json:"name,omitempty"`
	// A field of the App's metadata, or slot.name or slot.slug.
	FieldPath string `json:"fieldPath,omitempty"`
	// The cluster's Kubernetes version. Use {} for the real one.
	KubernetesVersion *PinnedVersion `json:"kubernetesVersion,omitempty"`
	// The kapp-controller version that berth counts as. Use {} for the real one.
	KappControllerVersion *PinnedVersion `json:"kappControllerVersion,omitempty"`
	// The list of the cluster's API versions. Use {} for the real one.
	KubernetesAPIs *PinnedAPIs `json:"kubernetesAPIs,omitempty"`
}

// Values are an install's or a slot's values, with the steps that get them.
// Exactly one source is set.
type Values struct {
	// A Secret: each key, or the named one, is a values file.
	SecretRef *KeyRef `json:"secretRef,omitempty"`
	// A ConfigMap: each key, or the named one, is a values file.
	ConfigMapRef *Ref `json:"configMapRef,omitempty"`
	// One field of an object, for targetPath.
	ObjectRef *ObjectRef `json:"objectRef,omitempty"`
	// Values written in place.
	// +kubebuilder:pruning:PreserveUnknownFields
	Inline *runtime.RawExtension `json:"inline,omitempty"`
	// Gives a chart the whole numbers of inline as integers, as Helm's --set does. From a values file it gets floats.
	Integers bool `json:"integers,omitempty"`
	// Puts one value at this path, in which dots nest: the text of the named key, or the field of objectRef.
	TargetPath string `json:"targetPath,omitempty"`
	// Allows the Secret, ConfigMap or object to be missing, and the named key or field too.
	Optional bool `json:"optional,omitempty"`
	// The steps that get the values, by name or by index from 0. The default
	// is the first step that takes values.
	TemplateSteps []StepRef `json:"templateSteps,omitempty"`
}

// StepRef is a step's name, or its index in decimal. JSON spells an index as a number.
// +kubebuilder:validation:XIntOrString
// +kubebuilder:validation:Type=""
type StepRef string

// Index returns the index, and false for a name.
func (r StepRef) Index() (int64, bool) {
	index, err := strconv.ParseInt(string(r), 10, 64)
	return index, err == nil
}

// MarshalJSON writes a number or a string.
func (r StepRef) MarshalJSON() ([]byte, error) {
	if index, ok := r.Index(); ok {
		return json.Marshal(index)
	}
	return json.Marshal(string(r))
}

// UnmarshalJSON takes every number that the API server does, unlike
// IntOrString: one install's absurd index must not make a whole list unreadable.
func (r *StepRef) UnmarshalJSON(data []byte) error {
	var number json.Number
	if json.Unmarshal(data, &number) == nil {
		*r = StepRef(number)
		return nil
	}
	return json.Unmarshal(data, (*string)(r))
}

// Source returns where the values come from.
func (v Values) Source() ValuesSource {
	return ValuesSource{
		SecretRef:    v.SecretRef,
		ConfigMapRef: v.ConfigMapRef,
		ObjectRef:    v.ObjectRef,
		Inline:       v.Inline,
		Integers:     v.Integers,
		TargetPath:   v.TargetPath,
		Optional:     v.Optional,
	}
}

// ValuesSchema describes a package's values.
type ValuesSchema struct {
	// An OpenAPI v3 schema object.
	// +nullable
	// +kubebuilder:pruning:PreserveUnknownFields
	OpenAPIv3 *runtime.RawExtension `json:"openAPIv3,omitempty"`
	// Makes values that do not fit an error, and not a warning.
	Enforce bool `json:"enforce,omitempty"`
}

// ValuesCheck is a schema with the values that it describes.
type ValuesCheck struct {
	ValuesSchema `json:",inline"`

	// The values to check, as a PackageInstall lists them. Slots' values are always checked.
	Values []Values `json:"values,omitempty"`
}

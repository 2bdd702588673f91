package importer

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/packaging/cluster/kube"
)

// The types here have only the fields that can be carried over, at least for some
// values. Any other field is reported, so one that Flux adds later is never dropped in silence.

type helmReleaseSpec struct {
	Chart struct {
		Spec chartSpec `json:"spec"`
	} `json:"chart"`
	ChartRef           sourceRef        `json:"chartRef"`
	ReleaseName        string           `json:"releaseName"`
	TargetNamespace    string           `json:"targetNamespace"`
	StorageNamespace   string           `json:"storageNamespace"`
	ServiceAccountName string           `json:"serviceAccountName"`
	Interval           *metav1.Duration `json:"interval"`
	Timeout            *metav1.Duration `json:"timeout"`
	Suspend            bool             `json:"suspend"`
	MaxHistory         *int32           `json:"maxHistory"`
	KubeConfig         struct {
		SecretRef *kappctrl.KeyRef `json:"secretRef"`
	} `json:"kubeConfig"`
	DependsOn []struct {
		Name      string `json:"name"`
		Namespace string `json:"namespace"`
	} `json:"dependsOn"`
	DriftDetection struct {
		Mode string `json:"mode"`
	} `json:"driftDetection"`
	Install struct {
		DisableWait bool   `json:"disableWait"`
		CRDs        string `json:"crds"`
	} `json:"install"`
	Upgrade struct {
		DisableWait bool        `json:"disableWait"`
		CRDs        string      `json:"crds"`
		Remediation remediation `json:"remediation"`
	} `json:"upgrade"`
	Test struct {
		Enable bool `json:"enable"`
	} `json:"test"`
	Values        json.RawMessage `json:"values"`
	ValuesFrom    []valuesRef     `json:"valuesFrom"`
	PostRenderers []struct {
		Kustomize kustomization `json:"kustomize"`
	} `json:"postRenderers"`
}

type remediation struct {
	Retries              int    `json:"retries"`
	RemediateLastFailure *bool  `json:"remediateLastFailure"`
	Strategy             string `json:"strategy"`
}

// chartSpec is a HelmRelease's spec.chart.spec, and the spec of a HelmChart.
type chartSpec struct {
	Chart             string    `json:"chart"`
	Version           string    `json:"version"`
	SourceRef         sourceRef `json:"sourceRef"`
	ReconcileStrategy string    `json:"reconcileStrategy"`
	ValuesFiles       []string  `json:"valuesFiles"`
}

type sourceRef struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace"`
	Name       string `json:"name"`
}

// sourceSpec is that of a HelmRepository, an OCIRepository or a GitRepository.
type sourceSpec struct {
	URL       string        `json:"url"`
	Type      string        `json:"type"`
	Provider  string        `json:"provider"`
	SecretRef *kappctrl.Ref `json:"secretRef"`
	Ref       struct {
		Branch string `json:"branch"`
		Tag    string `json:"tag"`
		SemVer string `json:"semver"`
		Commit string `json:"commit"`
	} `json:"ref"`
}

type valuesRef struct {
	Kind       string `json:"kind"`
	Name       string `json:"name"`
	ValuesKey  string `json:"valuesKey"`
	TargetPath string `json:"targetPath"`
	Optional   bool   `json:"optional"`
}

type kustomization struct {
	Resources []string        `json:"resources,omitempty"`
	Patches   json.RawMessage `json:"patches,omitempty"`
	Images    json.RawMessage `json:"images,omitempty"`
}

// readSpec decodes an object's spec, and returns the paths of the fields that Spec lacks.
func readSpec[Spec any](object *unstructured.Unstructured) (spec Spec, unknown []string, _ error) {
	text, err := json.Marshal(object.Object["spec"])
	if err == nil {
		err = json.Unmarshal(text, &spec)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		err = fmt.Errorf("spec.%s cannot be of type %s", mismatch.Field, mismatch.Value)
	}
	if err != nil {
		return spec, nil, fmt.Errorf("%s: %w", kube.RefOf(object), err)
	}
	return spec, unknownFields("spec", object.Object["spec"], reflect.TypeFor[Spec]()), nil
}

// unknownFields returns the path of each leaf of a parsed document that a type has no field for. into is nil below an unknown field.
func unknownFields(path string, value any, into reflect.Type) []string {
	if into == reflect.TypeFor[json.RawMessage]() {
		return nil
	}
	if into != nil && into.Kind() == reflect.Pointer {
		into = into.Elem()
	}
	var unknown []string
	fields, isMap := value.(map[string]any)
	items, isList := value.([]any)
	switch {
	case isMap && len(fields) > 0:
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			unknown = append(unknown, unknownFields(path+"."+name, fields[name], fieldType(into, name))...)
		}
	case into == nil:
		return []string{path}
	case isList:
		for i, item := range items {
			unknown = append(unknown, unknownFields(fmt.Sprintf("%s[%d]", path, i), item, into.Elem())...)
		}
	}
	return unknown
}

// fieldType returns the type of a struct's field by its name in JSON, or nil.
func fieldType(of reflect.Type, name string) reflect.Type {
	if of == nil || of.Kind() != reflect.Struct {
		return nil
	}
	for field := range of.Fields() {
		if tagged, _, _ := strings.Cut(field.Tag.Get("json"), ","); tagged == name {
			return field.Type
		}
	}
	return nil
}

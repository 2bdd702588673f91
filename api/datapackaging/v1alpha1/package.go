package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
)

// Package is one version of a piece of software, ready to install.
// +kubebuilder:object:root=true
// +kubebuilder:resource:shortName=pkg
// +kubebuilder:selectablefield:JSONPath=.spec.refName
// +kubebuilder:printcolumn:name="PackageMetadata Name",type=string,JSONPath=.spec.refName
// +kubebuilder:printcolumn:name=Version,type=string,JSONPath=.spec.version
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=.metadata.creationTimestamp
type Package struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// The version, and how to render it.
	Spec PackageSpec `json:"spec"`
}

// PackageSpec describes a version and how to render it.
type PackageSpec struct {
	// The name that installs ask for, shared by all versions.
	RefName string `json:"refName,omitempty"`
	// A semantic version.
	Version string `json:"version,omitempty"`
	// The App that an install of this version starts from.
	Template AppTemplate `json:"template,omitzero"`
	// The values that this version takes. An install's values are checked against it.
	ValuesSchema kappctrl.ValuesSchema `json:"valuesSchema,omitzero"`

	// The Kubernetes versions that this version runs on.
	KubernetesVersionSelection *Constraints `json:"kubernetesVersionSelection,omitempty"`
	// The kapp-controller versions that this version needs.
	KappControllerVersionSelection *Constraints `json:"kappControllerVersionSelection,omitempty"`

	// The licenses of the software, such as "Apache-2.0". For readers only.
	Licenses []string `json:"licenses,omitempty"`
	// When this version was released. It plays no part in selecting a version.
	// +nullable
	ReleasedAt *metav1.Time `json:"releasedAt,omitempty"`
	// What changed in this version. For readers only.
	ReleaseNotes string `json:"releaseNotes,omitempty"`
	// What the software needs of a cluster, such as memory and storage. For readers only.
	CapacityRequirementsDescription string `json:"capacityRequirementsDescription,omitempty"`
	// The programs that this version contains. For readers only.
	IncludedSoftware []Software `json:"includedSoftware,omitempty"`
}

// AppTemplate is the App that an install starts from.
type AppTemplate struct {
	// The App's spec. An install adds its own settings, values and slots to it.
	Spec *kappctrl.AppSpec `json:"spec,omitempty"`
}

// Constraints is a range of versions.
type Constraints struct {
	// A range such as ">=1.30.0 <1.35.0". Where it is not met, installs pass over this version.
	Constraints string `json:"constraints,omitempty"`
}

// Software is a program that a package contains.
type Software struct {
	// The program's name.
	DisplayName string `json:"displayName,omitempty"`
	// The program's own version, which need not be the package's.
	Version string `json:"version,omitempty"`
	// What the program does.
	Description string `json:"description,omitempty"`
}

// PackageList is a list of Package objects.
// +kubebuilder:object:root=true
type PackageList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Package `json:"items"`
}

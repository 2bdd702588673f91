package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
)

// PackageInstall installs one version of a package, with values.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:shortName=pkgi,categories=carvel
// +kubebuilder:printcolumn:name="Package name",type=string,JSONPath=.spec.packageRef.refName
// +kubebuilder:printcolumn:name="Package version",type=string,JSONPath=.status.version
// +kubebuilder:printcolumn:name=Description,type=string,JSONPath=.status.friendlyDescription
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=.metadata.creationTimestamp
type PackageInstall struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Which package to install and how to configure it.
	// +kubebuilder:validation:XValidation:optionalOldSelf=true,message="packageRef.refName is missing; name the package to install",rule="has(self.packageRef) && has(self.packageRef.refName) || (oldSelf.hasValue() && !(has(oldSelf.value().packageRef) && has(oldSelf.value().packageRef.refName)))"
	Spec PackageInstallSpec `json:"spec"`
	// The selected version, and the state of the App that the install generates.
	Status PackageInstallStatus `json:"status,omitzero"`
}

// PackageInstallSpec says which package to install and how to configure it.
type PackageInstallSpec struct {
	kappctrl.Settings `json:",inline"`

	// The package to install, from this namespace or the global one.
	PackageRef *PackageRef `json:"packageRef,omitempty"`
	// Values for the package's steps. Later entries win.
	// +kubebuilder:validation:MaxItems=1000
	// +kubebuilder:validation:XValidation:optionalOldSelf=true,message="an entry has more than one source of values; give each an entry of its own",rule="oldSelf.hasValue() || self.all(v, [has(v.secretRef), has(v.configMapRef), has(v.inline), has(v.objectRef)].filter(set, set).size() <= 1)"
	// +kubebuilder:validation:XValidation:message="an entry has more than one source of values; give each an entry of its own",rule="self.all(v, [has(v.secretRef), has(v.configMapRef), has(v.inline), has(v.objectRef)].filter(set, set).size() <= 1) || !(oldSelf.all(v, [has(v.secretRef), has(v.configMapRef), has(v.inline), has(v.objectRef)].filter(set, set).size() <= 1))"
	Values []kappctrl.Values `json:"values,omitempty"`
	// Variants that the package's perSlot steps render beside the default one, by name.
	Slots map[string]kappctrl.Slot `json:"slots,omitempty"`
	// Objects that every slot takes from the default slot.
	Shared []kappctrl.SharedObject `json:"shared,omitempty"`
	// What every slot but the default one starts from.
	SlotDefaults *kappctrl.SlotDefaults `json:"slotDefaults,omitempty"`
	// A slot for each open pull request.
	Previews *kappctrl.Previews `json:"previews,omitempty"`
	// Apps or installs that must be ready before this one deploys, and that are deleted after it.
	// +kubebuilder:validation:MaxItems=100
	DependsOn []kappctrl.Dependency `json:"dependsOn,omitempty"`
}

// RefName returns the name of the package to install, or "" if the install names none.
func (i *PackageInstall) RefName() string {
	if i.Spec.PackageRef == nil {
		return ""
	}
	return i.Spec.PackageRef.RefName
}

// PackageRef selects a Package.
type PackageRef struct {
	// The package's name: the spec.refName that all its versions share.
	RefName string `json:"refName,omitempty"`
	// Which versions may be installed. The highest that matches is.
	VersionSelection *kappctrl.SemverSelection `json:"versionSelection,omitempty"`
}

// PackageInstallList is a list of PackageInstall objects.
// +kubebuilder:object:root=true
type PackageInstallList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []PackageInstall `json:"items"`
}

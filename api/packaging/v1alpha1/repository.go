package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
)

// PackageRepository makes the Packages in a source's packages/ folder available in its namespace.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:shortName=pkgr,categories=carvel
// +kubebuilder:metadata:annotations="packaging.carvel.dev/global-namespace=kapp-controller-packaging-global"
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=.metadata.creationTimestamp
// +kubebuilder:printcolumn:name=Description,type=string,JSONPath=.status.friendlyDescription
type PackageRepository struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Where the repository is, and how often to read it.
	Spec PackageRepositorySpec `json:"spec"`
	// The outcome of the last sync.
	Status PackageRepositoryStatus `json:"status,omitzero"`
}

// PackageRepositorySpec says where a repository is.
type PackageRepositorySpec struct {
	// Stops later syncs.
	Paused bool `json:"paused,omitempty"`
	// The time between syncs, 30s at least.
	// +kubebuilder:validation:Pattern=`^(0|([0-9]{1,5}(\.[0-9]{1,9})?(ns|us|µs|ms|s|m|h)){1,3})$`
	// +kubebuilder:validation:Type=string
	SyncPeriod *metav1.Duration `json:"syncPeriod,omitempty"`
	// The source that holds the packages/ folder. Exactly one kind of source is set.
	// +kubebuilder:validation:XValidation:optionalOldSelf=true,message="give exactly one of inline, image, imgpkgBundle, http, git",rule="[has(self.inline), has(self.image), has(self.imgpkgBundle), has(self.http), has(self.git)].exists_one(set, set) || (oldSelf.hasValue() && !([has(oldSelf.value().inline), has(oldSelf.value().image), has(oldSelf.value().imgpkgBundle), has(oldSelf.value().http), has(oldSelf.value().git)].exists_one(set, set)))"
	Fetch RepositoryFetch `json:"fetch"`
}

// RepositoryFetch is a repository's source. Exactly one is set.
type RepositoryFetch struct {
	// Files written in place, or kept in Secrets and ConfigMaps.
	Inline *kappctrl.Inline `json:"inline,omitempty"`
	// The file system of an OCI image.
	Image *kappctrl.Image `json:"image,omitempty"`
	// A bundle in a registry, as `berth push` and imgpkg make.
	ImgpkgBundle *kappctrl.ImgpkgBundle `json:"imgpkgBundle,omitempty"`
	// An archive at a URL.
	HTTP *kappctrl.HTTP `json:"http,omitempty"`
	// A commit of a git repository.
	Git *kappctrl.Git `json:"git,omitempty"`

	// Whose signature the source must have. An inline or http source cannot have one.
	Verify *kappctrl.Verify `json:"verify,omitempty"`
}

// AppFetch returns the same source as an App writes it.
func (f RepositoryFetch) AppFetch() kappctrl.Fetch {
	return kappctrl.Fetch{Inline: f.Inline, Image: f.Image, ImgpkgBundle: f.ImgpkgBundle, HTTP: f.HTTP, Git: f.Git, Verify: f.Verify}
}

// PackageRepositoryList is a list of PackageRepository objects.
// +kubebuilder:object:root=true
type PackageRepositoryList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []PackageRepository `json:"items"`
}

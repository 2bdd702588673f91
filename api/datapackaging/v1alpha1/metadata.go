package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// PackageMetadata describes all versions of a package. Its name is their refName.
// +kubebuilder:object:root=true
// +kubebuilder:resource:path=packagemetadatas,singular=packagemetadata,shortName=pkgm
// +kubebuilder:printcolumn:name="Display Name",type=string,JSONPath=.spec.displayName
// +kubebuilder:printcolumn:name=Categories,type=string,JSONPath=.spec.categories
// +kubebuilder:printcolumn:name="Short Description",type=string,JSONPath=.spec.shortDescription
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=.metadata.creationTimestamp
type PackageMetadata struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// What a catalogue shows of the package.
	Spec PackageMetadataSpec `json:"spec"`
}

// PackageMetadataSpec is what a catalogue shows of a package.
type PackageMetadataSpec struct {
	// The name to show to people, such as "PostgreSQL".
	DisplayName string `json:"displayName,omitempty"`
	// What the package is, in one line.
	ShortDescription string `json:"shortDescription,omitempty"`
	// What the package is, at length.
	LongDescription string `json:"longDescription,omitempty"`
	// An SVG icon in base64, for catalogues that show one.
	IconSVGBase64 string `json:"iconSVGBase64,omitempty"`
	// The organization that publishes the package.
	ProviderName string `json:"providerName,omitempty"`
	// Who looks after the package.
	Maintainers []Maintainer `json:"maintainers,omitempty"`
	// Words that a catalogue groups packages by, such as "database".
	Categories []string `json:"categories,omitempty"`
	// Where users get help, and on what terms.
	SupportDescription string `json:"supportDescription,omitempty"`
}

// Maintainer is someone who looks after a package.
type Maintainer struct {
	// The name of a person or a team.
	Name string `json:"name,omitempty"`
}

// PackageMetadataList is a list of PackageMetadata objects.
// +kubebuilder:object:root=true
type PackageMetadataList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []PackageMetadata `json:"items"`
}

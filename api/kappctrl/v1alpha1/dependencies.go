package v1alpha1

const (
	// DependencyNotReady is the reason of a Ready condition that is False because an App in dependsOn is not ready.
	DependencyNotReady = "DependencyNotReady"

	// AllowDependentsAnnotation, on an App or an install, lists the other namespaces whose
	// Apps may hold up its deletion by depending on it. "*" stands for all of them.
	AllowDependentsAnnotation = "berth.dev/allow-dependents-from"
)

// Dependency names an App, or the install that has made it.
type Dependency struct {
	// The name of the App or the install.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`
	// Its namespace. The default is that of the resource that depends on it.
	// +kubebuilder:validation:MaxLength=63
	Namespace string `json:"namespace,omitempty"`
	// Constraints that the version of its package must meet, such as ">=1.2.0 <2.0.0".
	// +kubebuilder:validation:MaxLength=1024
	Version string `json:"version,omitempty"`
}

package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// App fetches files, renders them through its template steps, and keeps the result applied.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=carvel
// +kubebuilder:printcolumn:name=Description,type=string,JSONPath=.status.friendlyDescription
// +kubebuilder:printcolumn:name=Since-Deploy,type=date,JSONPath=.status.deploy.startedAt
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=.metadata.creationTimestamp
type App struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// What to render and where to apply it.
	// +kubebuilder:validation:XValidation:optionalOldSelf=true,message="a fetch has no source; give it one of inline, image, imgpkgBundle, http, git, helmChart",rule="oldSelf.hasValue() || !has(self.fetch) || self.fetch.all(f, has(f.inline) || has(f.image) || has(f.imgpkgBundle) || has(f.http) || has(f.git) || has(f.helmChart))"
	// +kubebuilder:validation:XValidation:message="a fetch has no source; give it one of inline, image, imgpkgBundle, http, git, helmChart",rule="!has(self.fetch) || self.fetch.all(f, has(f.inline) || has(f.image) || has(f.imgpkgBundle) || has(f.http) || has(f.git) || has(f.helmChart)) || !(!has(oldSelf.fetch) || oldSelf.fetch.all(f, has(f.inline) || has(f.image) || has(f.imgpkgBundle) || has(f.http) || has(f.git) || has(f.helmChart)))"
	// +kubebuilder:validation:XValidation:optionalOldSelf=true,message="a step has no engine; give it one of helmTemplate, ytt, cue, kbld, sops, kustomize",rule="oldSelf.hasValue() || !has(self.template) || self.template.all(s, has(s.helmTemplate) || has(s.ytt) || has(s.cue) || has(s.kbld) || has(s.sops) || has(s.kustomize))"
	// +kubebuilder:validation:XValidation:message="a step has no engine; give it one of helmTemplate, ytt, cue, kbld, sops, kustomize",rule="!has(self.template) || self.template.all(s, has(s.helmTemplate) || has(s.ytt) || has(s.cue) || has(s.kbld) || has(s.sops) || has(s.kustomize)) || !(!has(oldSelf.template) || oldSelf.template.all(s, has(s.helmTemplate) || has(s.ytt) || has(s.cue) || has(s.kbld) || has(s.sops) || has(s.kustomize)))"
	Spec AppSpec `json:"spec"`
	// What the controller last saw and did.
	Status AppStatus `json:"status,omitzero"`
}

// AppSpec says what to render and where to apply it.
type AppSpec struct {
	Settings `json:",inline"`

	// Where the files come from. Several fetches land under their path, or else their index.
	// +kubebuilder:validation:MaxItems=1000
	// +kubebuilder:validation:XValidation:optionalOldSelf=true,message="a fetch has more than one kind of source; give each a fetch of its own",rule="oldSelf.hasValue() || self.all(f, [has(f.inline), has(f.image), has(f.imgpkgBundle), has(f.http), has(f.git), has(f.helmChart)].filter(set, set).size() <= 1)"
	// +kubebuilder:validation:XValidation:message="a fetch has more than one kind of source; give each a fetch of its own",rule="self.all(f, [has(f.inline), has(f.image), has(f.imgpkgBundle), has(f.http), has(f.git), has(f.helmChart)].filter(set, set).size() <= 1) || !(oldSelf.all(f, [has(f.inline), has(f.image), has(f.imgpkgBundle), has(f.http), has(f.git), has(f.helmChart)].filter(set, set).size() <= 1))"
	Fetch []Fetch `json:"fetch,omitempty"`
	// The steps that turn the files into objects, in order.
	// +kubebuilder:validation:MaxItems=1000
	// +kubebuilder:validation:XValidation:optionalOldSelf=true,message="a step has more than one engine; give each a step of its own",rule="oldSelf.hasValue() || self.all(s, [has(s.helmTemplate), has(s.ytt), has(s.cue), has(s.kbld), has(s.sops), has(s.kustomize)].filter(set, set).size() <= 1)"
	// +kubebuilder:validation:XValidation:message="a step has more than one engine; give each a step of its own",rule="self.all(s, [has(s.helmTemplate), has(s.ytt), has(s.cue), has(s.kbld), has(s.sops), has(s.kustomize)].filter(set, set).size() <= 1) || !(oldSelf.all(s, [has(s.helmTemplate), has(s.ytt), has(s.cue), has(s.kbld), has(s.sops), has(s.kustomize)].filter(set, set).size() <= 1))"
	Template []Step `json:"template,omitempty"`
	// How the objects are applied.
	Deploy []Deploy `json:"deploy,omitempty"`
	// Variants that the perSlot steps render beside the default one, by name.
	Slots map[string]Slot `json:"slots,omitempty"`
	// Objects that every slot takes from the default slot.
	Shared []SharedObject `json:"shared,omitempty"`
	// What every slot but the default one starts from.
	SlotDefaults *SlotDefaults `json:"slotDefaults,omitempty"`
	// A slot for each open pull request.
	Previews *Previews `json:"previews,omitempty"`
	// A schema to check values against before rendering.
	ValuesSchema *ValuesCheck `json:"valuesSchema,omitempty"`
	// Apps or installs that must be ready before this one deploys, and that are deleted after it.
	// +kubebuilder:validation:MaxItems=100
	DependsOn []Dependency `json:"dependsOn,omitempty"`
}

// Settings are the fields that a PackageInstall hands to its App.
type Settings struct {
	// The service account, in this namespace, that reads and writes the objects.
	ServiceAccountName string `json:"serviceAccountName,omitempty"`
	// Another cluster to apply to, in place of a service account.
	Cluster *Cluster `json:"cluster,omitempty"`
	// Stops later syncs and repairs.
	Paused bool `json:"paused,omitempty"`
	// Stops the current sync and later ones.
	Canceled bool `json:"canceled,omitempty"`
	// The time between syncs, 30s at least.
	// +kubebuilder:validation:Pattern=`^(0|([0-9]{1,5}(\.[0-9]{1,9})?(ns|us|µs|ms|s|m|h)){1,3})$`
	// +kubebuilder:validation:Type=string
	SyncPeriod *metav1.Duration `json:"syncPeriod,omitempty"`
	// Leaves the applied objects in place when this resource is deleted.
	NoopDelete bool `json:"noopDelete,omitempty"`
	// The namespace of rendered objects that name none. It defaults to this resource's.
	DefaultNamespace string `json:"defaultNamespace,omitempty"`
	// How many revisions are kept, 10 by default. The latest and the last good one always are.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=1000
	RevisionHistoryLimit *int32 `json:"revisionHistoryLimit,omitempty"`
	// What to do when a deploy fails.
	Rollback *Rollback `json:"rollback,omitempty"`
	// Lets a forge wake the App, at /hooks/NAMESPACE/NAME on the controller's webhook address.
	Webhook *Webhook `json:"webhook,omitempty"`
}

// Cluster is a cluster reached through a kubeconfig.
type Cluster struct {
	// The namespace there that holds the inventory and objects that name none.
	Namespace string `json:"namespace,omitempty"`
	// The Secret that holds the kubeconfig. The key defaults to "value".
	KubeconfigSecretRef *KeyRef `json:"kubeconfigSecretRef,omitempty"`
}

// Ref names a Secret or ConfigMap in the same namespace.
type Ref struct {
	// The name of the Secret or ConfigMap, in the namespace of this resource.
	Name string `json:"name,omitempty"`
	// The one key to read. It counts only in a configMapRef that gives values.
	Key string `json:"key,omitempty"`
}

// KeyRef names a Secret in the same namespace, and optionally one of its keys.
type KeyRef struct {
	// The name of the Secret or ConfigMap, in the namespace of this resource.
	Name string `json:"name,omitempty"`
	// The one key to read.
	Key string `json:"key,omitempty"`
}

// Deploy says how objects are applied.
type Deploy struct {
	// Settings for applying, in the terms of Carvel's kapp. Use {} for the defaults.
	Kapp *Kapp `json:"kapp,omitempty"`
}

// Kapp holds apply settings, in the terms of Carvel's kapp.
type Kapp struct {
	// Moves every namespaced object to this namespace.
	IntoNs string `json:"intoNs,omitempty"`
	// Moves objects between namespaces, each entry as FROM=TO.
	MapNs []string `json:"mapNs,omitempty"`
	// Flags of `kapp deploy`, such as --wait-timeout=5m.
	RawOptions []string `json:"rawOptions,omitempty"`
	// When present, the status lists the applied objects.
	Inspect *KappOptions `json:"inspect,omitempty"`
	// Settings for deleting.
	Delete *KappOptions `json:"delete,omitempty"`
}

// KappOptions are flags of one kapp command.
type KappOptions struct {
	// Flags of the kapp command, such as --wait-timeout=5m for delete. One that has no effect in berth
	// gets a warning.
	RawOptions []string `json:"rawOptions,omitempty"`
}

// AppList is a list of App objects.
// +kubebuilder:object:root=true
type AppList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []App `json:"items"`
}

package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Condition types. A status holds one of the first five, which are Carvel's and always True.
const (
	Reconciling        = "Reconciling"
	ReconcileSucceeded = "ReconcileSucceeded"
	ReconcileFailed    = "ReconcileFailed"
	Deleting           = "Deleting"
	DeleteFailed       = "DeleteFailed"

	// Ready is True when the objects outside preview slots are applied and healthy.
	Ready = "Ready"
	// SlotsReady is True when those of every slot are. It is absent without slots.
	SlotsReady = "SlotsReady"
)

// HoldAnnotation pauses an App or a PackageRepository without touching its
// spec, which may have another owner. Its value says why.
const HoldAnnotation = "berth.dev/hold"

// Status is what every kind reports.
type Status struct {
	// The generation of the spec that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration"`
	// The state, for programs. The first condition is one of Carvel's five, and Ready is the one to
	// wait for.
	Conditions []Condition `json:"conditions,omitempty"`
	// The state in a few words.
	FriendlyDescription string `json:"friendlyDescription,omitempty"`
	// The whole of the last error.
	UsefulErrorMessage string `json:"usefulErrorMessage,omitempty"`
	// What was ignored, or may not do what its author meant.
	Warnings []string `json:"warnings,omitempty"`
}

// Condition is one aspect of a resource's state.
type Condition struct {
	// What the condition is about, such as Ready, SlotsReady, Reconciling, ReconcileSucceeded,
	// ReconcileFailed, Deleting or DeleteFailed.
	Type string `json:"type"`
	// Whether the condition holds: True, False or Unknown.
	Status metav1.ConditionStatus `json:"status"`
	// Why, as one word in CamelCase.
	Reason string `json:"reason,omitempty"`
	// Why, as text for people.
	Message string `json:"message,omitempty"`

	// The generation of the spec that the condition describes.
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// When the condition's status last changed.
	LastTransitionTime *metav1.Time `json:"lastTransitionTime,omitempty"`
}

// Condition returns the condition of the given type, or a zero one.
func (s Status) Condition(conditionType string) Condition {
	for _, condition := range s.Conditions {
		if condition.Type == conditionType {
			return condition
		}
	}
	return Condition{}
}

// Is reports whether the condition of the given type is True.
func (s Status) Is(conditionType string) bool {
	return s.Condition(conditionType).Status == metav1.ConditionTrue
}

// SyncStatus reports the stages of the last sync.
type SyncStatus struct {
	// The outcome of the last fetch of the sources.
	Fetch *StageStatus `json:"fetch,omitempty"`
	// The outcome of the last render.
	Template *StageStatus `json:"template,omitempty"`
	// The outcome of the last apply or deletion.
	Deploy *DeployStatus `json:"deploy,omitempty"`

	// How many syncs in a row have succeeded. A failure resets it. While an App's syncs change
	// nothing, this and the times of the stages are brought up to date every ten minutes.
	ConsecutiveReconcileSuccesses int `json:"consecutiveReconcileSuccesses,omitempty"`
	// How many syncs in a row have failed. A success resets it.
	ConsecutiveReconcileFailures int `json:"consecutiveReconcileFailures,omitempty"`
}

// AppStatus reports on an App.
type AppStatus struct {
	Status        `json:",inline"`
	SyncStatus    `json:",inline"`
	ObjectsStatus `json:",inline"`

	// The name of kapp's record of the App, as kapp-controller wrote it. berth neither sets nor reads
	// it.
	ManagedAppName string `json:"managedAppName,omitempty"`
	// The applied objects with their health, in stdout. It is present only if spec.deploy has
	// kapp.inspect.
	Inspect *StageStatus `json:"inspect,omitempty"`
	// Identifies the App, and the versions of its Secrets and ConfigMaps, as of the sync that made it
	// ready. While it matches, a controller that starts does not sync the App before its time.
	SyncedInputs string `json:"syncedInputs,omitempty"`
}

// ObjectsStatus reports on the applied objects, for an App and for its install.
type ObjectsStatus struct {
	// The number of the revision that the objects are kept at.
	Revision int `json:"revision,omitempty"`
	// The default slot and then the others by name. It is empty without slots.
	Slots []SlotStatus `json:"slots,omitempty"`
	// When an edited or deleted object is put back: Immediate, or AtSync if the
	// controller may not watch one of the kinds or they are on another cluster.
	DriftRepair DriftRepair `json:"driftRepair,omitempty"`
}

// DriftRepair says when drift is repaired.
type DriftRepair string

// The values of DriftRepair.
const (
	RepairImmediately DriftRepair = "Immediate"
	RepairAtSync      DriftRepair = "AtSync"
)

// SlotStatus reports on one slot.
type SlotStatus struct {
	// The slot's key in spec.slots, or "default".
	Name string `json:"name"`
	// The value of the berth.dev/slot label on the slot's objects.
	Slug string `json:"slug,omitempty"`
	// Ready, Progressing, Failed or Expired. A slot that failed to render keeps its last good objects.
	State SlotState `json:"state"`
	// The error, or what is awaited.
	Message string `json:"message,omitempty"`
	// How many objects the slot has in the cluster.
	// +optional
	Objects int `json:"objects"`
	// The URL of the first host that the slot's Ingresses or routes name.
	Address string `json:"address,omitempty"`
	// The version of the package, or the git ref, that the slot runs.
	Version string `json:"version,omitempty"`
	// When the slot's entry in the spec last changed. Its ttl counts from then.
	ChangedAt *metav1.Time `json:"changedAt,omitempty"`
	// Identifies that entry.
	Digest string `json:"digest,omitempty"`
}

// SlotState is how a slot fares.
type SlotState string

// The values of SlotState.
const (
	SlotReady       SlotState = "Ready"
	SlotProgressing SlotState = "Progressing"
	SlotFailed      SlotState = "Failed"
	// SlotExpired is the state of a slot that the spec still has, and whose ttl has run out.
	SlotExpired SlotState = "Expired"
)

// StageStatus is the outcome of one stage of a sync.
type StageStatus struct {
	// What the stage did. Long text is cut short.
	Stdout string `json:"stdout,omitempty"`
	// Why the stage failed. Long text is cut short.
	Stderr string `json:"stderr,omitempty"`
	// 1 if the stage failed, and otherwise 0.
	// +optional
	ExitCode int `json:"exitCode"`
	// The first line of the error. The whole of it is in stderr.
	Error string `json:"error,omitempty"`
	// When the stage began.
	StartedAt *metav1.Time `json:"startedAt,omitempty"`
	// When this outcome was recorded.
	UpdatedAt *metav1.Time `json:"updatedAt,omitempty"`
}

// DeployStatus is the outcome of applying.
type DeployStatus struct {
	StageStatus `json:",inline"`

	// False while objects are still being written, awaited or deleted.
	// +optional
	Finished bool `json:"finished"`
	// Where to find the applied objects.
	Kapp *KappStatus `json:"kapp,omitempty"`
}

// KappStatus says where to find the applied objects.
type KappStatus struct {
	// The label, namespaces and kinds of the applied objects.
	AssociatedResources AssociatedResources `json:"associatedResources,omitzero"`
}

// AssociatedResources are the label, namespaces and kinds of the applied objects.
type AssociatedResources struct {
	// A label selector that matches the applied objects, for `kubectl get -l`.
	Label string `json:"label,omitempty"`
	// The namespaces that hold applied objects.
	Namespaces []string `json:"namespaces,omitempty"`
	// The kinds of the applied objects.
	GroupKinds []metav1.GroupKind `json:"groupKinds,omitempty"`
}

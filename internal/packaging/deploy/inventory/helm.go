package inventory

import (
	"berth.dev/berth/internal/packaging/deploy/hooks"
)

// Helm is how far Helm's lifecycle has come. It is zero for an App that does not use it.
type Helm struct {
	// Hooks has the latest run of each slot that has hooks, by name.
	Hooks map[string]hooks.Run `json:"hooks,omitempty"`
	// TakenOver are the releases whose records go with the App.
	TakenOver []HelmRecords `json:"takenOver,omitempty"`
	// TakingOver is true until those records have been set aside.
	TakingOver bool `json:"takingOver,omitempty"`
}

// HelmRecords says where Helm kept the records of a release.
type HelmRecords struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

package engine

import (
	"berth.dev/berth/internal/base/filetree"
	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/packaging/render/facts"
	"berth.dev/berth/internal/packaging/render/generated"
	"berth.dev/berth/internal/packaging/render/values"
)

// Output is what a step made. The fields with a JSON name are stored in revisions.
type Output struct {
	// Stream replaces the previous one. The memo stores it in a table of its own.
	Stream manifest.Stream `json:"-"`
	// ReadStream says that the step used Input.Stream. Otherwise render warns that it is dropped.
	ReadStream bool `json:"readStream,omitempty"`
	// Warnings are shown as they are, so they hold names and never values.
	Warnings []string `json:"warnings,omitempty"`
	// Notes are warnings that may hold a value, so render masks them.
	Notes []string `json:"notes,omitempty"`
	// Secrets are what the step looked up or decrypted. They are masked from then on.
	Secrets [][]byte `json:"secrets,omitempty"`
	// UnresolvedImages are tags that no lock covers.
	UnresolvedImages []string `json:"unresolvedImages,omitempty"`
	// Generated are the random values that reached a Secret.
	Generated []generated.Value `json:"generated,omitempty"`
	// Lookups are the step's questions to the cluster, with their answers.
	Lookups []Lookup `json:"lookups,omitempty"`
	// Release is set by a step that renders a Helm chart.
	Release *Release `json:"release,omitempty"`

	// Defaults are the values that Input.Values override, in order of precedence.
	Defaults []values.Setting `json:"-"`
	// Files replace Input.Files, for a Kind that EditsFiles.
	Files filetree.Tree `json:"-"`
	// SecretFiles are the paths in Files that hold Secrets.
	SecretFiles []string `json:"-"`
}

// Lookup records one question and its answer, for `berth explain`.
type Lookup struct {
	facts.Question

	// Found names what came back, as NAMESPACE/NAME or NAME.
	Found []string `json:"found,omitempty"`
	// Object is the JSON of a single object, less its managedFields. A list has none.
	Object []byte `json:"object,omitempty"`
}

// Release describes one rendered chart.
type Release struct {
	Name         string `json:"name"`
	Namespace    string `json:"namespace"`
	Chart        string `json:"chart"`
	ChartVersion string `json:"chartVersion"`
	AppVersion   string `json:"appVersion,omitempty"`
	// Notes is the rendered NOTES.txt, which may hold a password.
	Notes string `json:"notes,omitempty"`
	// CRDs are the objects from crds/, and Hooks those with a hook annotation, as the chart printed them.
	CRDs  []manifest.ID `json:"crds,omitempty"`
	Hooks []manifest.ID `json:"hooks,omitempty"`
}

package v1alpha1

// Step is one template step. Exactly one engine is set.
type Step struct {
	// A name by which templateSteps may address the step.
	Name string `json:"name,omitempty"`
	// Which of an install's values the step receives when they name no steps.
	InstallValues *InstallValues `json:"installValues,omitempty"`
	// For a helm step: passes the earlier steps' objects on beside its own.
	KeepStream bool `json:"keepStream,omitempty"`
	// Runs the step once for each slot.
	PerSlot bool `json:"perSlot,omitempty"`
	// For a perSlot helm step: gives every slot the same release name.
	KeepReleaseName bool `json:"keepReleaseName,omitempty"`
	// For a perSlot step: objects that every slot takes from the default slot.
	Shared []SharedObject `json:"shared,omitempty"`

	// Renders a Helm chart.
	HelmTemplate *HelmTemplate `json:"helmTemplate,omitempty"`
	// Renders ytt templates and overlays.
	Ytt *Ytt `json:"ytt,omitempty"`
	// Exports a CUE package as YAML.
	Cue *Cue `json:"cue,omitempty"`
	// Replaces image references by digests, from locks, overrides or the registry.
	Kbld *Kbld `json:"kbld,omitempty"`
	// Decrypts *.sops.yml and *.sops.yaml files in place, for the steps after it.
	Sops *Sops `json:"sops,omitempty"`
	// Builds a kustomization.
	Kustomize *Kustomize `json:"kustomize,omitempty"`
}

// ValuesFrom returns the step's list of values, to read or to extend, and nil
// for a step that takes none.
func (s Step) ValuesFrom() *[]ValuesSource {
	switch {
	case s.HelmTemplate != nil:
		return &s.HelmTemplate.ValuesFrom
	case s.Ytt != nil:
		return &s.Ytt.ValuesFrom
	case s.Cue != nil:
		return &s.Cue.ValuesFrom
	}
	return nil
}

// InlineFiles returns the files that the step has beside the App's own, or nil.
func (s Step) InlineFiles() *Inline {
	if s.Ytt == nil {
		return nil
	}
	return s.Ytt.Inline
}

// SecretRefs returns the Secrets that the step names outside its values and its inline files.
func (s Step) SecretRefs() []*Ref {
	if s.Sops == nil {
		return nil
	}
	var refs []*Ref
	for _, keys := range []*SopsKeys{s.Sops.Age, s.Sops.PGP} {
		if keys != nil {
			refs = append(refs, keys.PrivateKeysSecretRef)
		}
	}
	return refs
}

// InstallValues routes one part of an install's values to a step.
type InstallValues struct {
	// The top-level key whose contents the step receives.
	Under string `json:"under"`
}

// HelmTemplate renders a Helm chart.
type HelmTemplate struct {
	// The release's name. It defaults to the App's.
	Name string `json:"name,omitempty"`
	// The release's namespace. It defaults to the App's.
	Namespace string `json:"namespace,omitempty"`
	// The chart's folder or archive.
	Path string `json:"path,omitempty"`
	// Values on top of the chart's own. Later entries win.
	ValuesFrom []ValuesSource `json:"valuesFrom,omitempty"`
	// Pins .Capabilities.KubeVersion.
	KubernetesVersion *PinnedVersion `json:"kubernetesVersion,omitempty"`
	// Pins the additions to .Capabilities.APIVersions.
	KubernetesAPIs *PinnedAPIs `json:"kubernetesAPIs,omitempty"`
	// The same as keepStream on the step.
	KeepStream bool `json:"keepStream,omitempty"`
	// The same as keepReleaseName on the step.
	KeepReleaseName bool `json:"keepReleaseName,omitempty"`
	// Treats the chart as Helm does: hooks run, lookup reads the cluster, and .Release knows an upgrade.
	Lifecycle bool `json:"lifecycle,omitempty"`
	// With lifecycle: runs the hooks of every slot, and not only those of the default slot.
	SlotHooks bool `json:"slotHooks,omitempty"`
	// With lifecycle: runs the chart's tests as a part of each deploy.
	Test bool `json:"test,omitempty"`
}

// Ytt renders ytt templates and overlays.
type Ytt struct {
	// Files and folders to read; "-" is the previous step's output.
	Paths []string `json:"paths,omitempty"`
	// More files, read after paths.
	Inline *Inline `json:"inline,omitempty"`
	// Data values, as ytt's --data-values-file gives them. Later entries win.
	ValuesFrom []ValuesSource `json:"valuesFrom,omitempty"`
	// Marks in the form of ytt's --file-mark.
	FileMarks []string `json:"fileMarks,omitempty"`
	// Allows only ytt's strict subset of YAML.
	Strict bool `json:"strict,omitempty"`
	// Allows comments that start with neither #! nor #@ in templates.
	IgnoreUnknownComments bool `json:"ignoreUnknownComments,omitempty"`
}

// Cue exports a CUE package as YAML.
type Cue struct {
	// Files and packages to load; "-" is the previous step's output.
	Paths []string `json:"paths,omitempty"`
	// Values to unify with the package. Two that disagree are an error.
	ValuesFrom []ValuesSource `json:"valuesFrom,omitempty"`
	// Where the values are unified, in the form of `cue export --path`.
	InputExpression string `json:"inputExpression,omitempty"`
	// What to export, in the form of `cue export --expression`.
	OutputExpression string `json:"outputExpression,omitempty"`
}

// Kbld replaces image references by locks and overrides.
type Kbld struct {
	// Files and folders to read; "-", the default, is the previous step's output.
	Paths []string `json:"paths,omitempty"`
}

// Sops decrypts *.sops.yml and *.sops.yaml files in place.
type Sops struct {
	// The age identities to decrypt with.
	Age *SopsKeys `json:"age,omitempty"`
	// The armored PGP private keys to decrypt with. They must have no passphrase.
	PGP *SopsKeys `json:"pgp,omitempty"`
	// Files and folders to decrypt. The default is all of them.
	Paths []string `json:"paths,omitempty"`
}

// SopsKeys says where private keys are kept.
type SopsKeys struct {
	// A Secret whose entries, under any keys, hold the private keys.
	PrivateKeysSecretRef *Ref `json:"privateKeysSecretRef,omitempty"`
}

// Kustomize builds a kustomization.
type Kustomize struct {
	// The folder that holds the kustomization file.
	Path string `json:"path,omitempty"`
}

// PinnedVersion is a version to use in place of the real one. Empty means the real one.
type PinnedVersion struct {
	// The version to use, such as 1.34.0. Without it the real one is used.
	Version string `json:"version,omitempty"`
}

// PinnedAPIs are API versions to use in place of the cluster's. Empty means the cluster's.
type PinnedAPIs struct {
	// The API versions to use, such as monitoring.coreos.com/v1. Without them the cluster's are used.
	GroupVersions []string `json:"groupVersions,omitempty"`
}

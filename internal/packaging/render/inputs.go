package render

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/filetree"
	"berth.dev/berth/internal/packaging/references"
)

// Inputs is everything that a render may read.
type Inputs struct {
	App *kappctrl.App
	// Files are the App's fetches, put together.
	Files filetree.Tree
	// Store holds the store.References of the App's spec that exist.
	Store   references.Store
	Cluster Cluster
	// Images gives NAME@sha256:... for tags that an earlier Result listed as unresolved.
	Images map[string]string

	// Fields names valuesFrom entries as their author wrote them, where that was not in the App.
	Fields map[ValuesIndex]string
	// Flags describes the ConfigMaps in Store that stand for --values and --set, by name.
	Flags map[string]Flag

	// TolerateSlotFailures reports a failed slot in Result.Slots and goes on.
	TolerateSlotFailures bool
	// Memo, from an earlier Result of the same App, saves running steps whose inputs are unchanged.
	Memo Memo
	// Trace fills in Result.Trace.
	Trace bool
}

// ValuesIndex is a place in a step's valuesFrom.
type ValuesIndex struct{ Step, Entry int }

// Flag is values from the command line.
type Flag struct {
	// Name is how messages show it.
	Name string
	// Assignment is the KEY=VALUE of a --set.
	Assignment string
}

// Cluster is what templates may know of the cluster.
type Cluster struct {
	// Version is the API server's, such as v1.34.0. Empty means the client library's.
	Version string
	// APIs are the served group versions (apps/v1) and kinds (apps/v1/Deployment), sorted.
	APIs []string
}

// NeedsAPIs reports whether a render of spec can see Cluster.APIs. When it
// cannot, a caller need not ask the cluster, and a new CRD changes no digest.
func NeedsAPIs(spec kappctrl.AppSpec) bool {
	unpinned := func(apis *kappctrl.PinnedAPIs) bool { return apis != nil && len(apis.GroupVersions) == 0 }
	for _, step := range spec.Template {
		if step.HelmTemplate != nil && unpinned(step.HelmTemplate.KubernetesAPIs) {
			return true
		}
		for _, item := range downwardItems(step) {
			if unpinned(item.KubernetesAPIs) {
				return true
			}
		}
	}
	return false
}

func downwardItems(step kappctrl.Step) (items []kappctrl.DownwardAPIItem) {
	if sources := step.ValuesFrom(); sources != nil {
		for _, source := range *sources {
			if source.DownwardAPI != nil {
				items = append(items, source.DownwardAPI.Items...)
			}
		}
	}
	return items
}

// Digest changes whenever the render's result could. It leaves out what only
// fetching and applying read, so a rotated credential or a pause changes nothing.
func (in Inputs) Digest() string {
	spec := in.App.Spec
	return in.digestOf(kappctrl.AppSpec{Template: spec.Template, Slots: spec.Slots, Shared: spec.Shared, ValuesSchema: spec.ValuesSchema})
}

func (in Inputs) digestOf(spec kappctrl.AppSpec) string {
	d := newDigest()
	d.add(spec, in.App.Namespace, in.App.Name, in.Files.Digest(), in.Cluster.Version)
	if NeedsAPIs(spec) {
		d.add(in.Cluster.APIs)
	}
	if len(in.Images) > 0 {
		d.add(in.Images)
	}
	for _, key := range references.References(spec) {
		data, found := in.Store.Entries[key]
		d.add(key, found, len(data))
		for _, name := range data.Keys() {
			d.add(name, data[name])
		}
	}
	for _, step := range spec.Template {
		for _, item := range downwardItems(step) {
			value, _ := metadataField(in.App, item.FieldPath)
			d.add(value)
		}
	}
	return d.String()
}

// digest hashes values by their JSON, which is stable and delimits them.
type digest struct {
	sum     func([]byte) []byte
	encoder *json.Encoder
}

func newDigest() digest {
	hash := sha256.New()
	return digest{hash.Sum, json.NewEncoder(hash)}
}

func (d digest) add(values ...any) {
	for _, value := range values {
		// Every caller passes plain data, which always encodes.
		_ = d.encoder.Encode(value)
	}
}

func (d digest) String() string { return fmt.Sprintf("sha256:%x", d.sum(nil)) }

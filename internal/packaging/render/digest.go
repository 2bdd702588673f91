package render

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"hash"
	"io"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/packaging/references"
)

// Digest identifies the App's own inputs. A render can differ from the last only
// if this does, if the Memo's Assumptions no longer hold, or if Regenerate is set.
//
// It leaves out what only fetching and applying read, so a rotated credential or
// a pause changes nothing. Revisions store it, so a new berth must compute it alike.
func (in Inputs) Digest() string {
	return in.digestOf(renderedPart(in.App.Spec))
}

// renderedPart returns the fields of a spec that a render reads.
func renderedPart(spec kappctrl.AppSpec) kappctrl.AppSpec {
	return kappctrl.AppSpec{Template: spec.Template, Slots: spec.Slots, Shared: spec.Shared, ValuesSchema: spec.ValuesSchema}
}

func (in Inputs) digestOf(spec kappctrl.AppSpec) string {
	d := newDigest()
	d.add(spec, in.App.Namespace, in.App.Name, in.Files.Digest())
	if len(in.SlotSources) > 0 {
		d.add(in.SlotSources)
	}
	for _, step := range spec.Template {
		d.add(in.App.HelmLifecycle(step))
	}
	in.addReferences(d, spec)
	return d.String()
}

// addReferences adds what a spec reads besides its files and the cluster's facts.
func (in Inputs) addReferences(d digest, spec kappctrl.AppSpec) {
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
			// An item that is no metadata field adds nothing here.
			value, _ := metadataField(in.App, item.FieldPath)
			d.add(value)
		}
	}
}

// FirstReleaseDigest is the digest that the first release kept in an App's
// inventory. If they are equal, the App's objects were rendered from these
// inputs. Unlike Digest, it reads every file.
func (in Inputs) FirstReleaseDigest() string {
	files := sha256.New()
	for _, name := range in.Files.Paths() {
		// That release could not fetch a source with an unreadable file.
		content := in.Files.Content(name)
		fmt.Fprintf(files, "%s\x00%d\x00", name, content.Size())
		// The file is streamed, because this runs in the controller and a source may be large.
		if stream, err := content.Open(); err == nil {
			_, _ = io.Copy(files, stream)
			_ = stream.Close()
		}
	}
	spec := renderedPart(in.App.Spec)
	d := newDigest()
	d.add(spec, in.App.Namespace, in.App.Name, fmt.Sprintf("sha256:%x", files.Sum(nil)), in.Cluster.Version)
	if NeedsAPIs(spec) {
		d.add(in.Cluster.APIs)
	}
	if in.App.UsesHelmLifecycle() {
		// That release had no lifecycle, so it cannot have rendered this.
		d.add(true)
	}
	in.addReferences(d, spec)
	return d.String()
}

// digest hashes values by their JSON, which is stable and delimits them.
type digest struct {
	hash    hash.Hash
	encoder *json.Encoder
}

func newDigest() digest {
	sum := sha256.New()
	return digest{sum, json.NewEncoder(sum)}
}

func (d digest) add(values ...any) {
	for _, value := range values {
		// Every caller passes plain data, which always encodes.
		_ = d.encoder.Encode(value)
	}
}

func (d digest) String() string { return fmt.Sprintf("sha256:%x", d.hash.Sum(nil)) }

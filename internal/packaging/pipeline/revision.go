package pipeline

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/buildinfo"
	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/packaging/catalog"
	"berth.dev/berth/internal/packaging/deploy/inventory"
	"berth.dev/berth/internal/packaging/deploy/revision"
)

// makeRevision turns the render's result into the revision after previous, which may be nil.
func (b *Build) makeRevision(previous *revision.Revision) error {
	next := &revision.Revision{Objects: b.Result.Objects, Masker: b.Result.Masker, Warnings: b.Warnings}
	for _, slot := range b.Result.Slots {
		next.Slots = append(next.Slots, revision.Slot{
			Name:    slot.Name,
			Slug:    slot.Slug,
			Error:   slot.Error,
			Digest:  slot.Digest,
			Address: slot.Address,
			Canary:  (*revision.Canary)(slot.Canary),
		})
	}
	b.Revision = next
	if b.request.Target == nil {
		return nil
	}
	assumptions, err := json.Marshal(b.Result.Memo.Assumptions)
	if err != nil {
		return err
	}
	next.Basis = revision.Basis{
		Inputs:      b.InputsDigest,
		Images:      b.Inputs.Images,
		Assumptions: assumptions,
		Regenerate:  b.Inputs.App.Annotations[kappctrl.RegenerateAnnotation],
	}
	next.Record = b.record(previous)
	next.Helm = b.helmOf(previous)
	keepFailedSlots(next, previous)
	b.setDigests(next, previous)
	next.Memo, err = b.Result.Memo.Encode(next.Objects)
	return err
}

// nextNumber returns the number that the next revision will have.
func (d *Deployed) nextNumber() int { return d.latest + 1 }

func (t *Target) newRecord(operation revision.Operation) revision.Record {
	return revision.Record{
		Number:    t.nextNumber(),
		Time:      time.Now().UTC().Truncate(time.Second),
		Operation: operation,
		Berth:     buildinfo.String(),
		Outcome:   revision.Outcome{State: revision.Deploying},
	}
}

func (b *Build) record(previous *revision.Revision) revision.Record {
	operation := revision.Install
	if b.Inputs.Release.IsUpgrade {
		operation = revision.Upgrade
	}
	record := b.request.Target.newRecord(operation)
	record.Number = b.Inputs.Release.Revision
	record.Package = b.Inputs.App.Annotations[catalog.RefNameAnnotation]
	record.Version = b.Inputs.App.Annotations[catalog.VersionAnnotation]
	record.Sources = b.Fetched.sources()
	record.Cause = b.cause(record, previous)
	return record
}

// cause says in a few words why there is a new revision.
func (b *Build) cause(record revision.Record, previous *revision.Revision) string {
	sameFiles := func(a, b revision.Source) bool { return a.Digest == b.Digest }
	switch {
	case len(b.takeovers) > 0:
		return "taken over from Helm"
	case previous == nil && record.Operation == revision.Install:
		return "install"
	case previous == nil:
		return "first record of a running App"
	case len(b.Inputs.Regenerate) > 0:
		return "regenerated " + strings.Join(b.Inputs.Regenerate, ", ")
	case previous.Record.Version != record.Version && previous.Record.Version != "" && record.Version != "":
		return fmt.Sprintf("version changed from %s to %s", previous.Record.Version, record.Version)
	case !slices.EqualFunc(previous.Record.Sources, record.Sources, sameFiles):
		return "source changed"
	case previous.Basis.Inputs != b.InputsDigest:
		return "values or steps changed"
	case previous.Record.Rollback != nil:
		return "tried again after a rollback"
	case !maps.Equal(previous.Basis.Images, b.Inputs.Images):
		return "an image's tag moved"
	case previous.Basis.Regenerate != b.Revision.Basis.Regenerate:
		return "annotation changed"
	}
	return cmp.Or(b.request.Target.Mask(b.clusterChange), "rendered again")
}

// keepFailedSlots gives each slot that failed to render the objects that it had, so that they are still repaired.
func keepFailedSlots(next, previous *revision.Revision) {
	if previous == nil {
		return
	}
	failed := map[string]bool{}
	for _, slot := range next.Slots {
		if slot.Error != "" {
			failed[slot.Slug] = true
		}
	}
	if len(failed) > 0 {
		next.Objects = withObjects(next.Objects, objectsOf(previous, failed))
		next.Masker = next.Masker.With(previous.Masker)
	}
}

// objectsOf returns a revision's objects that belong to some slots, given by slug.
func objectsOf(r *revision.Revision, slugs map[string]bool) manifest.Stream {
	return slices.DeleteFunc(slices.Clone(r.Objects), func(doc manifest.Document) bool { return !slugs[doc.Slot()] })
}

// withObjects appends those of more whose names are not taken.
func withObjects(objects, more manifest.Stream) manifest.Stream {
	taken := map[manifest.ID]bool{}
	for _, doc := range objects {
		taken[doc.ID()] = true
	}
	free := slices.DeleteFunc(slices.Clone(more), func(doc manifest.Document) bool { return taken[doc.ID()] })
	return slices.Concat(objects, free)
}

// setDigests tells deploy which objects may have changed. While a digest stands,
// deploy writes nothing for it, even if a template has drawn other random text.
func (b *Build) setDigests(next, previous *revision.Revision) {
	target := b.request.Target
	if previous == nil && b.isAsFirstReleaseLeftIt() {
		next.Digest = target.Deployed.Inventory.Digest
		for i := range next.Slots {
			next.Slots[i].Digest = ""
		}
		return
	}
	images, _ := json.Marshal(next.Basis.Images)
	circumstances := inventory.Digest(string(images), string(next.Basis.Assumptions))
	hasHistory := previous != nil && target.storage != inMemory
	if hasHistory {
		// Each stored revision is a deploy of its own, even of the same inputs.
		circumstances = inventory.Digest(circumstances, strconv.Itoa(next.Record.Number))
	}
	next.Digest = inventory.Digest(b.InputsDigest, circumstances)
	if hasHistory {
		digestSlotsByText(next)
	}
}

// digestSlotsByText is for a render that reused the last one's output, so that a slot's text changes only for a reason.
func digestSlotsByText(r *revision.Revision) {
	bySlug := map[string]manifest.Stream{}
	for _, doc := range r.Objects {
		bySlug[doc.Slot()] = append(bySlug[doc.Slot()], doc)
	}
	for i, slot := range r.Slots {
		r.Slots[i].Digest = bySlug[slot.Slug].Digest()
	}
}

// isAsFirstReleaseLeftIt reports whether a berth that stored no revisions applied the App from these very inputs.
func (b *Build) isAsFirstReleaseLeftIt() bool {
	target := b.request.Target
	if !strings.HasPrefix(target.Deployed.Inventory.Digest, "sha256:") || len(b.Inputs.Regenerate) > 0 {
		return false
	}
	in := b.Inputs
	if len(b.pipeline.Facts.APIs) == 0 && len(in.Cluster.APIs) > 0 {
		apis, _ := target.facts.APIs()
		in.Cluster.APIs = apis.WithoutSubresources
	}
	return in.FirstReleaseDigest() == target.Deployed.Inventory.Digest
}

// Package image fetches the file system of an OCI image.
package image

import (
	"context"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/filetree"
	"berth.dev/berth/internal/packaging/fetch/oci"
	"berth.dev/berth/internal/packaging/fetch/source"
)

// Open checks an image fetch. It makes no request.
func Open(job *source.Job, spec *kappctrl.Image) (source.Source, error) {
	selection, err := source.SemverSelection("tagSelection", spec.TagSelection)
	if err != nil {
		return nil, err
	}
	return oci.Open(job, oci.Spec{
		Reference: spec.URL,
		Selection: selection,
		Variant:   spec.SubPath,
		Unpack: func(ctx context.Context, pulled oci.Pulled) (filetree.Tree, error) {
			return pulled.Flatten(ctx, spec.SubPath)
		},
	})
}

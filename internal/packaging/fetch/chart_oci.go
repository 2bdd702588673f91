package fetch

import (
	"context"
	"errors"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"berth.dev/berth/internal/base/filetree"
)

func (j *job) ociChartOrigin(address string, selection *tagSelection) (origin, error) {
	// A tag cannot hold "+", so Helm writes "_".
	inTags := &tagSelection{selection.text, func(tags []string) (string, error) {
		offered := make([]string, len(tags))
		for i, tag := range tags {
			offered[i] = strings.ReplaceAll(tag, "_", "+")
		}
		version, err := selection.choose(offered)
		return strings.ReplaceAll(version, "+", "_"), err
	}}
	reference := strings.TrimPrefix(address, ociScheme)
	if isExactVersion(selection.text) && !hasTagOrDigest(reference) {
		reference += ":" + strings.ReplaceAll(selection.text, "+", "_")
	}
	if hasTagOrDigest(reference) && (selection.text == "" || isExactVersion(selection.text)) {
		inTags = nil
	}
	return j.ociOrigin(reference, inTags, "chart", chartIn)
}

func chartIn(_ context.Context, image v1.Image, _ *ociOrigin) (filetree.Tree, error) {
	manifest, err := image.Manifest()
	if err != nil {
		return filetree.Tree{}, err
	}
	for _, layer := range manifest.Layers {
		if layer.MediaType == "application/vnd.cncf.helm.chart.content.v1.tar+gzip" || layer.MediaType == "application/tar+gzip" {
			packed, err := readLayer(image, layer)
			if err != nil {
				return filetree.Tree{}, err
			}
			return unpackChart(packed)
		}
	}
	return filetree.Tree{}, errors.New("it is not a Helm chart; fetch it as an image or an imgpkgBundle")
}

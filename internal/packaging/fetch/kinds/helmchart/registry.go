package helmchart

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"berth.dev/berth/internal/base/filetree"
	"berth.dev/berth/internal/packaging/fetch/oci"
	"berth.dev/berth/internal/packaging/fetch/source"
)

// chartLayerTypes holds today's media type, and that of Helm before 3.7.
var chartLayerTypes = []string{"application/vnd.cncf.helm.chart.content.v1.tar+gzip", "application/tar+gzip"}

// A tag cannot hold "+", so Helm writes "_".
func tagFor(version string) string { return strings.ReplaceAll(version, "+", "_") }
func versionIn(tag string) string  { return strings.ReplaceAll(tag, "_", "+") }

func openInRegistry(job *source.Job, address string, selection *source.Selection) (source.Source, error) {
	spec := oci.Spec{Reference: strings.TrimPrefix(address, ociScheme), Variant: "chart", Unpack: chartIn}
	// A message below may quote the name, which must not hold a password then.
	if _, err := oci.ParseReference(tagFor(spec.Reference)); err != nil {
		return nil, err
	}
	spec.Reference = tagFor(spec.Reference)
	version := selection.Text
	nameAndTag, _, hasDigest := strings.Cut(path.Base(spec.Reference), "@")
	_, tag, hasTag := strings.Cut(nameAndTag, ":")
	switch {
	case hasTag && version != "" && tag != tagFor(version):
		return nil, fmt.Errorf("the name's tag %s and version %s differ; Helm calls this a mismatch too, so remove one of them", tag, version)
	case hasDigest && version != "":
		spec.Variant = "chart " + version
		spec.Unpack = chartOfVersion(selection)
	case hasTag || hasDigest:
		// The name says it all.
	case isExactVersion(version):
		spec.Reference += ":" + tagFor(version)
	default:
		spec.Selection = amongTags(selection)
	}
	return oci.Open(job, spec)
}

// amongTags applies a selection to a registry's tags. Like Helm, it takes no
// tag such as "2" or "20240101" for a version unless that very tag was asked for.
func amongTags(selection *source.Selection) *source.Selection {
	choose := func(tags []string) (string, error) {
		var offered []string
		for _, tag := range tags {
			if isExactVersion(versionIn(tag)) || tag == selection.Text {
				offered = append(offered, versionIn(tag))
			}
		}
		version, err := selection.Choose(offered)
		return tagFor(version), err
	}
	return &source.Selection{Text: selection.Text, Choose: choose}
}

func chartIn(ctx context.Context, pulled oci.Pulled) (filetree.Tree, error) {
	manifest, err := pulled.Image.Manifest()
	if err != nil {
		return filetree.Tree{}, err
	}
	for _, layer := range manifest.Layers {
		if !slices.Contains(chartLayerTypes, string(layer.MediaType)) {
			continue
		}
		var files filetree.Tree
		err := oci.ReadLayer(pulled.Image, layer, func(packed io.Reader) (err error) {
			files, err = unpack(ctx, pulled.Client.Job, packed, layer.Size)
			return err
		})
		return files, err
	}
	return filetree.Tree{}, errors.New("it is not a Helm chart; fetch it as an image or an imgpkgBundle")
}

// chartOfVersion is chartIn for a digest that comes with a version. The two must agree.
func chartOfVersion(selection *source.Selection) func(context.Context, oci.Pulled) (filetree.Tree, error) {
	return func(ctx context.Context, pulled oci.Pulled) (filetree.Tree, error) {
		files, err := chartIn(ctx, pulled)
		if err != nil {
			return files, err
		}
		version := versionOf(files)
		if _, err := selection.Choose([]string{version}); err != nil {
			return filetree.Tree{}, fmt.Errorf("the digest is that of version %q, and version %s differs; correct or remove one of them", version, selection.Text)
		}
		return files, nil
	}
}

// versionOf returns what Chart.yaml says, or "" if that cannot be read.
func versionOf(chart filetree.Tree) string {
	const name = "Chart.yaml"
	const largest = 1 << 20
	if !chart.Has(name) || chart.Content(name).Size() > largest {
		return ""
	}
	text, _ := chart.Read(name)
	var metadata struct{ Version string }
	_ = yaml.Unmarshal(text, &metadata)
	return metadata.Version
}

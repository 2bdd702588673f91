package helmrelease

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/packaging/cluster/kube"
)

// FluxKind is the kind of Flux's resource for a release.
var FluxKind = schema.GroupKind{Group: "helm.toolkit.fluxcd.io", Kind: "HelmRelease"}

// The labels that Flux puts on a release's objects, to name their HelmRelease.
const (
	fluxNameLabel      = "helm.toolkit.fluxcd.io/name"
	fluxNamespaceLabel = "helm.toolkit.fluxcd.io/namespace"
)

// FluxRecords returns where Flux keeps the release of a HelmRelease.
func FluxRecords(helmRelease *unstructured.Unstructured) Records {
	spec := func(field string) string {
		text, _, _ := unstructured.NestedString(helmRelease.Object, "spec", field)
		return text
	}
	name := helmRelease.GetName()
	if target := spec("targetNamespace"); target != "" {
		name = target + "-" + name
	}
	name = cmp.Or(spec("releaseName"), name)
	// Flux ends a name that is too long for Helm in a digest.
	const longest = 53
	if len(name) > longest {
		digest := sha256.Sum256([]byte(name))
		name = fmt.Sprintf("%.40s-%x", name, digest[:6])
	}
	return Records{Namespace: cmp.Or(spec("storageNamespace"), helmRelease.GetNamespace()), Name: name}
}

// CheckFlux refuses a release that a HelmRelease manages, unless that is suspended.
// Flux would install it again as soon as its records were set aside.
func (r *Release) CheckFlux(ctx context.Context, client *kube.Client) error {
	candidates, err := r.fluxCandidates(ctx, client)
	if err != nil {
		return err
	}
	for i := range candidates {
		candidate := &candidates[i]
		suspended, _, _ := unstructured.NestedBool(candidate.Object, "spec", "suspend")
		named := kube.RefOf(candidate).ID() == r.labelledHelmRelease()
		if !suspended && (named || FluxRecords(candidate) == r.Records) {
			return fmt.Errorf("the Helm release %s is managed by the Flux %s, which would install it again; suspend that first, with `flux suspend helmrelease %s -n %s`",
				r.Records, kube.RefOf(candidate), candidate.GetName(), candidate.GetNamespace())
		}
	}
	return nil
}

// fluxCandidates returns the HelmReleases that might manage the release, of those that may be read.
func (r *Release) fluxCandidates(ctx context.Context, client *kube.Client) ([]unstructured.Unstructured, error) {
	resource, err := client.AnyVersion(ctx, FluxKind)
	if errors.Is(err, kube.ErrNotServed) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	all, err := client.List(ctx, resource, "", "")
	if !apierrors.IsForbidden(err) {
		return all, err
	}
	labelled := r.labelledHelmRelease()
	near, err := client.List(ctx, resource, cmp.Or(labelled.Namespace, r.Records.Namespace), "")
	if !apierrors.IsForbidden(err) {
		return near, err
	}
	if labelled.Name == "" {
		return nil, nil
	}
	return nil, fmt.Errorf("the Helm release %s was installed by the Flux %s, and there is no telling whether that is suspended: %w", r.Records, labelled, err)
}

// labelledHelmRelease returns the HelmRelease that the release's objects name, or the zero ID.
func (r *Release) labelledHelmRelease() manifest.ID {
	at := slices.IndexFunc(r.Objects, func(doc manifest.Document) bool { return doc.Labels[fluxNameLabel] != "" })
	if at < 0 {
		return manifest.ID{}
	}
	labels := r.Objects[at].Labels
	return manifest.ID{Group: FluxKind.Group, Kind: FluxKind.Kind, Namespace: labels[fluxNamespaceLabel], Name: labels[fluxNameLabel]}
}

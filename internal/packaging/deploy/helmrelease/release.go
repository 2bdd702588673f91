// Package helmrelease reads the records that Helm keeps of a release, and sets
// them aside once berth has taken the release over.
//
//	release.go  finds a release, and says whether it can be taken over
//	record.go   one record, as Helm's library reads it
//	flux.go     whether a Flux HelmRelease manages the release
//	aside.go    hides the records from Helm, and deletes them with the App
package helmrelease

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"helm.sh/helm/v4/pkg/release/common"
	release "helm.sh/helm/v4/pkg/release/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/packaging/cluster/kube"
)

// The labels by which Helm finds its records.
const (
	ownerLabel   = "owner"
	nameLabel    = "name"
	versionLabel = "version"
	statusLabel  = "status"

	helmOwner = "helm"
)

// The annotations by which Helm marks a release's objects.
const (
	nameAnnotation      = "meta.helm.sh/release-name"
	namespaceAnnotation = "meta.helm.sh/release-namespace"
)

// Records addresses the Secrets of one release.
type Records struct {
	// Namespace holds the Secrets. Under Flux it need not be the release's own.
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

func (r Records) String() string { return r.Namespace + "/" + r.Name }

// Release is one that Helm has installed.
type Release struct {
	// Release is its latest record.
	*release.Release
	Records Records
	// Objects are those that it may have in the cluster, as its manifest has them.
	Objects manifest.Stream
}

// Find returns a release, or nil if Helm has none of that name. It refuses one
// whose record is damaged, or that Helm is in the middle of changing.
func (r Records) Find(ctx context.Context, client *kube.Client) (*Release, error) {
	secrets, err := r.list(ctx, client, helmOwner)
	if err != nil || len(secrets) == 0 {
		return nil, err
	}
	sortOldestFirst(secrets)
	slices.Reverse(secrets)
	found := &Release{Records: r}
	// An upgrade that failed has left objects of its own, and of each record back to the last one that was deployed.
	for i := range secrets {
		record, objects, err := readRecord(&secrets[i])
		if err != nil {
			return nil, err
		}
		found.Release = cmp.Or(found.Release, record)
		found.Objects = append(found.Objects, objects...)
		if record.Info.Status != common.StatusFailed {
			break
		}
	}
	status := found.Info.Status
	if status == common.StatusUninstalled {
		return nil, nil
	}
	// Helm writes the label with the record. One that says otherwise is reason enough to keep off.
	for _, status := range []common.Status{status, common.Status(secrets[0].GetLabels()[statusLabel])} {
		if status.IsPending() || status == common.StatusUninstalling {
			return nil, fmt.Errorf("the Helm release %s is %s; let Helm finish or, if it was interrupted, run `helm rollback %s -n %s`",
				r, status, r.Name, r.Namespace)
		}
	}
	return found, nil
}

func (r Records) list(ctx context.Context, client *kube.Client, owner string) ([]unstructured.Unstructured, error) {
	selector, err := labels.ValidatedSelectorFromSet(labels.Set{ownerLabel: owner, nameLabel: r.Name})
	if err != nil {
		// Helm could not have stored a release of such a name.
		return nil, nil
	}
	resource, err := client.AnyVersion(ctx, kube.Secret)
	if err != nil {
		return nil, err
	}
	secrets, err := client.List(ctx, resource, r.Namespace, selector.String())
	if err != nil {
		return nil, fmt.Errorf("reading the records of the Helm release %s: %w", r, err)
	}
	return secrets, nil
}

func sortOldestFirst(secrets []unstructured.Unstructured) {
	versionOf := func(secret unstructured.Unstructured) int {
		version, _ := strconv.Atoi(secret.GetLabels()[versionLabel])
		return version
	}
	slices.SortFunc(secrets, func(a, b unstructured.Unstructured) int { return cmp.Compare(versionOf(a), versionOf(b)) })
}

// Marks reports whether Helm has marked a live object as that of a release.
func Marks(live *unstructured.Unstructured, namespace, name string) bool {
	annotations := live.GetAnnotations()
	return annotations[nameAnnotation] == name && annotations[namespaceAnnotation] == namespace
}

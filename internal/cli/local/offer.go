package local

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	datapackaging "berth.dev/berth/api/datapackaging/v1alpha1"
	"berth.dev/berth/internal/packaging/catalog"
)

// NewOffer returns the offer of packages that have been read already. Of two with one version, the later counts.
func NewOffer(contents catalog.RepositoryContents) *Offer {
	offer := &Offer{
		packages: map[string]map[string]*datapackaging.Package{},
		metadata: map[string]*datapackaging.PackageMetadata{},
	}
	offer.add(contents, func(_, _ metav1.Object) bool { return true })
	return offer
}

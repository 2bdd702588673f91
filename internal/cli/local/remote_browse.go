package local

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	datapackaging "berth.dev/berth/api/datapackaging/v1alpha1"
	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	packaging "berth.dev/berth/api/packaging/v1alpha1"
	"berth.dev/berth/internal/base/filetree"
	"berth.dev/berth/internal/base/suggest"
	"berth.dev/berth/internal/base/versions"
	"berth.dev/berth/internal/cli/input"
	"berth.dev/berth/internal/packaging/catalog"
	"berth.dev/berth/internal/packaging/references"
)

// Offer is every package in some files and repositories, whatever its namespace.
type Offer struct {
	// packages is keyed by refName, then version.
	packages map[string]map[string]*datapackaging.Package
	metadata map[string]*datapackaging.PackageMetadata
	Warnings []string
}

// Browse reads the packages in files and in the PackageRepositories there.
// Each of repositories is one more: a folder, or a bundle's reference.
func (r *Remote) Browse(ctx context.Context, files []string, stdin io.Reader, repositories []string) (*Offer, error) {
	set, err := input.Read(files, stdin, metav1.NamespaceDefault)
	if err != nil {
		return nil, err
	}
	offer := &Offer{map[string]map[string]*datapackaging.Package{}, map[string]*datapackaging.PackageMetadata{}, set.Warnings}
	for i := range set.Repositories {
		repository := &set.Repositories[i]
		contents, err := r.Repository(ctx, repository, set.Store(repository.Namespace, catalog.RepositoryFetch(repository)))
		if err != nil {
			return nil, err
		}
		offer.add(contents, offer.supersedes)
	}
	for _, place := range repositories {
		contents, err := r.repositoryAt(ctx, place)
		if err != nil {
			return nil, fmt.Errorf("--repository: %w", err)
		}
		offer.add(contents, offer.supersedes)
	}
	// As in a render, what the files hold replaces a repository's.
	offer.add(catalog.RepositoryContents{Packages: set.Packages, Metadata: set.Metadata}, func(_, _ metav1.Object) bool { return true })
	return offer, nil
}

func (r *Remote) repositoryAt(ctx context.Context, place string) (catalog.RepositoryContents, error) {
	repository := &packaging.PackageRepository{ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: "flag"}}
	repository.Spec.Fetch.ImgpkgBundle = &kappctrl.ImgpkgBundle{Image: place}
	var files filetree.Tree
	// A mistyped folder must not be taken for a name on Docker Hub.
	host, _, _ := strings.Cut(place, "/")
	_, err := os.Stat(place)
	if isHost := strings.ContainsAny(strings.Trim(host, "."), ".:") && host != place; err == nil || !isHost {
		files, err = filetree.Load(place)
	} else {
		fetched, fetchErr := r.Fetch(ctx, catalog.RepositoryFetch(repository), references.Store{}, nil)
		files, err = fetched.Files, fetchErr
	}
	if err != nil {
		return catalog.RepositoryContents{}, err
	}
	return r.repositoryIn(ctx, repository, files)
}

func (o *Offer) add(contents catalog.RepositoryContents, replaces func(offered, existing metav1.Object) bool) {
	o.Warnings = append(o.Warnings, contents.Warnings...)
	for i := range contents.Packages {
		offered := &contents.Packages[i]
		name, version := offered.Spec.RefName, offered.Spec.Version
		if o.packages[name] == nil {
			o.packages[name] = map[string]*datapackaging.Package{}
		}
		if existing := o.packages[name][version]; existing == nil || replaces(offered, existing) {
			o.packages[name][version] = offered
		}
	}
	for i := range contents.Metadata {
		offered := &contents.Metadata[i]
		if existing := o.metadata[offered.Name]; existing == nil || replaces(offered, existing) {
			o.metadata[offered.Name] = offered
		}
	}
}

// supersedes only warns of a conflict: looking is how one finds out about it.
func (o *Offer) supersedes(offered, existing metav1.Object) bool {
	wins, err := catalog.Supersedes(offered, existing)
	if err != nil {
		o.Warnings = append(o.Warnings, fmt.Sprintf("%s: %v", offered.GetName(), err))
	}
	return wins
}

// Names returns the packages' names in order.
func (o *Offer) Names() []string { return slices.Sorted(maps.Keys(o.packages)) }

// About returns what a package's PackageMetadata says, if it has one.
func (o *Offer) About(name string) datapackaging.PackageMetadataSpec {
	return cmp.Or(o.metadata[name], &datapackaging.PackageMetadata{}).Spec
}

// Versions returns a package's versions, highest first.
func (o *Offer) Versions(name string) ([]*datapackaging.Package, error) {
	if o.packages[name] == nil {
		return nil, fmt.Errorf("there is no package %q%s", name, suggest.Hint(name, o.Names()))
	}
	var found []*datapackaging.Package
	for _, version := range slices.Backward(versions.Sorted(slices.Sorted(maps.Keys(o.packages[name])))) {
		found = append(found, o.packages[name][version.String()])
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("package %s has no spec.version that is a semantic version", name)
	}
	return found, nil
}

// Pick returns the highest version that meets constraints. It is a prerelease only if no release does.
func (o *Offer) Pick(name, constraints string) (*datapackaging.Package, error) {
	if _, err := o.Versions(name); err != nil {
		return nil, err
	}
	offered, selection := slices.Sorted(maps.Keys(o.packages[name])), kappctrl.SemverSelection{Constraints: constraints}
	version, err := versions.Highest(offered, selection)
	if err != nil {
		selection.Prereleases = &kappctrl.Prereleases{}
		if version, err = versions.Highest(offered, selection); err != nil {
			return nil, fmt.Errorf("package %s: %w", name, err)
		}
	}
	return o.packages[name][version], nil
}

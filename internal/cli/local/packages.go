package local

import (
	"context"
	"fmt"
	"slices"

	datapackaging "berth.dev/berth/api/datapackaging/v1alpha1"
	"berth.dev/berth/internal/packaging/catalog"
	"berth.dev/berth/internal/packaging/references"
)

// allPackages returns the Packages in the files, and those of their repositories.
func (p *Plan) allPackages(ctx context.Context) ([]datapackaging.Package, error) {
	var packages []datapackaging.Package
	index := map[string]int{}
	for i := range p.Set.Repositories {
		repository := &p.Set.Repositories[i]
		secrets, err := p.Pipeline.References(ctx, repository.Namespace, references.References(catalog.RepositoryFetch(repository)))
		if err != nil {
			return nil, err
		}
		contents, err := p.request.Remote.Repository(ctx, repository, secrets)
		if err != nil {
			return nil, err
		}
		p.warnings = append(p.warnings, contents.Warnings...)
		for _, pkg := range contents.Packages {
			id := pkg.Namespace + "/" + pkg.Name
			at, seen := index[id]
			if !seen {
				index[id] = len(packages)
				packages = append(packages, pkg)
				continue
			}
			wins, err := catalog.Supersedes(&pkg, &packages[at])
			if err != nil {
				return nil, fmt.Errorf("PackageRepository %s/%s: %w", repository.Namespace, repository.Name, err)
			}
			if wins {
				packages[at] = pkg
			}
		}
	}
	// A Package in the files is being tried out, so it replaces a repository's.
	packages = slices.DeleteFunc(packages, func(offered datapackaging.Package) bool {
		return slices.ContainsFunc(p.Set.Packages, func(own datapackaging.Package) bool {
			return own.Spec.RefName == offered.Spec.RefName && own.Spec.Version == offered.Spec.Version &&
				(own.Namespace == "" || own.Namespace == offered.Namespace)
		})
	})
	return append(packages, p.Set.Packages...), nil
}

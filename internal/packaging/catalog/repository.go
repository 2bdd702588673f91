package catalog

import (
	"errors"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	packaging "berth.dev/berth/api/packaging/v1alpha1"
	"berth.dev/berth/internal/base/filetree"
	"berth.dev/berth/internal/packaging/fetch"
	"berth.dev/berth/internal/packaging/render/engine"
)

// RepositoryFetch is the first of three steps from a PackageRepository to its
// packages: fetch this spec, render RepositoryApp, and give the stream to ReadRepository.
func RepositoryFetch(repository *packaging.PackageRepository) kappctrl.AppSpec {
	return kappctrl.AppSpec{Fetch: []kappctrl.Fetch{repository.Spec.Fetch.AppFetch()}}
}

// onlyPackages drops other documents before any step can act on them or object
// to them. One with only the apiVersion or the kind of ours stays, for a warning.
const onlyPackages = `#@ load("@ytt:overlay", "overlay")
#@ kinds = [overlay.subset({"kind": kind}) for kind in ["Package", "PackageMetadata"]]
#@ ours = overlay.or_op(overlay.subset({"apiVersion": "data.packaging.carvel.dev/v1alpha1"}), *kinds)
#@overlay/match by=overlay.not_op(ours), expects="0+"
#@overlay/remove
---
`

// RepositoryApp returns the App that renders a repository's files. It reads no
// Secret. Its unresolved images need no resolving: they are other bundles' tags,
// which are looked up when those are fetched.
func RepositoryApp(repository *packaging.PackageRepository, files filetree.Tree) (*kappctrl.App, error) {
	if !files.IsDir("packages") {
		return nil, errors.New("the repository has no packages/ folder at its top; put the Package files in one, or point subPath at the folder above it")
	}
	app := &kappctrl.App{
		ObjectMeta: metav1.ObjectMeta{Name: repository.Name, Namespace: repository.Namespace},
		Spec: kappctrl.AppSpec{Template: []kappctrl.Step{{Ytt: &kappctrl.Ytt{
			Paths:                 []string{"packages"},
			Inline:                &kappctrl.Inline{Paths: map[string]string{"berth-only-packages.yaml": onlyPackages}},
			IgnoreUnknownComments: true,
		}}}},
	}
	if _, locked := files.Read(fetch.ImagesLockPath); locked && repository.Spec.Fetch.ImgpkgBundle != nil {
		kbld := &kappctrl.Kbld{Paths: []string{engine.StreamPath, fetch.ImagesLockPath}}
		app.Spec.Template = append(app.Spec.Template, kappctrl.Step{Kbld: kbld})
	}
	return app, nil
}

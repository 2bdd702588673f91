package local

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	datapackaging "berth.dev/berth/api/datapackaging/v1alpha1"
	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	packaging "berth.dev/berth/api/packaging/v1alpha1"
	"berth.dev/berth/internal/cli/input"
	"berth.dev/berth/internal/packaging/catalog"
	"berth.dev/berth/internal/packaging/render"
)

// NewPlan reads a request's files, picks versions and builds Apps. Of the
// sources it fetches only PackageRepositories.
func NewPlan(ctx context.Context, request Request) (p *Plan, err error) {
	request.Namespace = cmp.Or(request.Namespace, metav1.NamespaceDefault)
	p = &Plan{request: request}
	if p.Set, err = input.Read(request.Files, request.Stdin, request.Namespace); err != nil {
		return nil, err
	}
	p.warnings = p.Set.Warnings
	if p.flags, err = readValuesFlags(request); err != nil {
		return nil, err
	}
	if request.Chart != "" {
		err = p.addChart()
	} else if p.standIns, err = readSourceFlags(request.Sources); err == nil {
		err = p.addTargets(ctx)
	}
	if err != nil {
		return nil, err
	}
	for _, app := range p.Apps {
		if err := p.addFlags(app); err != nil {
			return nil, app.fault(err)
		}
	}
	return p, nil
}

func (p *Plan) addTargets(ctx context.Context) error {
	targets := withoutGeneratedApps(p.Set.Targets)
	hasInstall := slices.ContainsFunc(p.Set.Targets, func(t input.Target) bool { return t.Install != nil })
	var packages []datapackaging.Package
	if hasInstall {
		var err error
		if packages, err = p.allPackages(ctx); err != nil {
			return err
		}
	}
	for _, target := range targets {
		app := &App{Position: target.Position, Install: target.Install, Inputs: render.Inputs{App: target.App}}
		if target.App != nil {
			app.Title = "App " + target.App.Namespace + "/" + target.App.Name
		} else if err := p.build(ctx, app, visibleTo(target.Install.Namespace, packages)); err != nil {
			return app.fault(err)
		}
		p.Apps = append(p.Apps, app)
	}
	if !hasInstall && len(p.Set.Packages) > 0 {
		return p.addLonePackages(ctx)
	}
	if p.request.Name != "" {
		p.warnings = append(p.warnings, "--name is ignored, because the Apps and installs have names of their own")
	}
	if len(p.Apps) == 0 {
		return errors.New("nothing to render: the input holds no App, PackageInstall or Package")
	}
	return nil
}

// withoutGeneratedApps is for `kubectl get app,pkgi -o yaml`, which lists each install twice.
func withoutGeneratedApps(targets []input.Target) []input.Target {
	installs, manual := map[string]bool{}, map[string]bool{}
	for _, t := range targets {
		if t.Install != nil {
			installs[t.Install.Namespace+"/"+t.Install.Name] = true
		} else {
			_, manual[t.App.Namespace+"/"+t.App.Name] = t.App.Annotations[catalog.ManuallyControlledAnnotation]
		}
	}
	return slices.DeleteFunc(slices.Clone(targets), func(t input.Target) bool {
		if t.Install != nil {
			return manual[t.Install.Namespace+"/"+t.Install.Name]
		}
		id := t.App.Namespace + "/" + t.App.Name
		return installs[id] && !manual[id]
	})
}

// addLonePackages installs the highest version of each package.
func (p *Plan) addLonePackages(ctx context.Context) error {
	var refNames []string
	for _, pkg := range p.Set.Packages {
		if !slices.Contains(refNames, pkg.Spec.RefName) {
			refNames = append(refNames, pkg.Spec.RefName)
		}
	}
	for _, refName := range refNames {
		firstLabel, _, _ := strings.Cut(refName, ".")
		app := &App{Install: &packaging.PackageInstall{
			ObjectMeta: metav1.ObjectMeta{Name: cmp.Or(p.request.Name, firstLabel), Namespace: p.request.Namespace},
			Spec: packaging.PackageInstallSpec{PackageRef: &packaging.PackageRef{
				RefName: refName, VersionSelection: &kappctrl.SemverSelection{Prereleases: &kappctrl.Prereleases{}},
			}},
		}}
		if err := p.build(ctx, app, p.Set.Packages); err != nil {
			return app.fault(err)
		}
		p.Apps = append(p.Apps, app)
	}
	return nil
}

func (p *Plan) build(ctx context.Context, app *App, visible []datapackaging.Package) error {
	install := app.Install
	app.Title = "install " + install.Namespace + "/" + install.Name
	facts, err := p.facts(ctx, nil)
	if err != nil {
		return err
	}
	if ref := install.Spec.PackageRef; p.request.Cluster != nil && ref != nil &&
		!slices.ContainsFunc(visible, func(pkg datapackaging.Package) bool { return pkg.Spec.RefName == ref.RefName }) {
		if visible, err = p.request.Cluster.Packages(ctx, install.Namespace); err != nil {
			return err
		}
	}
	if app.Package, err = catalog.Select(install, visible, facts.Version); err != nil {
		return err
	}
	if app.Inputs.App, app.Warnings, err = catalog.BuildApp(install, app.Package); err != nil {
		return err
	}
	app.Inputs.Fields = catalog.Fields(install, app.Inputs.App)
	return nil
}

func (p *Plan) facts(ctx context.Context, app *kappctrl.App) (facts render.Cluster, err error) {
	if p.request.Cluster != nil {
		facts, err = p.request.Cluster.Facts(ctx, app)
	}
	given := p.request.Facts
	facts.Version = cmp.Or(given.Version, facts.Version)
	if len(given.APIs) > 0 {
		facts.APIs = slices.Sorted(slices.Values(given.APIs))
	}
	return facts, err
}

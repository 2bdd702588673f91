package local

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	packaging "berth.dev/berth/api/packaging/v1alpha1"
	"berth.dev/berth/internal/cli/input"
	"berth.dev/berth/internal/packaging/catalog"
	"berth.dev/berth/internal/packaging/render"
)

// NewPlan reads a request's files, picks versions and builds Apps. Of the
// sources it fetches only PackageRepositories.
func NewPlan(ctx context.Context, request Request) (*Plan, error) {
	request.Namespace = cmp.Or(request.Namespace, metav1.NamespaceDefault)
	set, err := input.Read(request.Files, request.Stdin, request.Namespace)
	if err != nil {
		return nil, err
	}
	flags, err := readValuesFlags(request)
	if err != nil {
		return nil, err
	}
	p := &Plan{Set: set, request: request, flags: flags, warnings: set.Warnings, reader: &reader{set: set, flags: flags}}
	p.Pipeline, err = newPipeline(request, p.reader)
	if err != nil {
		return nil, err
	}
	if request.Chart != "" {
		err = p.addChart()
	} else {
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

func (p *Plan) addTargets(ctx context.Context) (err error) {
	p.standIns, err = readSourceFlags(p.request.Sources)
	if err != nil {
		return err
	}
	hasInstall := slices.ContainsFunc(p.Set.Targets, func(t input.Target) bool { return t.Install != nil })
	if hasInstall {
		p.reader.packages, err = p.allPackages(ctx)
		if err != nil {
			return err
		}
	}
	for _, target := range withoutGeneratedApps(p.Set.Targets) {
		app := &App{Position: target.Position, Install: target.Install, Inputs: render.Inputs{App: target.App}}
		if target.App != nil {
			app.Title = "App " + target.App.Namespace + "/" + target.App.Name
			err = p.Pipeline.Identify(ctx, target.App)
		} else {
			err = p.resolve(ctx, app)
		}
		if err != nil {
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
	if len(p.Apps) == 0 && !p.request.MayBeEmpty {
		return errors.New("nothing to render: the input holds no App, PackageInstall or Package")
	}
	return nil
}

// withoutGeneratedApps is for `kubectl get app,pkgi -o yaml`, which lists each install twice.
func withoutGeneratedApps(targets []input.Target) []input.Target {
	installs := map[string]bool{}
	manual := map[string]bool{}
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
	p.reader.packages = p.Set.Packages
	p.reader.anyNamespace = true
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
		if err := p.resolve(ctx, app); err != nil {
			return app.fault(err)
		}
		p.Apps = append(p.Apps, app)
	}
	return nil
}

// resolve makes the App of an install.
func (p *Plan) resolve(ctx context.Context, app *App) error {
	install := app.Install
	app.Title = "install " + install.Namespace + "/" + install.Name
	resolved, err := p.Pipeline.Resolve(ctx, install)
	if err != nil {
		return err
	}
	app.Package = resolved.Package
	app.Warnings = resolved.Warnings
	app.Inputs.App = resolved.App
	app.Inputs.Fields = catalog.Fields(install, resolved.App)
	return nil
}

package catalog

import (
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	datapackaging "berth.dev/berth/api/datapackaging/v1alpha1"
	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	packaging "berth.dev/berth/api/packaging/v1alpha1"
	"berth.dev/berth/internal/packaging/render/steps"
)

// Annotations on an install's App.
const (
	RefNameAnnotation = "packaging.carvel.dev/package-ref-name"
	VersionAnnotation = "packaging.carvel.dev/package-version"
	// ManuallyControlledAnnotation stops the install from changing its App.
	ManuallyControlledAnnotation = annotationPrefix + "manually-controlled"
)

// HandedOverAnnotations are those of an install that its App gets too.
var HandedOverAnnotations = []string{kappctrl.RegenerateAnnotation, kappctrl.HelmLifecycleAnnotation, kappctrl.AllowDependentsAnnotation}

// builder is one App in the making.
type builder struct {
	install  *packaging.PackageInstall
	app      *kappctrl.App
	steps    steps.List
	warnings []string
}

// BuildApp returns the App that installs pkg, and warnings. It reads no Secret,
// and the App holds only their names. The App has no owner and no default
// syncPeriod: those are the controller's to set.
func BuildApp(install *packaging.PackageInstall, pkg *datapackaging.Package) (*kappctrl.App, []string, error) {
	if pkg.Spec.Template.Spec == nil {
		return nil, nil, fmt.Errorf("package %s %s has no spec.template.spec", pkg.Spec.RefName, pkg.Spec.Version)
	}
	b := newBuilder(install.DeepCopy(), pkg)
	if err := b.steps.Check(); err != nil {
		return nil, nil, fmt.Errorf("package %s %s: %w", pkg.Spec.RefName, pkg.Spec.Version, err)
	}
	deliveries, err := b.steps.Route("spec.values", b.install.Spec.Values)
	if err != nil {
		return nil, nil, err
	}
	settings := b.readAnnotations()
	b.checkAnnotationValues(settings)
	b.apply(settings, false)
	b.apply(slices.DeleteFunc(slices.Clone(settings), isHelmValues), true)
	if err := b.deliver(deliveries, settings); err != nil {
		return nil, nil, err
	}
	b.apply(slices.DeleteFunc(settings, func(s setting) bool { return !isHelmValues(s) }), true)
	b.warnOfCueDefault()
	if err := CheckSlots(b.app); err != nil {
		return nil, nil, err
	}
	return b.app, b.warnings, nil
}

func newBuilder(install *packaging.PackageInstall, pkg *datapackaging.Package) *builder {
	app := &kappctrl.App{
		TypeMeta: metav1.TypeMeta{APIVersion: kappctrl.GroupVersion.String(), Kind: "App"},
		ObjectMeta: metav1.ObjectMeta{
			Name: install.Name, Namespace: install.Namespace,
			Annotations: map[string]string{RefNameAnnotation: pkg.Spec.RefName, VersionAnnotation: pkg.Spec.Version},
		},
		Spec: *pkg.Spec.Template.Spec.DeepCopy(),
	}
	for _, key := range HandedOverAnnotations {
		if value, found := install.Annotations[key]; found {
			app.Annotations[key] = value
		}
	}
	b := &builder{install: install, app: app, steps: app.Spec.Template}
	if app.Spec.Settings != (kappctrl.Settings{}) {
		b.warn("the package's template sets serviceAccountName, syncPeriod or the like, which is ignored: these come from the install")
	}
	app.Spec.Settings = install.Spec.Settings
	app.Spec.DependsOn = append(app.Spec.DependsOn, install.Spec.DependsOn...)
	app.Spec.SlotDefaults = joinDefaults(app.Spec.SlotDefaults, install.Spec.SlotDefaults)
	if app.Spec.Previews != nil {
		b.warn("the package's template sets previews, which is ignored: they come from the install")
	}
	app.Spec.Previews = install.Spec.Previews
	app.Spec.Shared = append(app.Spec.Shared, install.Spec.Shared...)
	if app.Spec.Slots == nil {
		app.Spec.Slots = install.Spec.Slots
	} else {
		maps.Copy(app.Spec.Slots, install.Spec.Slots)
	}
	if pkg.Spec.ValuesSchema.OpenAPIv3 != nil {
		app.Spec.ValuesSchema = &kappctrl.ValuesCheck{ValuesSchema: *pkg.Spec.ValuesSchema.DeepCopy(), Values: install.Spec.Values}
	} else if pkg.Spec.ValuesSchema.Enforce {
		b.warn("the package's valuesSchema.enforce is ignored, because it has no openAPIv3")
	}
	return b
}

func (b *builder) warn(format string, args ...any) {
	b.warnings = append(b.warnings, fmt.Sprintf(format, args...))
}

// deliver adds the install's values to their steps, as files where an annotation asks for that.
func (b *builder) deliver(deliveries []steps.Delivery, settings []setting) error {
	for _, d := range deliveries {
		asFiles := slices.ContainsFunc(settings, func(s setting) bool { return s.kind == yttOverlays && s.index == d.Step })
		switch source := d.Source; {
		// One value is no file.
		case source.TargetPath != "":
			b.steps.Add(d)
		case asFiles && (source.Under != "" || len(source.Without) > 0):
			return fmt.Errorf("%s: the package splits values by installValues.under, which cannot be done to the ytt files that the data-values-overlays annotation asks for\n  "+
				"remove the annotation, or send the entry whole with templateSteps: [%d]", d.Field, d.Step)
		case asFiles && source.SecretRef != nil:
			b.addFiles(d.Step, kappctrl.InlineSource{SecretRef: &kappctrl.DirectoryRef{Name: source.SecretRef.Name, Key: source.SecretRef.Key}})
		case asFiles && source.ConfigMapRef != nil:
			b.addFiles(d.Step, kappctrl.InlineSource{ConfigMapRef: &kappctrl.DirectoryRef{Name: source.ConfigMapRef.Name, Key: source.ConfigMapRef.Key}})
		default: // inline values have no comments, so they cannot be a ytt file
			b.steps.Add(d)
		}
	}
	return nil
}

func (b *builder) addFiles(index int, source kappctrl.InlineSource) {
	ytt := b.steps[index].Ytt
	if ytt.Inline == nil {
		ytt.Inline = &kappctrl.Inline{}
	}
	ytt.Inline.PathsFrom = append(ytt.Inline.PathsFrom, source)
}

func (b *builder) warnOfCueDefault() {
	first := b.steps.Default()
	unrouted := slices.ContainsFunc(b.install.Spec.Values, func(v kappctrl.Values) bool { return len(v.TemplateSteps) == 0 })
	if unrouted && first >= 0 && b.steps[first].Cue != nil && max(b.steps.First(steps.Ytt), b.steps.First(steps.Helm)) > first {
		b.warn("values that name no steps go to %s; kapp-controller skips cue, and sends them to a later step; set templateSteps to say which you mean", b.steps.Title(first))
	}
}

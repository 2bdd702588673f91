package local

import (
	"k8s.io/apimachinery/pkg/runtime"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/yamldoc"
	"berth.dev/berth/internal/packaging/render/values"
)

// InlineValues returns a request's --values and --set as entries for an install.
func InlineValues(request Request) (entries []kappctrl.Values, err error) {
	flags, err := readValuesFlags(request)
	if err != nil {
		return nil, err
	}
	for _, flag := range flags {
		roots, err := values.File{Name: flag.Name, Text: flag.text}.Parse()
		if err != nil {
			return nil, err
		}
		for _, root := range roots {
			data, err := yamldoc.JSON(root)
			if err != nil {
				return nil, yamldoc.In(flag.Name, err)
			}
			inline := &runtime.RawExtension{Raw: data}
			entries = append(entries, kappctrl.Values{Inline: inline, Integers: flag.Assignment != "", TemplateSteps: flag.steps()})
		}
	}
	return entries, nil
}

// NamedValues returns entries for Secrets and then ConfigMaps, each given as [STEP=]NAME.
func NamedValues(secrets, configMaps []string) (entries []kappctrl.Values) {
	for _, argument := range secrets {
		to, name := cutStep(argument)
		entries = append(entries, kappctrl.Values{SecretRef: &kappctrl.KeyRef{Name: name}, TemplateSteps: to})
	}
	for _, argument := range configMaps {
		to, name := cutStep(argument)
		entries = append(entries, kappctrl.Values{ConfigMapRef: &kappctrl.Ref{Name: name}, TemplateSteps: to})
	}
	return entries
}

func cutStep(argument string) ([]kappctrl.StepRef, string) {
	if match := stepAndFile.FindStringSubmatch(argument); match != nil {
		return []kappctrl.StepRef{kappctrl.StepRef(match[1])}, match[2]
	}
	return nil, argument
}

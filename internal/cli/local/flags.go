package local

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/filetree"
	"berth.dev/berth/internal/cli/input"
	"berth.dev/berth/internal/packaging/render"
	"berth.dev/berth/internal/packaging/render/engine/helm"
	"berth.dev/berth/internal/packaging/render/steps"
)

// valuesFlag is a --values or a --set. It reaches a render as a ConfigMap whose name no real one can have.
type valuesFlag struct {
	render.Flag

	// flag names it in an error, without a value.
	flag      string
	configMap string
	step      kappctrl.StepRef
	text      []byte
}

func (f *valuesFlag) steps() []kappctrl.StepRef {
	if f.step == "" {
		return nil
	}
	return []kappctrl.StepRef{f.step}
}

var (
	stepAndFile       = regexp.MustCompile(`^([\w.-]+)=(.+)$`)
	stepAndAssignment = regexp.MustCompile(`(?s)^(?:([\w.-]+):)?(([^=]+)=.*)$`)
	indexAndFolder    = regexp.MustCompile(`^(\d{1,9})=(.+)$`)
)

// readValuesFlags returns the flags in Helm's order: every --values, then every --set.
func readValuesFlags(request Request) (flags []valuesFlag, err error) {
	for i, argument := range slices.Concat(request.Values, request.Set) {
		flag := valuesFlag{configMap: "flag:" + strconv.Itoa(i)}
		if i < len(request.Values) {
			err = flag.readFile(argument, request)
		} else {
			err = flag.readAssignment(argument)
		}
		if err != nil {
			return nil, err
		}
		flags = append(flags, flag)
	}
	return flags, nil
}

func (f *valuesFlag) readFile(argument string, request Request) (err error) {
	f.flag, f.Name = "--values "+argument, argument
	if match := stepAndFile.FindStringSubmatch(argument); match != nil && !exists(argument) {
		f.step, f.Name = kappctrl.StepRef(match[1]), match[2]
	}
	switch {
	case f.Name == input.Stdin && slices.Contains(request.Files, input.Stdin):
		return fmt.Errorf("%s: -f reads standard input already; put one of them in a file", f.flag)
	case f.Name == input.Stdin:
		f.Name = "stdin"
		f.text, err = input.ReadBounded(request.Stdin)
	default:
		f.text, err = readBounded(f.Name)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", f.flag, err)
	}
	return nil
}

func readBounded(name string) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return input.ReadBounded(file)
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

func (f *valuesFlag) readAssignment(argument string) (err error) {
	match := stepAndAssignment.FindStringSubmatch(argument)
	if match == nil {
		return fmt.Errorf("--set %s: write it as KEY=VALUE or STEP:KEY=VALUE", argument)
	}
	f.step, f.Assignment = kappctrl.StepRef(match[1]), match[2]
	f.flag = "--set " + match[3]
	f.Name = f.flag
	if f.text, err = helm.AssignmentYAML(f.Assignment); err != nil {
		return fmt.Errorf(`%s: not in the syntax of Helm's --set; write a comma in a value as \, and a list as {a,b}`, f.flag)
	}
	return nil
}

// addFlags routes the flags like an install's values, and puts them after all others.
func (p *Plan) addFlags(app *App) error {
	spec := &app.Inputs.App.Spec
	list := steps.List(spec.Template)
	app.Inputs.Flags = map[string]render.Flag{}
	for _, flag := range p.flags {
		entry := kappctrl.Values{ConfigMapRef: &kappctrl.Ref{Name: flag.configMap}, TemplateSteps: flag.steps()}
		deliveries, err := list.RouteEntry(entry)
		if err != nil {
			return fmt.Errorf("%s: %w", flag.flag, err)
		}
		for _, delivery := range deliveries {
			list.Add(delivery)
		}
		if spec.ValuesSchema != nil {
			spec.ValuesSchema.Values = append(spec.ValuesSchema.Values, entry)
		}
		app.Inputs.Flags[flag.configMap] = flag.Flag
	}
	return nil
}

func readSourceFlags(arguments []string) (map[int]filetree.Tree, error) {
	standIns := map[int]filetree.Tree{}
	for _, argument := range arguments {
		index, dir := 0, argument
		if match := indexAndFolder.FindStringSubmatch(argument); match != nil {
			index, _ = strconv.Atoi(match[1])
			dir = match[2]
		}
		if _, taken := standIns[index]; taken {
			return nil, fmt.Errorf("--source %s: fetch %d has a --source already; write N=DIR for another fetch", argument, index)
		}
		files, err := filetree.Load(dir)
		if err != nil {
			return nil, fmt.Errorf("--source: %w", err)
		}
		standIns[index] = files
	}
	return standIns, nil
}

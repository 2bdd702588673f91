package local

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/filetree"
	"berth.dev/berth/internal/cli/input"
	"berth.dev/berth/internal/packaging/render"
	"berth.dev/berth/internal/packaging/render/steps"
)

// valuesFlag is a --values, a --set or one of its kin. It reaches a render as a ConfigMap whose name no real one can have.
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
	stepAndFile    = regexp.MustCompile(`^([\w.-]+)=(.+)$`)
	indexAndFolder = regexp.MustCompile(`^(\d{1,9})=(.+)$`)
)

// readValuesFlags returns the flags in Helm's order: every --values, and then those that set single values.
func readValuesFlags(request Request) ([]valuesFlag, error) {
	var flags []valuesFlag
	for _, argument := range request.Values {
		flag, err := readValuesFile(argument, request)
		if err != nil {
			return nil, err
		}
		flags = append(flags, flag)
	}
	assignments, err := readSetFlags(request)
	flags = append(flags, assignments...)
	for i := range flags {
		flags[i].configMap = "flag:" + strconv.Itoa(i)
	}
	return flags, err
}

// readValuesFile reads [STEP=]FILE.
func readValuesFile(argument string, request Request) (valuesFlag, error) {
	flag := valuesFlag{flag: "--values " + argument}
	flag.Name = argument
	if match := stepAndFile.FindStringSubmatch(argument); match != nil && !exists(argument) {
		flag.step = kappctrl.StepRef(match[1])
		flag.Name = match[2]
	}
	text, err := readFileOrStdin(flag.Name, request)
	if err != nil {
		return flag, fmt.Errorf("%s: %w", flag.flag, err)
	}
	flag.text = text
	if flag.Name == input.Stdin {
		flag.Name = "stdin"
	}
	return flag, nil
}

func readFileOrStdin(name string, request Request) ([]byte, error) {
	if name != input.Stdin {
		return readBounded(name)
	}
	if slices.Contains(request.Files, input.Stdin) {
		return nil, errors.New("-f reads standard input already; put one of them in a file")
	}
	return input.ReadBounded(request.Stdin)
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

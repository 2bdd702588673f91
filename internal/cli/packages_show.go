package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/packaging/fetch"
	"berth.dev/berth/internal/packaging/render/steps"
)

// shownPackage is the output of `packages show -o json`.
type shownPackage struct {
	listedPackage
	Version      string          `json:"version"`
	Provider     string          `json:"provider,omitempty"`
	Licenses     []string        `json:"licenses,omitempty"`
	Kubernetes   string          `json:"kubernetes,omitempty"`
	ReleaseNotes string          `json:"releaseNotes,omitempty"`
	Sources      []fetch.Fetched `json:"sources"`
	Steps        []shownStep     `json:"steps"`
	Values       []shownValue    `json:"values"`
}

type shownStep struct {
	Index       int          `json:"index"`
	Name        string       `json:"name,omitempty"`
	Engine      steps.Engine `json:"engine"`
	TakesValues bool         `json:"takesValues"`
	// Default is the step that gets the values which name no step.
	Default bool   `json:"default,omitempty"`
	Under   string `json:"under,omitempty"`
	PerSlot bool   `json:"perSlot,omitempty"`
}

func newPackagesShow(streams Streams) *cobra.Command {
	var flags browseFlags
	var constraints string
	cmd := &cobra.Command{
		Use:   "show PACKAGE",
		Short: "Show a package's sources, steps and values",
		Example: `  berth packages show shop.example.com -n demo
  berth packages show shop.example.com -f repository.yaml
  berth packages show shop.example.com --version 1.x -f repository.yaml`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("name one package; `berth packages list` shows them")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			offer, err := flags.browse(cmd, streams)
			if err != nil {
				return err
			}
			shown, err := showPackage(offer, args[0], constraints)
			if err != nil {
				return err
			}
			if flags.format.value == "json" {
				return writeJSON(streams.Out, shown)
			}
			return shown.print(streams.Out)
		},
	}
	flags.register(cmd)
	cmd.Flags().StringVar(&constraints, "version", "", "show the highest version that meets these `CONSTRAINTS` (default the latest)")
	return cmd
}

func showPackage(offer catalogue, name, constraints string) (shownPackage, error) {
	pkg, err := offer.Pick(name, constraints)
	if err != nil {
		return shownPackage{}, err
	}
	listed, err := listPackages(offer, []string{name})
	if err != nil {
		return shownPackage{}, err
	}
	spec := cmp.Or(pkg.Spec.Template.Spec, &kappctrl.AppSpec{})
	shown := shownPackage{
		listedPackage: listed[0],
		Version:       pkg.Spec.Version,
		Provider:      offer.About(name).ProviderName,
		Licenses:      pkg.Spec.Licenses,
		ReleaseNotes:  pkg.Spec.ReleaseNotes,
		Sources:       fetch.Describe(spec.Fetch),
		Steps:         stepsOf(spec.Template),
		Values:        valuesOf(pkg.Spec.ValuesSchema),
	}
	if needs := pkg.Spec.KubernetesVersionSelection; needs != nil {
		shown.Kubernetes = needs.Constraints
	}
	return shown, nil
}

func stepsOf(list steps.List) []shownStep {
	shown := make([]shownStep, len(list))
	for i, step := range list {
		shown[i] = shownStep{
			Index:       i,
			Name:        step.Name,
			Engine:      steps.EngineOf(step),
			TakesValues: step.ValuesFrom() != nil,
			Default:     i == list.Default(),
			Under:       list.Under(i),
			PerSlot:     step.PerSlot,
		}
	}
	return shown
}

func (s shownStep) valuesNote() string {
	var notes []string
	switch {
	case s.Under != "":
		notes = []string{"gets the values under " + s.Under}
	case s.Default:
		notes = []string{"gets the values by default"}
	case s.TakesValues:
		notes = []string{"gets the values that name it in templateSteps"}
	}
	if s.PerSlot {
		notes = append(notes, "runs for each slot")
	}
	return strings.Join(notes, "; ")
}

func (p shownPackage) print(out io.Writer) error {
	if err := printColumns(out, "", p.factRows()); err != nil {
		return err
	}
	for _, section := range []struct {
		title string
		rows  [][]string
	}{
		{"Sources", p.sourceRows()},
		{"Steps", p.stepRows()},
		{"Values", p.valueRows()},
	} {
		fmt.Fprintf(out, "\n%s\n", paint(out, bold, section.title))
		if err := printColumns(out, "  ", section.rows); err != nil {
			return err
		}
	}
	return printInstalls(out, p.listedPackage)
}

func (p shownPackage) factRows() [][]string {
	var versions []string
	for _, version := range p.Versions {
		versions = append(versions, version.Version)
	}
	rows := [][]string{
		{"Package:", p.Name},
		{"Version:", p.Version},
		{"Versions:", firstVersions(versions, 10)},
		{"Description:", p.Description},
		{"Provider:", p.Provider},
		{"Licenses:", strings.Join(p.Licenses, ", ")},
		{"Kubernetes:", p.Kubernetes},
		{"Notes:", p.ReleaseNotes},
	}
	return slices.DeleteFunc(rows, func(row []string) bool { return row[1] == "" })
}

func (p shownPackage) sourceRows() (rows [][]string) {
	for i, source := range p.Sources {
		rows = append(rows, []string{fmt.Sprint(i), source.String()})
	}
	return rows
}

func (p shownPackage) stepRows() (rows [][]string) {
	for _, step := range p.Steps {
		rows = append(rows, []string{fmt.Sprint(step.Index), step.Name + " " + string(step.Engine), step.valuesNote()})
	}
	return rows
}

func (p shownPackage) valueRows() [][]string {
	if len(p.Values) == 0 {
		return [][]string{{"The package has no valuesSchema that describes them."}}
	}
	rows := [][]string{{"KEY", "TYPE", "DEFAULT", "DESCRIPTION"}}
	for _, value := range p.Values {
		rows = append(rows, []string{value.Key, value.Type, value.shortDefault(), value.Description})
	}
	return rows
}

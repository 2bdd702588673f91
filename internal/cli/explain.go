package cli

import (
	"io"

	"github.com/spf13/cobra"

	"berth.dev/berth/internal/cli/explain"
)

func newExplain(streams Streams) *cobra.Command {
	var inputs clusterInputs
	var live bool
	var slot slotFlag
	var options explain.Options
	cmd := &cobra.Command{
		Use:   "explain [CHART]",
		Short: "Say where each value and object of a render came from",
		Long: "Show the steps, what each receives, each value with its source and what it overrode,\n" +
			"and the objects that each step made or changed.\n\n" + inputsHelp,
		Example: `  # Everything
  berth explain -f package.yaml -f install.yaml

  # Why is the tag what it is, in this slot?
  berth explain -f package.yaml -f install.yaml --key image.tag --slot feature_1

  # A picture for a pull request
  berth explain -f package.yaml -f install.yaml -o mermaid`,
	}
	inputs.register(cmd)
	slot.register(cmd)
	format := newFormatFlag(cmd, "text", "json", "mermaid")
	cmd.Flags().BoolVar(&live, "live", false, "render as apply would, with the cluster's answers and the generated values that it keeps")
	cmd.Flags().BoolVar(&options.ShowSecrets, "show-secrets", false, "show the values that come from Secrets")
	cmd.Flags().StringVar(&options.Key, "key", "", "show only the values at or below this `PATH`, such as image.tag")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		inputs.request.Trace = true
		inputs.request.Repeat = true
		inputs.request.HelmLifecycle = live
		if live {
			if err := inputs.connect(cmd.Context()); err != nil {
				return err
			}
		}
		plan, err := inputs.render(cmd.Context(), streams, args)
		if err != nil {
			return err
		}
		if options.Slug, err = slot.slug(plan); err != nil {
			return err
		}
		return printReport(streams.Out, explain.New(plan.Apps, options), format.value)
	}
	return cmd
}

func printReport(out io.Writer, report explain.Report, format string) (err error) {
	switch format {
	case "json":
		return writeJSON(out, report)
	case "mermaid":
		_, err = io.WriteString(out, report.Mermaid())
	default:
		_, err = io.WriteString(out, report.Text(explain.Styles{
			Heading: func(text string) string { return paint(out, bold, text) },
			Aside:   func(text string) string { return paint(out, faint, text) },
		}))
	}
	return err
}

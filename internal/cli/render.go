package cli

import (
	"github.com/spf13/cobra"

	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/cli/local"
)

func newRender(streams Streams) *cobra.Command {
	var inputs inputFlags
	var slot slotFlag
	var outputDir string
	cmd := &cobra.Command{
		Use:   "render [CHART]",
		Short: "Print the objects that a cluster would get",
		Long:  "Print the objects that a cluster would get, without asking one.\n\n" + inputsHelp,
		Example: `  # An install, with its package and Secrets
  berth render -f package.yaml -f install.yaml

  # A package that is being written, with values for two of its steps
  berth render -f package.yaml --source . --values chart=web.yaml --set overlay:team=payments

  # A chart alone
  berth render ./chart --name shop -n demo`,
	}
	inputs.register(cmd)
	slot.register(cmd)
	format := newFormatFlag(cmd, string(manifest.YAML), string(manifest.JSON))
	cmd.Flags().StringVar(&outputDir, "output-dir", "", "write one file for each object in this `DIR`, in place of an earlier render's")
	_ = cmd.MarkFlagDirname("output-dir")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		plan, err := inputs.render(cmd.Context(), streams, args)
		if err != nil {
			return err
		}
		slug, err := slot.slug(plan)
		if err != nil {
			return err
		}
		var objects manifest.Stream
		for _, app := range plan.Apps {
			own, err := app.Objects(slug)
			if err != nil {
				return err
			}
			objects = append(objects, own...)
		}
		if outputDir != "" {
			return local.WriteFolder(outputDir, objects, manifest.Format(format.value))
		}
		text, err := objects.Print(manifest.Format(format.value))
		if err == nil {
			_, err = streams.Out.Write(text)
		}
		return err
	}
	return cmd
}

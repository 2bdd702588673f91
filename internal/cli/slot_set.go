package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/cli/local"
)

func newSlotSet(streams Streams) *cobra.Command {
	var install installFlags
	var waiting slotWaitFlags
	var secrets, configMaps []string
	request := local.Request{Stdin: streams.In}
	cmd := &cobra.Command{
		Use:   "set INSTALL SLOT",
		Short: "Add a slot, or replace its values",
		Long: "Add a slot, or replace all of its values. Later wins: --secret, --config-map, --values, --set.\n" +
			"The last two are written into the install, where anyone who can read it sees them.",
		Example: `  # A preview of a branch
  berth slot set shop feature_1 -n demo --set image=web:feature-1 --wait

  # With a Secret for one step
  berth slot set shop feature_1 -n demo --secret web=feature-1-values`,
		Args: withUsage(cobra.ExactArgs(2)),
	}
	install.register(cmd)
	waiting.register(cmd, "the slot is ready, and fail if it fails")
	flags := cmd.Flags()
	flags.StringArrayVar(&secrets, "secret", nil, "take values from a Secret, given as `[STEP=]NAME`")
	flags.StringArrayVar(&configMaps, "config-map", nil, "take values from a ConfigMap, given as `[STEP=]NAME`")
	flags.StringArrayVar(&request.Values, "values", nil, "take values from a file, given as `[STEP=]FILE`")
	flags.StringArrayVar(&request.Set, "set", nil, "set a value in Helm's syntax, given as `[STEP:]KEY=VALUE`")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		inline, err := local.InlineValues(request)
		if err != nil {
			return err
		}
		editor, err := install.editor(args[0])
		if err != nil {
			return err
		}
		generation, err := editor.Set(cmd.Context(), args[1], kappctrl.Slot{Values: append(local.NamedValues(secrets, configMaps), inline...)})
		if err == nil {
			err = waiting.wait(cmd.Context(), editor, args[1], generation)
		}
		if err == nil {
			_, err = fmt.Fprintf(streams.Out, "slot %s set\n", args[1])
		}
		return err
	}
	return cmd
}

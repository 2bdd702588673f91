package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/internal/cli/local"
	"berth.dev/berth/internal/slots"
)

func newSlotSet(streams Streams) *cobra.Command {
	var install installFlags
	var waiting slotWaitFlags
	var secrets, configMaps []string
	var merge bool
	var version string
	var weight int32
	var ttl metav1.Duration
	request := local.Request{Stdin: streams.In}
	cmd := &cobra.Command{
		Use:   "set INSTALL SLOT",
		Short: "Add a slot, or replace its values",
		Long: "Add a slot, or replace all that it has. Later wins: --secret, --config-map, --values, --set, --set-string.\n" +
			"The last three are written into the install, where anyone who can read it sees them.",
		Example: `  # A preview of a branch
  berth slot set shop feature_1 -n demo --set image=web:feature-1 --wait

  # With a Secret for one step
  berth slot set shop feature_1 -n demo --secret web=feature-1-values

  # A canary of the next version, and then more traffic for it
  berth slot set shop next -n demo --version 2.0.0 --weight 10
  berth slot set shop next -n demo --merge --weight 50`,
		Args: withUsage(cobra.ExactArgs(2)),
	}
	install.register(cmd)
	waiting.register(cmd, "the slot is ready, and fail if it fails")
	flags := cmd.Flags()
	flags.StringArrayVar(&secrets, "secret", nil, "take values from a Secret, given as `[STEP=]NAME`")
	flags.StringArrayVar(&configMaps, "config-map", nil, "take values from a ConfigMap, given as `[STEP=]NAME`")
	flags.StringArrayVar(&request.Values, "values", nil, "take values from a file, given as `[STEP=]FILE`")
	flags.StringArrayVar(&request.Set, "set", nil, "set a value in Helm's syntax, given as `[STEP:]KEY=VALUE`")
	flags.StringArrayVar(&request.SetString, "set-string", nil, "set a value that is always a string, given as `[STEP:]KEY=VALUE`")
	flags.BoolVar(&merge, "merge", false, "keep what the slot has and the other flags do not mention")
	flags.StringVar(&version, "version", "", "run the slot at this `VERSION` of the package")
	flags.Int32Var(&weight, "weight", 0, "send this `PERCENT` of the default slot's traffic to the slot")
	flags.DurationVar(&ttl.Duration, "ttl", 0, "remove the slot once it has not changed for this long")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		inline, err := local.InlineValues(request)
		if err != nil {
			return err
		}
		editor, err := install.editor(args[0])
		if err != nil {
			return err
		}
		change := slots.Change{Values: append(local.NamedValues(secrets, configMaps), inline...), Merge: merge}
		if flags.Changed("version") {
			change.Version = &version
		}
		if flags.Changed("weight") {
			change.Weight = &weight
		}
		if flags.Changed("ttl") {
			change.TTL = &ttl
		}
		generation, dropped, err := editor.Set(cmd.Context(), args[1], change)
		if err == nil && len(dropped) > 0 {
			streams.warn(fmt.Sprintf("slot %s no longer has %s; to keep what a slot has, pass --merge", args[1], strings.Join(dropped, ", ")))
		}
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

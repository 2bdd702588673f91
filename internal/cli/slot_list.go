package cli

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/slots"
)

func newSlotList(streams Streams) *cobra.Command {
	var flags installFlags
	cmd := &cobra.Command{
		Use:     "list INSTALL",
		Short:   "List an install's slots, with their state",
		Example: "  berth slot list shop -n demo",
		Args:    withUsage(cobra.ExactArgs(1)),
	}
	flags.register(cmd)
	format := newFormatFlag(cmd, "text", "json")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		editor, err := flags.editor(args[0])
		if err != nil {
			return err
		}
		install, err := editor.Install(cmd.Context())
		if err != nil {
			return err
		}
		slots := slots.List(install)
		if format.value == "json" {
			return writeJSON(streams.Out, struct {
				Slots []kappctrl.SlotStatus `json:"slots"`
			}{slots})
		}
		table := tabwriter.NewWriter(streams.Out, 0, 0, 3, ' ', 0)
		fmt.Fprintln(table, "NAME\tSLUG\tSTATE\tOBJECTS\tMESSAGE")
		for _, slot := range slots {
			fmt.Fprintf(table, "%s\t%s\t%s\t%d\t%s\n", slot.Name, slot.Slug, slot.State, slot.Objects, strings.Join(strings.Fields(slot.Message), " "))
		}
		return table.Flush()
	}
	return cmd
}

package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"berth.dev/berth/internal/slots"
)

func newSlotRemove(streams Streams) *cobra.Command {
	var install installFlags
	var waiting slotWaitFlags
	var ignoreMissing bool
	cmd := &cobra.Command{
		Use:     "remove INSTALL SLOT",
		Short:   "Remove a slot, and with it its own objects",
		Example: "  berth slot remove shop feature_1 -n demo --ignore-not-found",
		Args:    withUsage(cobra.ExactArgs(2)),
	}
	install.register(cmd)
	waiting.register(cmd, "the slot's objects are gone")
	cmd.Flags().BoolVar(&ignoreMissing, "ignore-not-found", false, "succeed if the install has no such slot")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		editor, err := install.editor(args[0])
		if err != nil {
			return err
		}
		generation, err := editor.Remove(cmd.Context(), args[1])
		if _, missing := errors.AsType[slots.MissingError](err); missing && ignoreMissing {
			return nil
		}
		if err == nil {
			err = waiting.wait(cmd.Context(), editor, args[1], generation)
		}
		if err == nil {
			_, err = fmt.Fprintf(streams.Out, "slot %s removed\n", args[1])
		}
		return err
	}
	return cmd
}

package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/slots"
)

func newSlotPromote(streams Streams) *cobra.Command {
	var install installFlags
	waiting := slotWaitFlags{enabled: true}
	cmd := &cobra.Command{
		Use:   "promote INSTALL SLOT",
		Short: "Give the install a slot's version and values, and then remove the slot",
		Long: "Give the install a slot's version and values, wait until it is healthy, and remove the slot.\n" +
			"If a GitOps tool owns those fields, nothing is changed, and the change to commit is printed.",
		Example: "  berth slot promote shop next -n demo",
		Args:    withUsage(cobra.ExactArgs(2)),
	}
	install.register(cmd)
	cmd.Flags().DurationVar(&waiting.timeout, "wait-timeout", 15*time.Minute, "give up on the install's health after this long, and keep the slot")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		editor, err := install.editor(args[0])
		if err != nil {
			return err
		}
		err = promote(cmd.Context(), editor, waiting, args[1])
		if owned, isGitOps := errors.AsType[*slots.GitOpsError](err); isGitOps {
			fmt.Fprintf(streams.Err, "%v, so nothing was changed. Commit this to its file, and remove the slot %s once that is ready:\n", owned, args[1])
			_, err = fmt.Fprint(streams.Out, owned.Change)
			return err
		}
		if err == nil {
			_, err = fmt.Fprintf(streams.Out, "slot %s promoted\n", args[1])
		}
		return err
	}
	return cmd
}

func promote(ctx context.Context, editor *slots.Editor, waiting slotWaitFlags, slot string) error {
	generation, err := editor.Promote(ctx, slot)
	if err != nil {
		return err
	}
	if err := waiting.wait(ctx, editor, kappctrl.DefaultSlot, generation); err != nil {
		return fmt.Errorf("%w\n  the install is changed, and the slot %s stays; run the command again to carry on", err, slot)
	}
	generation, err = editor.Remove(ctx, slot)
	if err != nil {
		return err
	}
	return waiting.wait(ctx, editor, slot, generation)
}

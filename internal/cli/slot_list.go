package cli

import (
	"cmp"
	"strconv"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/duration"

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
		rows := [][]string{{"NAME", "SLUG", "STATE", "OBJECTS", "VERSION", "AGE", "ADDRESS", "MESSAGE"}}
		for _, slot := range slots {
			age := duration.HumanDuration(time.Since(cmp.Or(slot.ChangedAt, &install.CreationTimestamp).Time))
			// An install with no slots does not count its objects.
			objects := "-"
			if len(install.Status.Slots) > 0 {
				objects = strconv.Itoa(slot.Objects)
			}
			rows = append(rows, []string{
				slot.Name, slot.Slug, string(slot.State), objects, cmp.Or(slot.Version, "-"), age, cmp.Or(slot.Address, "-"), slot.Message,
			})
		}
		return printColumns(streams.Out, "", rows)
	}
	return cmd
}

package cli

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"berth.dev/berth/internal/cli/local"
	"berth.dev/berth/internal/packaging/cluster"
	"berth.dev/berth/internal/slots"
)

func newSlot(streams Streams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "slot",
		Short: "List, set, remove and promote the slots of a live install",
		Long: "Each command edits one slot of a PackageInstall and nothing else, so jobs that\n" +
			"work on different slots never overwrite each other.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newSlotList(streams), newSlotSet(streams), newSlotRemove(streams), newSlotPromote(streams))
	return cmd
}

// installFlags find a live install.
type installFlags struct {
	kubeconfig      kubeconfigFlags
	namespace       string
	globalNamespace string
}

func (f *installFlags) register(cmd *cobra.Command) {
	f.kubeconfig.register(cmd)
	cmd.Flags().StringVarP(&f.namespace, "namespace", "n", "", "the install's `NAMESPACE` (default the context's)")
	registerGlobalNamespace(cmd, &f.globalNamespace)
	cmd.ValidArgsFunction = cobra.NoFileCompletions
}

func (f *installFlags) editor(install string) (*slots.Editor, error) {
	config, namespace, err := f.kubeconfig.load()
	if err != nil {
		return nil, err
	}
	connection, err := cluster.Connect(config)
	if err != nil {
		return nil, err
	}
	resolver, err := local.NewPipeline(local.Request{Cluster: connection, GlobalNamespace: f.globalNamespace})
	if err != nil {
		return nil, err
	}
	return slots.New(config, resolver, cmp.Or(f.namespace, namespace), install)
}

// slotWaitFlags let a job wait for the controller to act on its edit.
type slotWaitFlags struct {
	enabled bool
	timeout time.Duration
}

func (f *slotWaitFlags) register(cmd *cobra.Command, until string) {
	cmd.Flags().BoolVar(&f.enabled, "wait", false, "wait until "+until)
	cmd.Flags().DurationVar(&f.timeout, "wait-timeout", 15*time.Minute, "give up on --wait after this long")
}

func (f *slotWaitFlags) wait(ctx context.Context, editor *slots.Editor, slot string, generation int64) error {
	if !f.enabled {
		return nil
	}
	ctx, cancel := context.WithTimeoutCause(ctx, f.timeout, fmt.Errorf("gave up after %s", f.timeout))
	defer cancel()
	return editor.Wait(ctx, slot, generation)
}

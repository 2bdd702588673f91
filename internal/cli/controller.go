package cli

import "github.com/spf13/cobra"

func newController(streams Streams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "controller",
		Short: "Install and run the controller, which keeps Apps and PackageInstalls applied",
		Example: `  berth controller manifests --image registry.example.com/berth:1.0.0 | kubectl apply --server-side -f -
  berth controller run`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newControllerManifests(streams), newControllerMigrate(streams), newControllerRun(streams), newControllerWorker(streams))
	return cmd
}

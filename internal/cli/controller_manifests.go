package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"berth.dev/berth/internal/base/buildinfo"
	"berth.dev/berth/internal/controller/environment"
	"berth.dev/berth/internal/controller/manifests"
	"berth.dev/berth/internal/packaging/catalog"
)

func newControllerManifests(streams Streams) *cobra.Command {
	var options manifests.Options
	cmd := &cobra.Command{
		Use:   "manifests",
		Short: "Print the CRDs, RBAC and Deployment that install the controller",
		Example: `  berth controller manifests --image registry.example.com/berth:1.0.0 | kubectl apply --server-side -f -
  berth controller manifests --crds-only | kubectl apply --server-side -f -`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			stream, err := manifests.Build(options)
			if err != nil {
				return err
			}
			_, err = streams.Out.Write(stream)
			return err
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&options.CRDsOnly, "crds-only", false, "print the CRDs and nothing else")
	flags.StringVarP(&options.Namespace, "namespace", "n", environment.DefaultNamespace, "namespace to run the controller in")
	flags.StringVar(&options.GlobalNamespace, "packaging-global-namespace", catalog.GlobalNamespace, "namespace whose Packages every namespace can install")
	// A tag cannot hold the "+" of a version.
	flags.StringVar(&options.Image, "image", "berth:"+strings.ReplaceAll(buildinfo.String(), "+", "_"), "the controller's image")
	flags.BoolVar(&options.DriftWatch, "drift-watch", true, "include the ClusterRole to list and watch every kind, which repairs drift at once")
	flags.BoolVar(&options.Webhook, "webhook", false, "include the Service berth-webhook, by which a forge can wake an App")
	flags.StringSliceVar(&options.GlobalReaders, "global-package-readers", []string{"system:authenticated"}, "the `GROUPS` that may read the global Packages; empty for none")
	return cmd
}

package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
)

func newPackages(streams Streams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "packages",
		Short: "Browse the packages of a cluster or of a repository",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newPackagesList(streams), newPackagesShow(streams))
	return cmd
}

// browseFlags say where to look for packages: in files and repositories, or else in a cluster.
type browseFlags struct {
	files        []string
	repositories []string
	remote       remoteFlags

	kubeconfig      kubeconfigFlags
	namespace       string
	globalNamespace string

	format *formatFlag
}

func (f *browseFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringArrayVarP(&f.files, "file", "f", nil, "read PackageRepositories and Packages from this `FILE`, folder or - (repeatable)")
	cmd.Flags().StringArrayVar(&f.repositories, "repository", nil, "read the repository in this bundle or folder, given as `HOST/NAME:TAG|DIR` (repeatable)")
	cmd.Flags().StringVarP(&f.namespace, "namespace", "n", "", "with neither of those, show what this `NAMESPACE` of the cluster sees (default the context's)")
	f.remote.register(cmd)
	f.kubeconfig.register(cmd)
	registerGlobalNamespace(cmd, &f.globalNamespace)
	f.format = newFormatFlag(cmd, "text", "json")
}

func (f *browseFlags) browse(cmd *cobra.Command, streams Streams) (catalogue, error) {
	if len(f.files)+len(f.repositories) == 0 {
		return f.browseCluster(cmd.Context(), streams)
	}
	if flag := firstGiven(cmd, "namespace", "kubeconfig", "context", "packaging-global-namespace"); flag != "" {
		return catalogue{}, fmt.Errorf("--%s is for a cluster's packages, and has no effect with -f or --repository; leave one of the two out", flag)
	}
	remote, err := f.remote.open(streams)
	if err != nil {
		return catalogue{}, err
	}
	offer, err := remote.Browse(cmd.Context(), f.files, streams.In, f.repositories)
	if err != nil {
		return catalogue{}, err
	}
	for _, warning := range offer.Warnings {
		streams.warn(warning)
	}
	if len(offer.Names()) == 0 {
		return catalogue{}, errors.New("the input holds no Package")
	}
	return catalogue{Offer: offer}, nil
}

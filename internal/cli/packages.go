package cli

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"berth.dev/berth/internal/cli/local"
)

func newPackages(streams Streams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "packages",
		Short: "Browse a package repository",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newPackagesList(streams), newPackagesShow(streams))
	return cmd
}

// browseFlags say where to look for packages.
type browseFlags struct {
	files, repositories []string
	remote              remoteFlags
	format              *formatFlag
}

func (f *browseFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringArrayVarP(&f.files, "file", "f", nil, "read PackageRepositories and Packages from this `FILE`, folder or - (repeatable)")
	cmd.Flags().StringArrayVar(&f.repositories, "repository", nil, "read the repository in this bundle or folder, given as `HOST/NAME:TAG|DIR` (repeatable)")
	f.remote.register(cmd)
	f.format = newFormatFlag(cmd, "text", "json")
}

func (f *browseFlags) browse(cmd *cobra.Command, streams Streams) (*local.Offer, error) {
	if len(f.files)+len(f.repositories) == 0 {
		return nil, errors.New("nothing to browse: give -f FILE with a PackageRepository, or --repository HOST/NAME:TAG")
	}
	remote, err := f.remote.open(streams)
	if err != nil {
		return nil, err
	}
	offer, err := remote.Browse(cmd.Context(), f.files, streams.In, f.repositories)
	if err != nil {
		return nil, err
	}
	for _, warning := range offer.Warnings {
		streams.warn(warning)
	}
	if len(offer.Names()) == 0 {
		return nil, errors.New("the input holds no Package")
	}
	return offer, nil
}

// listedPackage is an entry of `packages list -o json`.
type listedPackage struct {
	Name        string          `json:"name"`
	DisplayName string          `json:"displayName,omitempty"`
	Description string          `json:"description,omitempty"`
	Latest      string          `json:"latest"`
	Versions    []listedVersion `json:"versions"`
}

type listedVersion struct {
	Version    string `json:"version"`
	ReleasedAt string `json:"releasedAt,omitempty"`
}

func newPackagesList(streams Streams) *cobra.Command {
	var flags browseFlags
	cmd := &cobra.Command{
		Use:   "list [PACKAGE]",
		Short: "List a repository's packages, or the versions of one",
		Example: `  berth packages list -f repository.yaml
  berth packages list shop.example.com --repository registry.example.com/packages/all:1.0.0`,
		Args: withUsage(cobra.MaximumNArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error {
			offer, err := flags.browse(cmd, streams)
			if err != nil {
				return err
			}
			listed, err := listPackages(offer, args)
			switch {
			case err != nil:
				return err
			case flags.format.value == "json":
				return writeJSON(streams.Out, listed)
			case len(args) == 1:
				return printVersions(streams.Out, listed[0])
			}
			return printPackages(streams.Out, listed)
		},
	}
	flags.register(cmd)
	return cmd
}

// listPackages lists every package if names is empty.
func listPackages(offer *local.Offer, names []string) (listed []listedPackage, _ error) {
	if len(names) == 0 {
		names = offer.Names()
	}
	for _, name := range names {
		latest, err := offer.Pick(name, "")
		if err != nil {
			return nil, err
		}
		about := offer.About(name)
		entry := listedPackage{Name: name, DisplayName: about.DisplayName, Description: about.ShortDescription, Latest: latest.Spec.Version}
		all, _ := offer.Versions(name)
		for _, pkg := range all {
			version := listedVersion{Version: pkg.Spec.Version}
			if !pkg.Spec.ReleasedAt.IsZero() {
				version.ReleasedAt = pkg.Spec.ReleasedAt.UTC().Format(time.RFC3339)
			}
			entry.Versions = append(entry.Versions, version)
		}
		listed = append(listed, entry)
	}
	return listed, nil
}

func printPackages(out io.Writer, listed []listedPackage) error {
	rows := [][]string{{"NAME", "LATEST", "VERSIONS", "DESCRIPTION"}}
	for _, entry := range listed {
		rows = append(rows, []string{entry.Name, entry.Latest, fmt.Sprint(len(entry.Versions)), entry.Description})
	}
	return printColumns(out, "", rows)
}

func printVersions(out io.Writer, entry listedPackage) error {
	rows := [][]string{{"VERSION", "RELEASED"}}
	for _, version := range entry.Versions {
		day, _, _ := strings.Cut(version.ReleasedAt, "T")
		rows = append(rows, []string{version.Version, day})
	}
	return printColumns(out, "", rows)
}

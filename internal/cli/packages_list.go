package cli

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"
)

// listedPackage is an entry of `packages list -o json`.
type listedPackage struct {
	Name        string          `json:"name"`
	DisplayName string          `json:"displayName,omitempty"`
	Description string          `json:"description,omitempty"`
	Latest      string          `json:"latest"`
	Versions    []listedVersion `json:"versions"`
	// Installs is set for a cluster's package.
	Installs []listedInstall `json:"installs,omitempty"`
}

type listedVersion struct {
	Version    string `json:"version"`
	ReleasedAt string `json:"releasedAt,omitempty"`
}

func newPackagesList(streams Streams) *cobra.Command {
	var flags browseFlags
	cmd := &cobra.Command{
		Use:   "list [PACKAGE]",
		Short: "List packages, or the versions of one, and what installs could upgrade to",
		Example: `  # What can this namespace install? Global packages are included.
  berth packages list -n demo

  # A repository, with no cluster
  berth packages list -f repository.yaml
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
			case len(listed) == 0:
				return nil
			case len(args) == 1:
				err = printVersions(streams.Out, listed[0])
			default:
				err = printPackages(streams.Out, listed)
			}
			if err != nil {
				return err
			}
			return printInstalls(streams.Out, listed...)
		},
	}
	flags.register(cmd)
	return cmd
}

// listPackages lists every package if names is empty.
func listPackages(offer catalogue, names []string) ([]listedPackage, error) {
	everything := len(names) == 0
	if everything {
		names = offer.Names()
	}
	listed := []listedPackage{}
	for _, name := range names {
		latest, err := offer.Pick(name, "")
		if err != nil && everything {
			// One package with no valid version must not hide a whole catalogue.
			listed = append(listed, listedPackage{Name: name, Description: err.Error(), Versions: []listedVersion{}})
			continue
		}
		if err != nil {
			return nil, err
		}
		about := offer.About(name)
		entry := listedPackage{
			Name:        name,
			DisplayName: about.DisplayName,
			Description: about.ShortDescription,
			Latest:      latest.Spec.Version,
			Installs:    offer.installs[name],
		}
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

// printInstalls adds a table of the packages' installs, if they have any.
func printInstalls(out io.Writer, listed ...listedPackage) error {
	rows := [][]string{{"INSTALL", "PACKAGE", "VERSION", "CONSTRAINTS", "COULD UPGRADE TO"}}
	for _, entry := range listed {
		for _, install := range entry.Installs {
			rows = append(rows, []string{
				install.Name,
				entry.Name,
				cmp.Or(install.Version, "-"),
				cmp.Or(install.Constraints, "-"),
				cmp.Or(firstVersions(install.Upgrades, 5), "-"),
			})
		}
	}
	if len(rows) == 1 {
		return nil
	}
	fmt.Fprintln(out)
	return printColumns(out, "", rows)
}

// firstVersions lists the highest of some versions, and counts the rest.
func firstVersions(versions []string, most int) string {
	if len(versions) <= most {
		return strings.Join(versions, ", ")
	}
	return fmt.Sprintf("%s, and %d older", strings.Join(versions[:most], ", "), len(versions)-most)
}

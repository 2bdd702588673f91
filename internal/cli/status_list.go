package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"berth.dev/berth/internal/fleet"
)

// causeWidth is the most characters of a cause on an install's line. -o json and --name give all of it.
const causeWidth = 300

// fleetReport is the output of status -A -o json.
type fleetReport struct {
	Apps []fleet.Install `json:"apps"`
}

var fleetHeader = []string{"NAMESPACE", "NAME", "VERSION", "REVISION", "STATE", "SLOTS", "CAUSE"}

func fleetRow(install fleet.Install) []string {
	revision := "-"
	if install.Revision > 0 {
		revision = strconv.Itoa(install.Revision)
	}
	return []string{
		install.Namespace,
		install.Name,
		cmp.Or(install.Version, "-"),
		revision,
		string(install.State),
		cmp.Or(install.ReadySlots(), "-"),
		install.Brief(causeWidth),
	}
}

// runList prints a line for each install, once or as they change.
func (c *statusCommand) runList(ctx context.Context, args []string) error {
	switch {
	case c.inputs.hasInput(args):
		return errors.New("-A and --watch list what the cluster has, and take no files; narrow them with -n or --name")
	case c.waiting.wait:
		return errors.New("--wait cannot go with -A or --watch; give it with --name, or with -n for a whole namespace")
	}
	if err := c.connect(ctx); err != nil {
		return err
	}
	namespace := c.inputs.request.Namespace
	if c.allNamespaces {
		namespace = ""
	}
	var err error
	if c.watch {
		err = c.follow(ctx, namespace)
	} else {
		err = c.listOnce(ctx, namespace)
	}
	if apierrors.IsForbidden(err) && c.allNamespaces {
		return fmt.Errorf("%w\n  to see one namespace, give -n NAMESPACE in place of -A", err)
	}
	return err
}

func (c *statusCommand) listOnce(ctx context.Context, namespace string) error {
	snapshot, err := c.fleet.List(ctx, namespace)
	if err != nil {
		return err
	}
	for _, warning := range snapshot.Warnings {
		c.streams.warn(warning)
	}
	installs := c.named(snapshot.Installs)
	if c.format.value == "json" {
		return writeJSON(c.streams.Out, fleetReport{Apps: installs})
	}
	if len(installs) == 0 {
		c.streams.warn("nothing is installed")
		return nil
	}
	rows := [][]string{fleetHeader}
	for _, install := range installs {
		rows = append(rows, fleetRow(install))
	}
	return printColumns(c.streams.Out, "", rows)
}

// named returns the installs that --name lets through.
func (c *statusCommand) named(installs []fleet.Install) []fleet.Install {
	kept := []fleet.Install{}
	for _, install := range installs {
		if name := c.inputs.request.Name; name == "" || name == install.Name {
			kept = append(kept, install)
		}
	}
	return kept
}

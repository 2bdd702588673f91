package cli

import (
	"context"
	"slices"
	"strings"

	"berth.dev/berth/internal/fleet"
	"berth.dev/berth/internal/packaging/fetch"
)

// signedSources describes each of an App's sources whose signature was checked, with its signer.
func signedSources(ctx context.Context, app *placedApp, found fleet.Resources) []string {
	var described []string
	if found.App != nil && found.App.Status.Fetch != nil && found.App.Status.Fetch.ExitCode == 0 {
		// The controller checks at every sync, so it may know of a signer that the revision does not.
		described = strings.Split(found.App.Status.Fetch.Stdout, "\n")
	} else {
		// Someone who may not list Secrets gets no signers.
		stored, _ := app.Revisions.List(ctx)
		if latest := stored.History.Latest(); latest != nil {
			for _, source := range latest.Sources {
				described = append(described, source.Description)
			}
		}
	}
	return slices.DeleteFunc(described, func(line string) bool { return !fetch.NamesSigner(line) })
}

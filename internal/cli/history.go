package cli

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"berth.dev/berth/internal/packaging/deploy"
	"berth.dev/berth/internal/packaging/deploy/revision"
)

type historyCommand struct {
	streams Streams
	inputs  clusterInputs
	format  *formatFlag
	between string
}

func newHistory(streams Streams) *cobra.Command {
	c := &historyCommand{streams: streams}
	cmd := &cobra.Command{
		Use:   "history --name NAME",
		Short: "List an App's revisions, or show what changed between two",
		Example: `  berth history --name shop -n demo

  # Secret data is masked, as in any diff
  berth history --name shop -n demo --diff 3..4`,
		RunE: func(cmd *cobra.Command, _ []string) error { return c.run(cmd.Context()) },
	}
	c.inputs.registerName(cmd)
	c.format = newFormatFlag(cmd, "text", "json")
	cmd.Flags().StringVar(&c.between, "diff", "", "show what changed between two revisions, given as `A..B`")
	return cmd
}

func (c *historyCommand) run(ctx context.Context) error {
	if err := c.inputs.connect(ctx); err != nil {
		return err
	}
	app, err := c.inputs.placeByName(ctx, c.streams, c.inputs.request.Name)
	if err != nil {
		return err
	}
	listing, err := app.Revisions.List(ctx)
	switch {
	case err != nil:
		return app.fault(err)
	case len(listing.History) == 0 && !app.installed():
		return fmt.Errorf("%s is not installed; check --name and -n", app.title)
	case c.between != "":
		return app.fault(c.printDiff(ctx, app, listing.History))
	case len(listing.History) == 0:
		c.streams.warn(app.title + " has no stored revision; its next apply or sync stores one, if it may write Secrets")
	}
	entries := historyEntries(listing.History)
	if c.format.value == "json" {
		return writeJSON(c.streams.Out, entries)
	}
	return printColumns(c.streams.Out, "", historyRows(entries))
}

// historyEntry is one element of the output of history -o json.
type historyEntry struct {
	Revision int            `json:"revision"`
	Time     time.Time      `json:"time"`
	Outcome  revision.State `json:"outcome"`
	Error    string         `json:"error,omitempty"`
	Cause    string         `json:"cause"`
	Package  string         `json:"package,omitempty"`
	Version  string         `json:"version,omitempty"`
	Sources  []string       `json:"sources,omitempty"`
	Berth    string         `json:"berthVersion"`
}

func historyEntries(history revision.History) []historyEntry {
	entries := []historyEntry{}
	for _, record := range history {
		entry := historyEntry{
			Revision: record.Number,
			Time:     record.Time,
			Outcome:  record.Outcome.State,
			Error:    record.Outcome.Message,
			Cause:    record.Cause,
			Package:  record.Package,
			Version:  record.Version,
			Berth:    record.Berth,
		}
		for _, source := range record.Sources {
			entry.Sources = append(entry.Sources, source.Description)
		}
		entries = append(entries, entry)
	}
	return entries
}

func historyRows(entries []historyEntry) [][]string {
	rows := [][]string{{"REVISION", "TIME", "OUTCOME", "CAUSE", "VERSION", "SOURCES", "ERROR"}}
	for _, entry := range entries {
		rows = append(rows, []string{
			strconv.Itoa(entry.Revision),
			entry.Time.Format(time.RFC3339),
			string(entry.Outcome),
			entry.Cause,
			cmp.Or(entry.Version, "-"),
			strings.Join(entry.Sources, ", "),
			entry.Error,
		})
	}
	return rows
}

func (c *historyCommand) printDiff(ctx context.Context, app *placedApp, history revision.History) error {
	from, to, _ := strings.Cut(c.between, "..")
	before, err := c.load(ctx, app, history, from)
	if err != nil {
		return err
	}
	after, err := c.load(ctx, app, history, to)
	if err != nil {
		return err
	}
	changes, err := deploy.Compare(before, after)
	if err != nil {
		return err
	}
	plan := &deploy.Plan{Changes: changes}
	if c.format.value == "json" {
		return writeJSON(c.streams.Out, newDiffReport([]*placedApp{app}, []*deploy.Plan{plan}))
	}
	printPlan(c.streams.Out, app, plan, true)
	return nil
}

func (c *historyCommand) load(ctx context.Context, app *placedApp, history revision.History, text string) (*revision.Revision, error) {
	number, err := strconv.Atoi(text)
	if err != nil {
		return nil, fmt.Errorf("--diff %s: give two revisions, such as 3..4", c.between)
	}
	if history.Find(number) == nil {
		return nil, fmt.Errorf("--diff %s: there is no revision %d; see `berth history`", c.between, number)
	}
	return app.Revisions.Load(ctx, number)
}

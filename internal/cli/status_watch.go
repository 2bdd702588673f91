package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"berth.dev/berth/internal/fleet"
)

// deleted is the state on the last line of an install that has gone.
const deleted fleet.State = "Deleted"

// follow prints every install, and then each one again when its line changes. It ends with an interrupt.
func (c *statusCommand) follow(ctx context.Context, namespace string) error {
	watcher := c.fleet.Watch(ctx, namespace)
	printer := changePrinter{streams: c.streams, asJSON: c.format.value == "json"}
	var warned []string
	for {
		snapshot, changed, err := watcher.Snapshot()
		switch {
		case errors.Is(err, fleet.ErrLoading):
		case ctx.Err() != nil:
			return nil
		case err != nil && printer.shown == nil:
			return err
		case err != nil:
			printer.lose(err)
		default:
			for _, warning := range snapshot.Warnings {
				if !slices.Contains(warned, warning) {
					warned = append(warned, warning)
					c.streams.warn(warning)
				}
			}
			if err := printer.print(c.named(snapshot.Installs)); err != nil {
				return err
			}
		}
		select {
		case <-ctx.Done():
			return nil
		case <-changed:
		}
		// A burst of changes is gathered, since each snapshot sorts the whole fleet.
		time.Sleep(100 * time.Millisecond)
	}
}

// changePrinter prints the installs whose lines differ from the last that it printed.
type changePrinter struct {
	streams Streams
	asJSON  bool
	// shown is nil until the header is printed.
	shown map[fleet.Key]fleet.Install
	// widths keeps later lines under the header's columns.
	widths []int
	lost   bool
}

func (p *changePrinter) lose(err error) {
	if !p.lost {
		p.streams.warn(err.Error() + "; trying again")
	}
	p.lost = true
}

func (p *changePrinter) print(installs []fleet.Install) error {
	if p.lost {
		fmt.Fprintln(p.streams.Err, "the connection is back")
		p.lost = false
	}
	first := p.shown == nil
	changes := p.changes(installs)
	if p.asJSON {
		// One object to a line, for programs that read as it comes.
		encoder := json.NewEncoder(p.streams.Out)
		for _, install := range changes {
			if err := encoder.Encode(install); err != nil {
				return err
			}
		}
		return nil
	}

	var rows [][]string
	if first {
		rows = append(rows, slices.Clone(fleetHeader))
	}
	for _, install := range changes {
		rows = append(rows, fleetRow(install))
	}
	return p.printRows(rows)
}

// changes returns what is new, changed or gone since the last call.
func (p *changePrinter) changes(installs []fleet.Install) []fleet.Install {
	before := p.shown
	p.shown = make(map[fleet.Key]fleet.Install, len(installs))
	var changes []fleet.Install
	for _, install := range installs {
		old, known := before[install.Key]
		delete(before, install.Key)
		if install.State == fleet.Unknown && install.Cause == "" {
			// Its objects are about to be read.
			if known {
				p.shown[install.Key] = old
			}
			continue
		}
		p.shown[install.Key] = install
		if !known || !slices.Equal(fleetRow(old), fleetRow(install)) {
			changes = append(changes, install)
		}
	}
	for _, key := range slices.SortedFunc(maps.Keys(before), fleet.Key.Compare) {
		changes = append(changes, fleet.Install{Key: key, Kind: before[key].Kind, State: deleted})
	}
	return changes
}

// printRows cannot use printColumns, which forgets the widths between calls.
func (p *changePrinter) printRows(rows [][]string) error {
	if p.widths == nil {
		p.widths = []int{0, 0, 0, 0, len(fleet.Progressing), 0}
		if len(rows) == 1 {
			// With no install yet, the header leaves room for the usual names.
			p.widths[0] = 16
			p.widths[1] = 16
		}
	}
	for _, row := range rows {
		for i := range p.widths {
			p.widths[i] = max(p.widths[i], len(row[i]))
		}
	}
	var text strings.Builder
	for _, row := range rows {
		line := ""
		for i, width := range p.widths {
			line += fmt.Sprintf("%-*s  ", width, oneLine(row[i]))
		}
		text.WriteString(strings.TrimRight(line+oneLine(row[len(p.widths)]), " ") + "\n")
	}
	_, err := fmt.Fprint(p.streams.Out, text.String())
	return err
}

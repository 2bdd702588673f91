package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/packaging/deploy"
)

var actionStyles = map[deploy.Action]style{
	deploy.Create: green, deploy.Update: yellow, deploy.Adopt: yellow, deploy.Replace: red, deploy.Delete: red, deploy.Orphan: faint,
	deploy.Run: green,
}

// printPlan prints an App's changes, each with its diff if withDiffs is set.
func printPlan(w io.Writer, app *placedApp, plan *deploy.Plan, withDiffs bool) {
	fmt.Fprintf(w, "%s: %s\n", paint(w, bold, app.title), countChanges(plan))
	for _, release := range plan.Takeovers {
		fmt.Fprintf(w, "  berth takes over %s\n", release)
	}
	for _, change := range plan.Changes {
		if change.Action == deploy.None {
			continue
		}
		line := paint(w, actionStyles[change.Action], fmt.Sprintf("%-7s", change.Action)) + " " + change.ID.String()
		if change.Hook != "" {
			line += " (" + change.Hook + " hook)"
		}
		if change.Slot != kappctrl.DefaultSlot {
			line += " (slot " + change.Slot + ")"
		}
		if withDiffs {
			fmt.Fprintf(w, "\n%s\n", line)
			printHunks(w, change.Diff)
		} else {
			fmt.Fprintf(w, "  %s\n", line)
		}
	}
}

func printHunks(w io.Writer, diff string) {
	for line := range strings.Lines(diff) {
		line = strings.TrimSuffix(line, "\n")
		if style, found := map[string]style{"+": green, "-": red, "@": faint}[line[:min(1, len(line))]]; found {
			line = paint(w, style, line)
		}
		fmt.Fprintln(w, line)
	}
}

func countChanges(plan *deploy.Plan) string {
	counts := map[deploy.Action]int{}
	for _, change := range plan.Changes {
		counts[change.Action]++
	}
	var parts []string
	for _, action := range []deploy.Action{deploy.Create, deploy.Adopt, deploy.Update, deploy.Replace, deploy.Delete, deploy.Orphan, deploy.Run} {
		if counts[action] > 0 {
			parts = append(parts, fmt.Sprintf("%d to %s", counts[action], action))
		}
	}
	if len(parts) == 0 {
		return "no changes"
	}
	return strings.Join(parts, ", ")
}

// planErrors says what the server or the render refuses in any of the plans.
func planErrors(apps []*placedApp, plans []*deploy.Plan) error {
	var errs []error
	for i, plan := range plans {
		if err := plan.Err(); err != nil {
			errs = append(errs, errors.New(apps[i].title+": "+indent(err.Error())))
		}
	}
	return errors.Join(errs...)
}

// indent sets a message of several lines off from the line that introduces it.
func indent(message string) string { return strings.ReplaceAll(message, "\n", "\n  ") }

var errDeclined = errors.New("stopped, and nothing was changed")

// confirm asks on a terminal. With none there is nobody to ask, and it goes on.
func confirm(ctx context.Context, streams Streams, question string) error {
	in := streams.In
	if !isTerminal(in) {
		if !isTerminal(streams.Err) {
			return nil
		}
		// Standard input holds the manifests, but someone is watching.
		terminal, err := os.Open("/dev/tty")
		if err != nil {
			return nil
		}
		defer terminal.Close()
		in = terminal
	}
	fmt.Fprintf(streams.Err, "%s [y/N] ", question)
	answers := make(chan string, 1)
	go func() {
		answer, _ := bufio.NewReader(in).ReadString('\n')
		answers <- strings.ToLower(strings.TrimSpace(answer))
	}()
	select {
	case answer := <-answers:
		if answer == "y" || answer == "yes" {
			return nil
		}
	case <-ctx.Done():
		fmt.Fprintln(streams.Err)
	}
	return errDeclined
}

package cli

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"unicode"
)

// printColumns is how every command prints a table. Each line starts with indent.
func printColumns(out io.Writer, indent string, rows [][]string) error {
	var aligned strings.Builder
	table := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = oneLine(cell)
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	if err := table.Flush(); err != nil {
		return err
	}

	// An empty last cell leaves padding at the end of its line.
	var trimmed strings.Builder
	for line := range strings.Lines(aligned.String()) {
		trimmed.WriteString(indent + strings.TrimRight(line, " \n") + "\n")
	}
	_, err := io.WriteString(out, trimmed.String())
	return err
}

// oneLine puts one space for each run of white space and control characters.
// The text may be a stranger's, and must not steer the terminal that shows it.
func oneLine(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r)
	})
	return strings.Join(words, " ")
}

// printIndented prints a message of several lines, with its layout and without control characters.
func printIndented(out io.Writer, message string) {
	harmless := func(r rune) rune {
		if unicode.IsControl(r) && r != '\t' {
			return -1
		}
		return r
	}
	for line := range strings.Lines(message) {
		fmt.Fprintln(out, strings.TrimRight("  "+strings.Map(harmless, line), " "))
	}
}

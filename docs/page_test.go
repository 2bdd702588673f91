package docs

import (
	"regexp"
	"strings"
	"testing"
)

type page struct {
	needs    map[string]bool
	commands []command
}

// command is one command of a console block, or the whole of an sh block.
type command struct {
	text string
	// showsOutput is false for an sh block, which may print anything.
	showsOutput bool
	output      []string
}

// failureTest returns what `test` must find of the exit code, or "" if the command must succeed.
func (c command) failureTest() string {
	if match := exitsComment.FindStringSubmatch(c.text); match != nil {
		return "-eq " + match[1]
	}
	for _, line := range c.output {
		if strings.HasPrefix(strings.ToLower(line), "error:") {
			return "-ne 0"
		}
	}
	return ""
}

// accepts compares output with what the page shows, where "..." stands for any
// text. A command that is shown with no output must print none.
func (c command) accepts(got string) bool {
	if !c.showsOutput {
		return true
	}
	squeeze := func(s string) string { return strings.Join(strings.Fields(s), " ") }
	parts := strings.Split(strings.Join(c.output, "\n"), "...")
	for i, part := range parts {
		parts[i] = regexp.QuoteMeta(squeeze(part))
	}
	return regexp.MustCompile("^" + strings.Join(parts, ".*") + "$").MatchString(squeeze(got))
}

func TestOutputIsComparedWithThePage(t *testing.T) {
	for _, c := range []struct {
		block, got string
		want       bool
	}{
		{"console\n$ ls\n", "", true},
		{"console\n$ ls\n", "a file\n", false},
		{"console\n$ ls\na  file\n", "a file\n", true},
		{"console\n$ ls\na file\n", "a file\nanother\n", false},
		{"console\n$ ls\na ...\n", "a file\nanother\n", true},
		{"console\n$ ls\na ...\n", "the file\n", false},
		{"sh\nls\n", "a file\n", true},
	} {
		command := parsePage("```" + c.block + "```\n").commands[0]
		if command.accepts(c.got) != c.want {
			t.Errorf("%q accepts %q: want %v", c.block, c.got, c.want)
		}
	}
}

var (
	exitsComment = regexp.MustCompile(`# exits (\d+)`)
	needsComment = regexp.MustCompile(`<!-- needs: (.*?) -->`)
	shellBlock   = regexp.MustCompile("(?ms)^(<!-- not run: [^\n]+ -->\n)?```(sh|console)\n(.*?)^```$")
	hereDocument = regexp.MustCompile(`<<-?\s*'?([A-Z]+)'?`)
)

func parsePage(text string) page {
	p := page{needs: map[string]bool{}}
	for _, match := range needsComment.FindAllStringSubmatch(text, -1) {
		for need := range strings.FieldsSeq(match[1]) {
			p.needs[need] = true
		}
	}
	for _, match := range shellBlock.FindAllStringSubmatch(text, -1) {
		notRun := match[1]
		language := match[2]
		body := match[3]
		switch {
		case notRun != "":
		case language == "sh":
			p.commands = append(p.commands, command{text: body})
		default:
			p.commands = append(p.commands, parseConsole(body)...)
		}
	}
	return p
}

// parseConsole splits a transcript into the commands after "$ " and their output.
func parseConsole(body string) []command {
	var commands []command
	terminator := ""
	for line := range strings.SplitSeq(strings.TrimSuffix(body, "\n"), "\n") {
		if text, ok := strings.CutPrefix(line, "$ "); ok && terminator == "" {
			commands = append(commands, command{text: text, showsOutput: true})
			if match := hereDocument.FindStringSubmatch(text); match != nil {
				terminator = match[1]
			}
			continue
		}
		last := &commands[len(commands)-1]
		if terminator != "" || strings.HasSuffix(last.text, `\`) {
			last.text += "\n" + line
		} else {
			last.output = append(last.output, line)
		}
		if line == terminator {
			terminator = ""
		}
	}
	return commands
}

package review

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"berth.dev/berth/internal/packaging/deploy"
)

const (
	// maxSize leaves room within the 65,536 characters that GitHub allows a comment.
	maxSize = 60_000
	// These bound each part, so that one long list or diff leaves room for the rest.
	maxListed   = 25
	maxDiffSize = 8_000
)

// shared is one change, and the Apps that have it.
type shared struct {
	Change
	apps []string
}

// Markdown returns the report as a comment. Every name and every line of a diff is set as code, so it stays text.
func (r Report) Markdown(ref string) string {
	var text strings.Builder
	if len(r.Apps) == 0 {
		return fmt.Sprintf("### No changes\n\nAll %d Apps render as they do at %s.\n", r.Compared, code(ref))
	}
	fmt.Fprintf(&text, "### %d of %d Apps change\n\nCompared with %s.\n\n", len(r.Apps), r.Compared, code(ref))
	r.writeSummary(&text)
	r.writeList(&text, "Removed", func(change Change) bool { return change.Action == deploy.Delete })
	r.writeList(&text, "Restarted", func(change Change) bool { return change.Restarts })

	text.WriteString("\n#### Changes\n")
	const roomForTheEnd = 200
	leftOut := 0
	for _, change := range r.folded() {
		section := change.markdown()
		if text.Len()+len(section) > maxSize-roomForTheEnd {
			leftOut++
			continue
		}
		text.WriteString(section)
	}
	if leftOut > 0 {
		fmt.Fprintf(&text, "\n%d more changes are left out, to stay within %d bytes. `berth diff` without `-o markdown` shows them all.\n", leftOut, maxSize)
	}
	return text.String()
}

func (r Report) writeSummary(text *strings.Builder) {
	text.WriteString("| App | Created | Updated | Removed |\n|---|--:|--:|--:|\n")
	for _, app := range r.Apps[:min(len(r.Apps), maxListed)] {
		counts := map[deploy.Action]int{}
		for _, change := range app.Changes {
			counts[change.Action]++
		}
		// Within a table, a bar ends the cell even in code.
		name := strings.ReplaceAll(code(app.Namespace+"/"+app.Name), "|", `\|`)
		fmt.Fprintf(text, "| %s | %d | %d | %d |\n", name, counts[deploy.Create], counts[deploy.Update], counts[deploy.Delete])
	}
	if more := len(r.Apps) - maxListed; more > 0 {
		fmt.Fprintf(text, "| and %d more | | | |\n", more)
	}
}

func (r Report) writeList(text *strings.Builder, title string, belongs func(Change) bool) {
	var items []string
	for _, app := range r.Apps {
		for _, change := range app.Changes {
			if belongs(change) {
				items = append(items, code(change.ID.String())+" of "+code(app.Namespace+"/"+app.Name))
			}
		}
	}
	if len(items) > 0 {
		fmt.Fprintf(text, "\n#### %s\n\n- %s\n", title, strings.Join(some(items), "\n- "))
	}
}

// folded joins the changes that differ in nothing but their App's name and their unchanged lines.
func (r Report) folded() []*shared {
	var all []*shared
	byContent := map[string]*shared{}
	for _, app := range r.Apps {
		anonymous := strings.NewReplacer(app.Name, "\x00", app.Namespace, "\x01")
		for _, change := range app.Changes {
			lines := slices.DeleteFunc(strings.Split(change.Diff, "\n"), func(line string) bool {
				return !strings.HasPrefix(line, "+") && !strings.HasPrefix(line, "-")
			})
			// The name of an object is taken as its App's, but a changed line must be the very same.
			key := fmt.Sprint(change.Action, change.ID.Kind, anonymous.Replace(change.ID.Name), lines)
			if byContent[key] == nil {
				byContent[key] = &shared{Change: change}
				all = append(all, byContent[key])
			}
			byContent[key].apps = append(byContent[key].apps, code(app.Namespace+"/"+app.Name))
		}
	}
	return all
}

func (s *shared) markdown() string {
	var text strings.Builder
	where := "in " + s.apps[0]
	if len(s.apps) > 1 {
		where = fmt.Sprintf("the same in %d Apps: %s", len(s.apps), strings.Join(some(s.apps), ", "))
	}
	fmt.Fprintf(&text, "\n**%s** %s, %s\n\n", s.Action, code(s.ID.String()), where)
	var causes []string
	for _, field := range s.Fields {
		if field.Cause != "" {
			causes = append(causes, code(field.Path)+" changes by "+code(field.Cause))
		}
	}
	if len(causes) > 0 {
		fmt.Fprintf(&text, "- %s\n\n", strings.Join(some(causes), "\n- "))
	}
	diff := s.Diff
	if len(diff) > maxDiffSize {
		diff = diff[:strings.LastIndex(diff[:maxDiffSize], "\n")+1] + "... the rest is left out\n"
	}
	fence := "``" + delimiterFor(diff)
	fmt.Fprintf(&text, "%sdiff\n%s%s\n", fence, diff, fence)
	return text.String()
}

func some(items []string) []string {
	if more := len(items) - maxListed; more > 0 {
		return append(slices.Clone(items[:maxListed]), fmt.Sprintf("and %d more", more))
	}
	return items
}

// code sets text as one span of code, of bounded length.
func code(text string) string {
	const mostRunes = 160
	text = strings.Join(strings.FieldsFunc(fmt.Sprintf("%.*s", mostRunes, text), unicode.IsControl), " ")
	if !strings.Contains(text, "`") {
		return "`" + text + "`"
	}
	delimiter := delimiterFor(text)
	return delimiter + " " + text + " " + delimiter
}

// delimiterFor returns more backticks in a row than text has.
func delimiterFor(text string) string {
	longest := 0
	for _, run := range strings.FieldsFunc(text, func(r rune) bool { return r != '`' }) {
		longest = max(longest, len(run))
	}
	return strings.Repeat("`", longest+1)
}

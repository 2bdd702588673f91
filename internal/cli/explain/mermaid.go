package explain

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// Mermaid returns a flowchart of sources, steps, values and slots. It names
// values files, and holds none of their values.
func (r Report) Mermaid() string {
	c := &chart{}
	c.WriteString("flowchart LR\n")
	for _, app := range r.Apps {
		c.app(app)
	}
	return c.String()
}

type chart struct {
	strings.Builder
	nodes int
	// edges wait until every node is declared, since an edge in a subgraph would pull its ends in.
	edges []string
	// inputs holds the node of each values file of the current App.
	inputs map[string]string
}

// Shapes, as formats for a label.
const (
	sourceShape = `[("%s")]`
	stepShape   = `["%s"]`
	valuesShape = `[/"%s"/]`
	outputShape = `(["%s"])`
)

func (c *chart) id() string {
	c.nodes++
	return fmt.Sprintf("n%d", c.nodes)
}

func (c *chart) node(shape string, lines ...string) string {
	id := c.id()
	for i, line := range lines {
		lines[i] = escape(line)
	}
	fmt.Fprintf(c, "    %s"+shape+"\n", id, strings.Join(lines, "<br/>"))
	return id
}

func (c *chart) open(title string) { fmt.Fprintf(c, "  subgraph %s[\"%s\"]\n", c.id(), escape(title)) }

func (c *chart) close() { c.WriteString("  end\n") }

func (c *chart) connect(from []string, arrow, to string) {
	for _, id := range from {
		c.edges = append(c.edges, fmt.Sprintf("  %s %s %s\n", id, arrow, to))
	}
}

func (c *chart) app(app App) {
	title := app.Title
	if app.Package != nil {
		title += ": " + app.Package.RefName + " " + app.Package.Version
	}
	c.open(title)
	var ends []string
	for _, fetched := range app.Sources {
		ends = append(ends, c.node(sourceShape, strings.Fields(fetched.Kind+" "+fetched.Location)...))
	}
	c.inputs = map[string]string{}
	for _, step := range app.Steps {
		for _, name := range slices.Concat(step.Receives, step.Overlays) {
			if c.inputs[name] == "" {
				c.inputs[name] = c.node(valuesShape, name)
			}
		}
	}
	for rest := app.Steps; len(rest) > 0; {
		ends, rest = c.stage(ends, rest)
	}
	c.connect(ends, "-->", c.node(outputShape, "objects"))
	c.close()
	c.WriteString(strings.Join(c.edges, ""))
	c.edges = nil
}

// stage draws one shared step, or a group of perSlot steps for every slot.
func (c *chart) stage(from []string, all []Step) (ends []string, rest []Step) {
	if all[0].Slot == "" {
		return []string{c.step(from, all[0])}, all[1:]
	}
	rest = all
	for len(rest) > 0 && rest[0].Slot != "" {
		slot := rest[0].Slot
		last := from
		c.open("slot " + slot)
		for len(rest) > 0 && rest[0].Slot == slot {
			last = []string{c.step(last, rest[0])}
			rest = rest[1:]
		}
		c.close()
		ends = append(ends, last...)
	}
	return ends, rest
}

func (c *chart) step(from []string, step Step) string {
	lines := []string{step.title}
	counts := map[Action]int{}
	for _, change := range step.Objects {
		counts[change.Action]++
	}
	for _, action := range []Action{Made, Changed, Dropped} {
		if counts[action] > 0 {
			lines = append(lines, fmt.Sprintf("%s %d", action, counts[action]))
		}
	}
	id := c.node(stepShape, lines...)
	c.connect(from, "-->", id)
	for i, name := range step.Receives {
		c.connect([]string{c.inputs[name]}, fmt.Sprintf("-.->|%d|", i+1), id)
	}
	for _, name := range step.Overlays {
		c.connect([]string{c.inputs[name]}, "-.->|overlay|", id)
	}
	return id
}

// escape spells as an entity whatever Mermaid, HTML or Markdown could take for syntax.
func escape(text string) string {
	var out strings.Builder
	for _, r := range text {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" .,/-()", r) {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, "#%d;", r)
		}
	}
	return out.String()
}

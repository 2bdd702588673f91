package ui

import (
	"fmt"
	"slices"
	"strings"

	"berth.dev/berth/internal/fleet"
)

// The sizes of a drawing, in pixels. The template draws a node's inside to match.
const (
	nodeWidth  = 200
	nodeHeight = 52
	columnStep = nodeWidth + 64
	rowStep    = nodeHeight + 16
	margin     = 6
	// labelLength is how many characters fit in a node.
	labelLength = 23
)

// drawing is a graph laid out in columns. Each install stands to the right of all that it depends on.
type drawing struct {
	Width  int
	Height int
	Nodes  []node
	Edges  []edge
	// Cut is true when installs were left out for lack of room.
	Cut bool
}

type node struct {
	fleet.Key
	X       int
	Y       int
	State   string
	Label   string
	Detail  string
	Current bool
	// Spoken says in words what the node and its edges show.
	Spoken string
}

type edge struct {
	// Path is SVG path data, from a dependency to its dependent.
	Path string
	// Blocks is true when the dependent waits and this dependency is not ready.
	Blocks bool
}

// draw lays out some of the graph's installs, and marks the current one.
func (g graph) draw(keys []fleet.Key, current fleet.Key) drawing {
	// An order by name keeps nodes in their places while their states change.
	keys = slices.SortedFunc(slices.Values(keys), fleet.Key.Compare)
	columns := g.columns(keys)

	var d drawing
	placed := map[fleet.Key]node{}
	rowsUsed := map[int]int{}
	for _, key := range keys {
		column := columns[key]
		n := describeNode(g.install(key))
		n.X = margin + column*columnStep
		n.Y = margin + rowsUsed[column]*rowStep
		n.Current = key == current
		rowsUsed[column]++
		placed[key] = n
		d.Nodes = append(d.Nodes, n)
		d.Width = max(d.Width, n.X+nodeWidth+margin)
		d.Height = max(d.Height, n.Y+nodeHeight+margin)
	}
	for _, to := range d.Nodes {
		for _, dependency := range g.dependenciesOf(to.Key) {
			if from, ok := placed[dependency]; ok {
				d.connect(from, to)
			}
		}
	}
	// The keyboard then goes through the nodes from left to right.
	slices.SortStableFunc(d.Nodes, func(a, b node) int { return a.X - b.X })
	return d
}

// columns gives each key the length of the longest chain of dependencies below it.
func (g graph) columns(keys []fleet.Key) map[fleet.Key]int {
	columns := map[fleet.Key]int{}
	var visit func(key fleet.Key) int
	visit = func(key fleet.Key) int {
		if column, seen := columns[key]; seen {
			return column
		}
		// Marked first, so that a cycle ends where it began.
		columns[key] = -1
		column := 0
		for _, dependency := range g.dependenciesOf(key) {
			if _, drawn := slices.BinarySearchFunc(keys, dependency, fleet.Key.Compare); drawn {
				column = max(column, visit(dependency)+1)
			}
		}
		columns[key] = column
		return column
	}
	for _, key := range keys {
		visit(key)
	}
	return columns
}

// connect draws a curve from the right side of one node to the left side of another.
func (d *drawing) connect(from, to node) {
	startX := from.X + nodeWidth
	startY := from.Y + nodeHeight/2
	endY := to.Y + nodeHeight/2
	bend := (columnStep - nodeWidth) / 2
	path := fmt.Sprintf("M%d %dC%d %d %d %d %d %d", startX, startY, startX+bend, startY, startX+bend, endY, startX+2*bend, endY)

	switch skipped := to.X - from.X - columnStep; {
	case skipped < 0:
		// The edge that closes a cycle runs backwards, below the nodes.
		below := max(from.Y, to.Y) + rowStep + margin
		fromX := from.X + 2*nodeWidth/3
		toX := to.X + nodeWidth/3
		path = fmt.Sprintf("M%d %dV%dH%dV%d", fromX, from.Y+nodeHeight, below, toX, to.Y+nodeHeight)
		d.Height = max(d.Height, below+margin)
	case skipped > 0:
		// An edge that skips a column runs in the gap under its row, so that it does not seem to join the nodes there.
		gap := to.Y + (nodeHeight+rowStep)/2
		path = fmt.Sprintf("M%d %dC%d %d %d %d %d %dH%dC%d %d %d %d %d %d",
			startX, startY, startX+bend, startY, startX+bend, gap, startX+2*bend, gap,
			to.X-2*bend, to.X-bend, gap, to.X-bend, endY, to.X, endY)
		d.Height = max(d.Height, gap+margin)
	}
	blocks := to.State == string(fleet.Waiting) && from.State != string(fleet.Ready)
	d.Edges = append(d.Edges, edge{Path: path, Blocks: blocks})
}

func describeNode(install fleet.Install) node {
	n := node{
		Key:    install.Key,
		State:  string(install.State),
		Label:  shorten(install.Name, labelLength),
		Detail: shorten(string(install.State)+" · "+install.Namespace, labelLength+5),
		Spoken: install.String() + ": " + string(install.State),
	}
	var needs []string
	for _, dependency := range install.DependsOn {
		needs = append(needs, dependency.String())
	}
	if len(needs) > 0 {
		n.Spoken += "; depends on " + strings.Join(needs, ", ")
	}
	return n
}

func shorten(text string, length int) string {
	if letters := []rune(text); len(letters) > length {
		return string(letters[:length-1]) + "…"
	}
	return text
}

package helm

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"

	"berth.dev/berth/internal/packaging/render/generated"
	"berth.dev/berth/internal/packaging/render/values"
)

// nullDefault is a key that the chart's values.yaml sets to null, which Helm 4 ignores.
type nullDefault struct {
	path values.Path
	// removes says that Helm 3 would take a subchart's default away. Otherwise it would keep the null.
	removes bool
}

// nullsIn returns the paths of the nulls in a chart's values, in order.
func nullsIn(table map[string]any, prefix values.Path) []values.Path {
	var paths []values.Path
	for key, value := range table {
		if inner, isTable := value.(map[string]any); isTable {
			paths = append(paths, nullsIn(inner, prefix.Child(key))...)
		} else if value == nil {
			paths = append(paths, prefix.Child(key))
		}
	}
	slices.SortFunc(paths, slices.Compare)
	return paths
}

// tableAt returns the table that holds a path's last key, or nil.
func tableAt(table map[string]any, path values.Path) map[string]any {
	for _, key := range path[:len(path)-1] {
		table, _ = table[key].(map[string]any)
	}
	return table
}

func hasKey(table map[string]any, path values.Path) bool {
	_, found := tableAt(table, path)[path[len(path)-1]]
	return found
}

// suspectNulls returns the nulls under which Helm 3 would give templates other
// values, and which a template may notice. Final are Helm 4's values.
func (r *renderer) suspectNulls(nulls []values.Path, final common.Values) []nullDefault {
	var suspects []nullDefault
	usedWhole := map[string]bool{}
	for _, path := range nulls {
		at := slices.IndexFunc(r.chart.Dependencies(), func(sub *chart.Chart) bool { return sub.Name() == path[0] })
		inSubchart := at >= 0 && len(path) > 1
		switch {
		case hasKey(r.values, path) || tableAt(final, path) == nil:
			// The user's values decide.
		case hasKey(final, path):
			if inSubchart {
				suspects = append(suspects, nullDefault{path: path, removes: true})
			}
		case inSubchart && hasKey(r.chart.Dependencies()[at].Values, path[1:]):
			// Both versions drop a subchart's own null.
		case r.mayNotice(path, usedWhole):
			suspects = append(suspects, nullDefault{path: path})
		}
	}
	return suspects
}

// mayNotice reports whether a template could tell a null from a missing key.
// For that it must name the key in quotes, or use a table above it as a whole.
func (r *renderer) mayNotice(path values.Path, usedWhole map[string]bool) bool {
	endsField := func(_, after []byte) bool {
		return len(after) > 0 && bytes.IndexByte([]byte(" \t\r\n)|}"), after[0]) >= 0
	}
	anywhere := func(_, _ []byte) bool { return true }
	for _, table := range append([]string{"Values"}, path[:len(path)-1]...) {
		if _, known := usedWhole[table]; !known {
			usedWhole[table] = mentions(r.chart, r.in, "."+table, endsField) || mentions(r.chart, r.in, `"`+table+`"`, anywhere)
		}
		if usedWhole[table] {
			return true
		}
	}
	return mentions(r.chart, r.in, `"`+path[len(path)-1]+`"`, anywhere)
}

// nullWarnings renders again with Helm 3's values, and names the keys that make the output differ.
func (r *renderer) nullWarnings(ctx context.Context, pass *generated.Pass) []string {
	if len(r.nulls) == 0 || len(r.in.Cluster.Open()) > 0 {
		return nil
	}
	lines := r.linesOfHelm3(ctx, pass, r.nulls)
	if len(lines) == 0 {
		return nil
	}
	// toYaml prints the key itself, which saves a search.
	causes := slices.DeleteFunc(slices.Clone(r.nulls), func(null nullDefault) bool {
		key := null.path[len(null.path)-1]
		return !slices.ContainsFunc(lines, func(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), key+":") })
	})
	if len(causes) != 1 {
		causes = r.causesAmong(ctx, pass, r.nulls)
	}
	var warnings []string
	for _, cause := range causes {
		effect := "Helm 3 keeps the key and Helm 4 drops it"
		if cause.removes {
			effect = "Helm 3 removes the subchart's default and Helm 4 keeps it"
		}
		warnings = append(warnings, fmt.Sprintf("values.yaml sets %s to null: %s, which changes this chart's output; "+
			"berth renders as Helm 4 does, so set the key in your own values to say what you mean", cause.path, effect))
	}
	return warnings
}

// mostNullWarnings bounds the renders that the search for causes takes.
const mostNullWarnings = 3

// causesAmong halves nulls that are known to change the output, to find the first few that do so alone.
func (r *renderer) causesAmong(ctx context.Context, pass *generated.Pass, nulls []nullDefault) []nullDefault {
	var causes []nullDefault
	var search func([]nullDefault)
	search = func(nulls []nullDefault) {
		if len(nulls) == 1 {
			causes = append(causes, nulls[0])
			return
		}
		for _, half := range [][]nullDefault{nulls[:len(nulls)/2], nulls[len(nulls)/2:]} {
			if len(causes) < mostNullWarnings && len(r.linesOfHelm3(ctx, pass, half)) > 0 {
				search(half)
			}
		}
	}
	search(nulls)
	return causes
}

// linesOfHelm3 returns the lines that come or go when some nulls are treated as Helm 3 treats them.
func (r *renderer) linesOfHelm3(ctx context.Context, pass *generated.Pass, nulls []nullDefault) []string {
	var err error
	captureLog(func() { r.unused, err = r.newScope() })
	if err != nil {
		return nil
	}
	final, _ := r.unused["Values"].(common.Values)
	for _, null := range nulls {
		table := tableAt(final, null.path)
		key := null.path[len(null.path)-1]
		if null.removes {
			delete(table, key)
		} else if table != nil {
			table[key] = nil
		}
	}
	other, err := r.execute(ctx, r.functionsFor(pass.Again()))
	if err != nil {
		return nil
	}
	var lines []string
	for _, file := range slices.Sorted(maps.Keys(other)) {
		own := r.passes[pass].rendered[file]
		if own != other[file] && !strings.HasSuffix(file, notesFile) {
			lines = append(lines, differingLines(own, other[file])...)
		}
	}
	return lines
}

// differingLines returns the lines that two texts do not have equally often, blank ones aside.
func differingLines(a, b string) []string {
	balance := map[string]int{}
	for line := range strings.Lines(a) {
		balance[strings.TrimSpace(line)]++
	}
	for line := range strings.Lines(b) {
		balance[strings.TrimSpace(line)]--
	}
	maps.DeleteFunc(balance, func(line string, count int) bool { return count == 0 || line == "" })
	return slices.Collect(maps.Keys(balance))
}

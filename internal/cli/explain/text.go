package explain

import (
	"fmt"
	"slices"
	"strings"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/base/mask"
	"berth.dev/berth/internal/packaging/render/values"
)

// Styles decorate text for a terminal.
type Styles struct {
	Heading, Aside func(string) string
}

type textWriter struct {
	strings.Builder
	Styles
}

// Text returns the report for a person.
func (r Report) Text(styles Styles) string {
	w := &textWriter{Styles: styles}
	for i, app := range r.Apps {
		if i > 0 {
			w.line(0, "")
		}
		w.app(app)
	}
	return w.String()
}

func (w *textWriter) line(depth int, format string, args ...any) {
	w.WriteString(strings.Repeat("  ", depth) + fmt.Sprintf(format, args...) + "\n")
}

func (w *textWriter) app(app App) {
	w.line(0, "%s", w.Heading(app.Title))
	if app.Package != nil {
		w.line(1, "package %s %s", app.Package.RefName, app.Package.Version)
	}
	for i, fetched := range app.Sources {
		w.line(1, "fetch %d: %s", i, fetched)
	}
	defaults := map[int]Step{}
	for _, step := range app.Steps {
		w.line(0, "")
		if step.Slot == kappctrl.DefaultSlot {
			defaults[step.Index] = step
		}
		w.step(step, defaults[step.Index])
	}
}

func (w *textWriter) step(step, inDefault Step) {
	heading := step.title
	valuesHeading := "values:"
	if step.Slot != "" {
		heading += ", slot " + step.Slot
	}
	if inDefault.Slot != "" && step.Slot != inDefault.Slot {
		valuesHeading = "values that differ from the default slot's:"
		step.Values = notIn(inDefault.Values, step.Values)
	}
	w.line(0, "%s", w.Heading(heading))
	w.numbered("receives, later wins:", step.Receives)
	w.numbered("overlays, in order:", step.Overlays)
	if len(step.Values) > 0 {
		w.line(1, "%s", valuesHeading)
	}
	for _, value := range step.Values {
		w.value(value)
	}
	w.lookups(step.Lookups)
	w.kept(step.Generated)
	if len(step.Objects) > 0 {
		w.line(1, "objects:")
	}
	for _, change := range step.Objects {
		w.change(change)
	}
}

// notIn returns the values that base lacks.
func notIn(base, all []Value) []Value {
	known := map[string]bool{}
	for _, value := range base {
		known[fmt.Sprint(value.Setting)] = true
	}
	return slices.DeleteFunc(slices.Clone(all), func(value Value) bool { return known[fmt.Sprint(value.Setting)] })
}

func (w *textWriter) numbered(heading string, items []string) {
	if len(items) > 0 {
		w.line(1, "%s", heading)
	}
	for i, item := range items {
		w.line(2, "%d. %s", i+1, item)
	}
}

func (w *textWriter) value(value Value) {
	w.line(2, "%s = %s  %s", value.Path, value.shown(), w.Aside("from "+value.position()))
	for _, earlier := range value.Overrode {
		old := earlier.shown()
		if earlier.Path != value.Path {
			old = earlier.Path + " = " + old
		}
		w.line(3, "%s", w.Aside("overrode "+old+" from "+earlier.position()))
	}
}

func (s Setting) position() string { return values.Setting{Source: s.Source, Line: s.Line}.Position() }

func (s Setting) shown() string {
	if s.Masked {
		return mask.Hidden
	}
	return shortened(string(s.Value))
}

// shortened keeps a value to about one line.
func shortened(value string) string {
	const longest = 120
	text := []rune(value)
	if len(text) > longest {
		return string(text[:longest]) + "... (-o json has all of it)"
	}
	return string(text)
}

func (w *textWriter) change(change Change) {
	const mostFields = 6
	text := strings.TrimSpace(manifest.ID{Kind: change.Kind, Namespace: change.Namespace, Name: change.Name}.String())
	if fields := change.Fields; len(fields) > mostFields {
		text += w.Aside(fmt.Sprintf(": %s, and %d more", strings.Join(fields[:mostFields], ", "), len(fields)-mostFields))
	} else if len(fields) > 0 {
		text += w.Aside(": " + strings.Join(fields, ", "))
	}
	w.line(2, "%-7s %s", change.Action, text)
}

// Package marker reads the markers that controller-gen takes from comments, such
// as `+kubebuilder:validation:MaxLength=63`, and those that Istio's generator adds.
//
// Of (marker.go) finds the markers of a descriptor. names.go lists the known
// ones, and syntax.go and json.go read their values. Narrow (rules.go) and
// Constrain (constrain.go) then apply those that restrict one value. The rest,
// such as `+listType` and `+required`, are for the schema's builder.
package marker

import (
	"regexp"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"berth.dev/berth/internal/crdgen/diag"
	"berth.dev/berth/internal/crdgen/openapi"
)

// Marker is one line of a comment. Its Name says which of the value's fields is set.
type Marker struct {
	Name Name
	// OnElements says that it is for the items of a list, or the values of a map.
	OnElements bool
	At         diag.Position
	// Written is the name as the comment has it, with its plus.
	Written string

	// Raw is the value as the comment has it, and Text is that without quotes.
	Raw        string
	Text       string
	Flag       bool
	Count      int64
	List       []string
	Validation openapi.Validation
}

// Markers is the markers of a field or a type, in order.
type Markers []Marker

// Last returns the marker of a name that counts, or nil.
func (all Markers) Last(name Name) *Marker {
	for i, m := range slices.Backward(all) {
		if m.Name == name {
			return &all[i]
		}
	}
	return nil
}

// Flag reports whether a marker such as `+required` is there and not set to false.
func (all Markers) Flag(name Name) bool {
	m := all.Last(name)
	return m != nil && m.Flag
}

// Named returns the markers of a name that may be repeated.
func (all Markers) Named(name Name) Markers {
	return slices.DeleteFunc(slices.Clone(all), func(m Marker) bool { return m.Name != name })
}

// Split parts the markers for a field as a whole from those for its elements.
func (all Markers) Split() (whole, elements Markers) {
	for _, m := range all {
		if m.OnElements {
			elements = append(elements, m)
		} else {
			whole = append(whole, m)
		}
	}
	return whole, elements
}

// LeaveOut warns that the marker has no effect, and why.
func (m Marker) LeaveOut(report *diag.Report, why string) {
	report.Warnf(m.At, "the marker %s is left out: %s", m.Written, why)
}

// markerLine spares "+ item" and "+1", which are prose.
var markerLine = regexp.MustCompile(`^\s*\+[A-Za-z]`)

// IsLine reports whether a line of a comment is a marker, of any tool.
func IsLine(line string) bool { return markerLine.MatchString(line) }

// Of returns the known markers in the comments of a field, a message or an enum.
func Of(d protoreflect.Descriptor, report *diag.Report) Markers {
	location := d.ParentFile().SourceLocations().ByDescriptor(d)
	declared := diag.At(d)
	var all Markers
	_, isField := d.(protoreflect.FieldDescriptor)
	if detached := location.LeadingDetachedComments; !isField && len(detached) > 0 {
		// By kubebuilder's custom, a type's markers stand a blank line above its comment.
		all = inComment(detached[len(detached)-1], declared, 1+lineCount(location.LeadingComments), report)
	}
	all = append(all, inComment(location.LeadingComments, declared, 0, report)...)
	trailing := declared
	trailing.Line = location.EndLine + 1 + lineCount(location.TrailingComments)
	return append(all, inComment(location.TrailingComments, trailing, 0, report)...)
}

// inComment reads a comment that ends gap lines above a position. A compiler
// records no place for a comment, so each line's is counted back from there.
func inComment(comment string, below diag.Position, gap int, report *diag.Report) Markers {
	var all Markers
	at := below
	at.Line -= gap + lineCount(comment)
	for line := range strings.Lines(comment) {
		if IsLine(line) {
			at.Column = below.Column + len("//") + strings.Index(line, "+")
			if m, ok := read(strings.TrimSpace(strings.ToValidUTF8(line, "\uFFFD")), at, report); ok {
				all = append(all, m)
			}
		}
		at.Line++
	}
	return all
}

func lineCount(comment string) int { return len(slices.Collect(strings.Lines(comment))) }

package crdgen

import (
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"berth.dev/berth/internal/crdgen/marker"
	"berth.dev/berth/internal/crdgen/openapi"
	"berth.dev/berth/internal/crdgen/scalar"
	crdpb "berth.dev/berth/proto/protoc_gen_crd"
)

// fieldMarkers are the markers that mean nothing on a message or an enum.
var fieldMarkers = []marker.Name{
	marker.Required, marker.Nullable, marker.Default, marker.AltName, marker.IgnoreRules,
	marker.ListType, marker.ListMapKey, marker.PatchStrategy, marker.PatchMergeKey,
}

// markersOf returns a descriptor's markers, if the options ask for them. The
// markers about which fields are set come back as the CEL that they stand for.
func (b *builder) markersOf(d protoreflect.Descriptor) marker.Markers {
	if !b.options.Markers {
		return nil
	}
	markers := marker.Of(d, b.report)
	for i, m := range markers {
		if demand, ok := presenceDemands[m.Name]; ok {
			markers[i].Name = marker.XValidation
			markers[i].Validation = countPresent("self.%s", m.List, demand)
		}
	}
	for _, m := range markers.Named(marker.XValidation) {
		for _, source := range []string{m.Validation.Rule, m.Validation.MessageExpression} {
			if err := b.translator.CheckSyntax(source); source != "" && err != nil {
				b.report.Errorf(m.At, "the marker %s cannot be read: %q is not CEL: %v", m.Written, source, err)
			}
		}
	}
	return markers
}

// presenceDemand says how many of some fields may be set, in CEL and in words.
type presenceDemand struct{ test, words string }

var (
	atMostOne       = presenceDemand{test: "<= 1", words: "at most one"}
	exactlyOne      = presenceDemand{test: "== 1", words: "exactly one"}
	presenceDemands = map[marker.Name]presenceDemand{
		marker.AtMostOneOf:  atMostOne,
		marker.ExactlyOneOf: exactlyOne,
		marker.AtLeastOneOf: {test: ">= 1", words: "at least one"},
	}
)

// countPresent returns a demand as a rule. The selector has a %s for a field's name.
func countPresent(selector string, names []string, demand presenceDemand) openapi.Validation {
	var counts []string
	for _, name := range names {
		// In backquotes, a name may be one of CEL's keywords.
		counts = append(counts, "(has("+fmt.Sprintf(selector, "`"+name+"`")+") ? 1 : 0)")
	}
	return openapi.Validation{
		Rule:    strings.Join(counts, " + ") + " " + demand.test,
		Message: fmt.Sprintf("set %s of %s", demand.words, strings.Join(names, ", ")),
	}
}

// typeMarkers returns the markers of a message or an enum, which hold wherever it is used.
func (b *builder) typeMarkers(d protoreflect.Descriptor) marker.Markers {
	var kept marker.Markers
	for _, m := range b.markersOf(d) {
		if m.OnElements || slices.Contains(fieldMarkers, m.Name) {
			m.LeaveOut(b.report, "it is for a field; move it to the fields of this type")
		} else {
			kept = append(kept, m)
		}
	}
	return kept
}

// readMarkers gives a field its markers, and the patch hint that they may hold.
func (b *builder) readMarkers(f *fieldInfo) {
	whole, elements := b.markersOf(f.FieldDescriptor).Split()
	var ofEnum marker.Markers
	if enum := f.element().Enum(); enum != nil {
		ofEnum = b.typeMarkers(enum)
	}
	if f.IsList() || f.IsMap() {
		f.markers = whole
		f.elementMarkers = slices.Concat(ofEnum, elements)
	} else {
		f.markers = slices.Concat(ofEnum, whole)
		for _, m := range elements {
			m.LeaveOut(b.report, "the field is no list or map; write it as +kubebuilder:validation:"+string(m.Name))
		}
	}
	strategy := f.markers.Last(marker.PatchStrategy)
	if f.Patch == nil && strategy != nil {
		f.Patch = &crdpb.K8SPatch{MergeStrategy: strings.ReplaceAll(strategy.Text, "|", ",")}
		if key := f.markers.Last(marker.PatchMergeKey); key != nil {
			f.Patch.MergeKey = b.markedName(f, key.Text)
		}
	}
}

// markedName returns the name by which findField knows a field of f's message.
// Markers are written for JSON, so they may have the JSON name in any mode.
func (b *builder) markedName(f *fieldInfo, name string) string {
	message := b.messageOf(f.FieldDescriptor)
	if message == nil || b.findField(message, name) != nil {
		return name
	}
	if field := message.Fields().ByJSONName(name); field != nil {
		return string(field.Name())
	}
	return name
}

// constrainType applies the markers of a message to one use of it.
func (b *builder) constrainType(s *openapi.Schema, markers marker.Markers) {
	markers.Narrow(nil, nil, b.report)
	markers.Constrain(s, b.dialect, b.report)
	if m := markers.Last(marker.MapType); m != nil && b.dialect != scalar.Plain {
		s.MapType = m.Text
	}
}

// constrainField applies the markers of a field to its schema and that of its elements.
func (b *builder) constrainField(s, element *openapi.Schema, f *fieldInfo) {
	f.markers.Constrain(s, b.dialect, b.report)
	f.elementMarkers.Constrain(element, b.dialect, b.report)
}

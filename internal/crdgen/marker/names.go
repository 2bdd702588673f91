package marker

import (
	"maps"
	"slices"
	"strings"

	"berth.dev/berth/internal/base/suggest"
	"berth.dev/berth/internal/crdgen/diag"
)

// Name says what a marker does. Several spellings may share one.
type Name string

// These follow `+kubebuilder:validation:`.
const (
	Minimum          Name = "Minimum"
	Maximum          Name = "Maximum"
	ExclusiveMinimum Name = "ExclusiveMinimum"
	ExclusiveMaximum Name = "ExclusiveMaximum"
	MultipleOf       Name = "MultipleOf"
	MinLength        Name = "MinLength"
	MaxLength        Name = "MaxLength"
	Pattern          Name = "Pattern"
	Format           Name = "Format"
	Enum             Name = "Enum"
	MinItems         Name = "MinItems"
	MaxItems         Name = "MaxItems"
	UniqueItems      Name = "UniqueItems"
	MinProperties    Name = "MinProperties"
	MaxProperties    Name = "MaxProperties"
	Required         Name = "Required"
	Optional         Name = "Optional"
	Type             Name = "Type"
	IntOrString      Name = "XIntOrString"
	EmbeddedResource Name = "EmbeddedResource"
	PreserveUnknown  Name = "XPreserveUnknownFields"
	Schemaless       Name = "Schemaless"
	XValidation      Name = "XValidation"
	ExactlyOneOf     Name = "ExactlyOneOf"
	AtMostOneOf      Name = "AtMostOneOf"
	AtLeastOneOf     Name = "AtLeastOneOf"
)

// These stand alone.
const (
	Default       Name = "kubebuilder:default"
	AltName       Name = "kubebuilder:altName"
	Nullable      Name = "nullable"
	ListType      Name = "listType"
	ListMapKey    Name = "listMapKey"
	MapType       Name = "mapType"
	PatchStrategy Name = "patchStrategy"
	PatchMergeKey Name = "patchMergeKey"
	// IgnoreRules names, by their messages, XValidation rules that do not hold below a field.
	IgnoreRules Name = "protoc-gen-crd:validation:IgnoreSubValidation"
)

const validationPrefix = "kubebuilder:validation:"

// elementPrefixes put a validation marker on the elements of a collection.
var elementPrefixes = []string{
	validationPrefix + "items:",
	"protoc-gen-crd:list-value-validation:",
	"protoc-gen-crd:map-value-validation:",
}

// validations and others have the function that reads each marker's value.
var (
	validations = map[Name]func(*Marker) error{
		Minimum: readNumber, Maximum: readNumber, MultipleOf: readNumber,
		MinLength: readCount, MaxLength: readCount,
		MinItems: readCount, MaxItems: readCount,
		MinProperties: readCount, MaxProperties: readCount,
		ExclusiveMinimum: readFlag, ExclusiveMaximum: readFlag, UniqueItems: readFlag,
		Required: readFlag, Optional: readFlag,
		IntOrString: readFlag, EmbeddedResource: readFlag, PreserveUnknown: readFlag, Schemaless: readFlag,
		Format: readWord, Type: readWord,
		Enum: readList, ExactlyOneOf: readList, AtMostOneOf: readList, AtLeastOneOf: readList,
		Pattern:     readPattern,
		XValidation: readValidation,
	}
	others = map[Name]func(*Marker) error{
		Default:  readAnything,
		Nullable: readFlag,
		AltName:  readWord, ListMapKey: readWord, PatchStrategy: readWord, PatchMergeKey: readWord,
		ListType:    readChoice("atomic", "set", "map"),
		MapType:     readChoice("atomic", "granular"),
		IgnoreRules: readStrings,
	}
	synonyms = map[string]string{
		"default":      string(Default),
		"structType":   string(MapType),
		"required":     validationPrefix + string(Required),
		"k8s:required": validationPrefix + string(Required),
		"kubebuilder:pruning:PreserveUnknownFields": validationPrefix + string(PreserveUnknown),
	}
)

// harmless are kubebuilder's markers that ask for nothing in a schema, or for what every CRD here has.
var harmless = []string{"kubebuilder:object:", "kubebuilder:rbac:", "kubebuilder:webhook:", "kubebuilder:subresource:status"}

// read parses a line that starts with a plus. It returns false for a marker of
// another tool, and for one that it has reported.
func read(line string, at diag.Position, report *diag.Report) (Marker, bool) {
	written, raw := cutValue(line[1:])
	m := Marker{At: at, Written: "+" + written, Raw: raw, Text: unquote(raw)}
	readValue := m.lookUp(written)
	if readValue == nil {
		m.warnIfKubebuilders(written, report)
		return m, false
	}
	if err := readValue(&m); err != nil {
		report.Errorf(at, "the marker %s cannot be read: %v", m.Written, err)
		return m, false
	}
	return m, true
}

// cutValue parts a marker's name from its value.
func cutValue(marker string) (name, value string) {
	name, value, _ = strings.Cut(marker, "=")
	// These two have their values after a colon.
	for _, ending := range []string{":" + string(XValidation), string(IgnoreRules)} {
		if start := strings.Index(name, ending+":"); start >= 0 {
			end := start + len(ending)
			return marker[:end], strings.TrimSpace(marker[end+1:])
		}
	}
	// controller-gen takes `name:=value` too.
	return strings.TrimRight(name, ": \t"), strings.TrimSpace(value)
}

// lookUp sets the marker's Name, and returns the reader of its value, or nil.
func (m *Marker) lookUp(written string) func(*Marker) error {
	if usual, ok := synonyms[written]; ok {
		written = usual
	}
	for _, prefix := range elementPrefixes {
		if name, ok := strings.CutPrefix(written, prefix); ok {
			m.OnElements = true
			written = validationPrefix + name
		}
	}
	name, isValidation := strings.CutPrefix(written, validationPrefix)
	m.Name = Name(name)
	if isValidation {
		return validations[m.Name]
	}
	return others[m.Name]
}

func (m Marker) warnIfKubebuilders(written string, report *diag.Report) {
	isHarmless := slices.ContainsFunc(harmless, func(prefix string) bool { return strings.HasPrefix(written, prefix) })
	switch {
	case m.OnElements || strings.HasPrefix(written, validationPrefix):
		var known []string
		for _, name := range slices.Sorted(maps.Keys(validations)) {
			known = append(known, string(name))
		}
		m.LeaveOut(report, "no validation has that name"+suggest.Hint(string(m.Name), known))
	case strings.HasPrefix(written, "kubebuilder:") && !isHarmless:
		m.LeaveOut(report, "only markers for validation, defaults and list types are read; give names, columns, versions and subresources in the k8s_crd option")
	}
}

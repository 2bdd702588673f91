package crdgen

import (
	"regexp"
	"slices"
	"strings"

	"google.golang.org/genproto/googleapis/api/annotations"

	"berth.dev/berth/internal/crdgen/annotation"
	"berth.dev/berth/internal/crdgen/openapi"
)

var (
	celKeywords = strings.Fields("true false null in as break const continue else for function if import let loop package namespace return var void while")
	celSyntax   = regexp.MustCompile(`^[A-Za-z_]\w*$`)
)

// celIdentifier returns a property's name as Kubernetes escapes it for CEL.
func celIdentifier(name string) (string, bool) {
	if slices.Contains(celKeywords, name) {
		return "__" + name + "__", true
	}
	return strings.ReplaceAll(name, "__", "__underscores__"), celSyntax.MatchString(name)
}

// visibleToCEL reports whether the server can give a value a CEL type. A rule
// that mentions any other value makes it refuse the CRD.
func visibleToCEL(s *openapi.Schema) bool {
	if s == nil {
		return false
	}
	if element := s.Element(); element != nil {
		return visibleToCEL(element)
	}
	return s.Type != "" || s.IntOrString
}

// applyBehaviors handles google.api.field_behavior, apart from REQUIRED. The
// behaviors not named here describe a field without restricting it.
func (b *builder) applyBehaviors(s *openapi.Schema, f *fieldInfo, p fieldPath) {
	if !b.forServer() {
		return
	}
	for _, behavior := range f.Behaviors {
		why := ""
		switch behavior {
		case annotations.FieldBehavior_IMMUTABLE:
			why = b.makeImmutable(s, p)
		case annotations.FieldBehavior_OUTPUT_ONLY:
			if top, _, _ := strings.Cut(p.name, "."); top != "status" {
				why = "clients can write any field outside status"
			}
		case annotations.FieldBehavior_INPUT_ONLY:
			why = "the server returns every field that it stores"
		}
		if why != "" {
			b.report.Warnf(annotation.AtOption(f.FieldDescriptor, annotations.E_FieldBehavior), "field_behavior %s on %s is left out: %s", behavior, f.Name(), why)
		}
	}
}

// mostImmutable keeps a CRD within the server's CEL budget of 100 million, of
// which comparing two unbounded strings takes about 315,000.
const mostImmutable = 300

// makeImmutable adds a transition rule, or says why it cannot.
func (b *builder) makeImmutable(s *openapi.Schema, p fieldPath) (obstacle string) {
	switch {
	case p.inCollection:
		return "inside a list or map it would pass the server's limits on CEL"
	case !visibleToCEL(s):
		return "CEL cannot see a float or a google.protobuf.Value"
	case b.immutable == mostImmutable:
		return "the CRD has as many immutable fields as the server's limits on CEL allow"
	}
	b.immutable++
	s.Validations = append(s.Validations, openapi.Validation{Rule: "self == oldSelf", Message: "is immutable"})
	return ""
}

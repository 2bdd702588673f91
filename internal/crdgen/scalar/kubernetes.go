package scalar

import (
	"math"

	"berth.dev/berth/internal/crdgen/kubetypes"
	"berth.dev/berth/internal/crdgen/openapi"
)

const (
	decimalPattern  = `(\d+(\.\d*)?|\.\d+)`
	quantityPattern = `^[-+]?` + decimalPattern + `([KMGTPE]i|[numkMGTPE]|[eE][-+]?\d+)?$`
	// goDurationPattern is what time.ParseDuration reads.
	goDurationPattern = `^[-+]?(0|(` + decimalPattern + `(ns|us|µs|μs|ms|s|m|h))+)$`
)

// Kubernetes returns the schema of one of Kubernetes' own types, as a manifest
// writes it. It returns nil for kubetypes.Fields.
func Kubernetes(form kubetypes.Form, dialect Dialect) *openapi.Schema {
	switch form {
	case kubetypes.Quantity:
		// Manifests say `cpu: 0.5` too, which int-or-string would refuse.
		return numberOrString(quantityPattern, dialect)
	case kubetypes.IntOrString:
		s := &openapi.Schema{IntOrString: true, Minimum: openapi.Float(math.MinInt32), Maximum: openapi.Float(math.MaxInt32)}
		if dialect == Plain {
			s.Either(&openapi.Schema{Type: openapi.Integer}, &openapi.Schema{Type: openapi.String})
		}
		return s
	case kubetypes.Time:
		return dateTime(`(\.\d+)?`, dialect)
	case kubetypes.MicroTime:
		return dateTime(`\.\d{6}`, dialect)
	case kubetypes.Duration:
		return &openapi.Schema{Type: openapi.String, Pattern: goDurationPattern}
	case kubetypes.RawObject:
		return OpaqueObject()
	case kubetypes.RawValue:
		return Opaque()
	case kubetypes.StringList:
		return &openapi.Schema{Type: openapi.Array, Items: &openapi.Schema{Type: openapi.String}}
	default:
		return nil
	}
}

// numberOrString takes any number, and the strings that match pattern.
func numberOrString(pattern string, dialect Dialect) *openapi.Schema {
	s := &openapi.Schema{Pattern: openapi.Prose(pattern)}
	if dialect == Plain {
		s.Either(&openapi.Schema{Type: openapi.Number}, &openapi.Schema{Type: openapi.String})
		return s
	}
	// A structural schema cannot say "number or string". It can leave the type
	// out, and forbid a test that only values of the other types pass.
	s.PreserveUnknown = true
	s.Forbid(&openapi.Schema{Minimum: "1", Maximum: "0", MinLength: 1, MaxLength: new(int64(0))})
	return s
}

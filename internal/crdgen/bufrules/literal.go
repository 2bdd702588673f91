package bufrules

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/durationpb"
)

// Time is the constant of a rule on a duration or a timestamp.
type Time struct {
	// JSON is the constant as an object would have it, such as 90s.
	JSON string
	CEL  string
	// Instant orders constants. A duration counts from 1970.
	Instant time.Time
}

// TimeOf reads a google.protobuf.Duration or Timestamp.
func TimeOf(message protoreflect.Message) Time {
	fields := message.Descriptor().Fields()
	seconds := message.Get(fields.ByName("seconds")).Int()
	nanos := message.Get(fields.ByName("nanos")).Int()
	instant := time.Unix(seconds, nanos).UTC()
	if message.Descriptor().Name() == "Timestamp" {
		text := instant.Format(time.RFC3339Nano)
		return Time{JSON: text, CEL: fmt.Sprintf("timestamp(%q)", text), Instant: instant}
	}
	// Like protovalidate, this stops at the 292 years that CEL's durations hold.
	length := instant.Sub(time.Unix(0, 0))
	quoted, _ := protojson.Marshal(durationpb.New(length)) // Any time.Duration is valid.
	return Time{JSON: strings.Trim(string(quoted), `"`), CEL: fmt.Sprintf("duration(%s)", quoted), Instant: instant}
}

// literalOf returns the value of a rule in CEL, or "" if it has no literal.
func literalOf(rule protoreflect.FieldDescriptor, value protoreflect.Value) string {
	if !rule.IsList() {
		return Literal(value)
	}
	var items []string
	for i := range value.List().Len() {
		item := Literal(value.List().Get(i))
		if item == "" {
			return ""
		}
		items = append(items, item)
	}
	return "[" + strings.Join(items, ", ") + "]"
}

// Literal returns one value in CEL, or "" for a message other than a time.
func Literal(value protoreflect.Value) string {
	switch typed := value.Interface().(type) {
	case string:
		return strconv.Quote(typed)
	case []byte:
		return "b" + strconv.Quote(string(typed))
	case uint32, uint64:
		return fmt.Sprint(typed, "u")
	case float32, float64:
		return floatLiteral(value.Float())
	case protoreflect.Message:
		name := typed.Descriptor().FullName()
		if name == "google.protobuf.Duration" || name == "google.protobuf.Timestamp" {
			return TimeOf(typed).CEL
		}
		return ""
	default:
		return fmt.Sprint(typed)
	}
}

func floatLiteral(f float64) string {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return fmt.Sprintf(`double("%v")`, f)
	}
	// With an exponent, a whole number is a double too.
	return strconv.FormatFloat(f, 'e', -1, 64)
}

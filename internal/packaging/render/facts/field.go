package facts

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	kubejson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/client-go/util/jsonpath"
)

const maxFieldPath = 512

// Field is one field of one object.
type Field struct {
	Object Question
	// Path is in JSONPath, with or without the braces and the first dot.
	Path string
}

func (f Field) String() string {
	return fmt.Sprintf("%s %s/%s, field %s", f.Object.Kind, f.Object.Namespace, f.Object.Name, f.Path)
}

// Check says what is wrong with the path, if anything is.
func (f Field) Check() error {
	_, err := parseFieldPath(f.Path)
	return err
}

func parseFieldPath(path string) (*jsonpath.JSONPath, error) {
	if len(path) > maxFieldPath {
		return nil, fmt.Errorf("fieldPath is longer than the limit of %d characters", maxFieldPath)
	}
	bare := strings.TrimPrefix(strings.TrimSuffix(strings.TrimPrefix(path, "{"), "}"), ".")
	if bare == "" {
		return nil, errors.New("fieldPath is missing; name a field, such as spec.ports[0].port")
	}
	// Each of these selects many fields, at a cost that multiplies when they are combined.
	if strings.ContainsAny(bare, "*,{}") || strings.Contains("."+bare, "..") {
		return nil, fmt.Errorf("fieldPath %q must name one field, such as spec.ports[0].port", path)
	}
	parsed := jsonpath.New("fieldPath")
	if err := parsed.Parse("{." + bare + "}"); err != nil {
		return nil, fmt.Errorf("fieldPath %q is not valid JSONPath: %w", path, err)
	}
	return parsed, nil
}

// ValueAt returns the JSON at a path of an object's JSON. It is nil unless the path names exactly one field that is set.
func ValueAt(object []byte, path string) json.RawMessage {
	var content map[string]any
	parsed, err := parseFieldPath(path)
	if err != nil || kubejson.Unmarshal(object, &content) != nil {
		return nil
	}
	found, err := parsed.FindResults(content)
	if err != nil || len(found) != 1 || len(found[0]) != 1 || found[0][0].Interface() == nil {
		return nil
	}
	value, _ := json.Marshal(found[0][0].Interface())
	return value
}

// Field is Lookup for one field, so that a change in the rest of the object counts for nothing.
// With no cluster, the caller may have given the answer beforehand.
func (q *Inquiry) Field(field Field) (answer Answer, answered bool) {
	if !q.connected {
		return q.answers[field.Object], true
	}
	answer, answered = q.Read(field.Object)
	if answered {
		lookup := Lookup{Question: field.Object, FieldPath: field.Path}
		lookup.Digest = lookup.digest(answer)
		q.assumptions.Lookups = append(q.assumptions.Lookups, lookup)
	}
	return answer, answered
}

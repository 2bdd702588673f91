package kube

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
)

// ErrFieldNotServed is the error for a field that the server is expected to learn of.
var ErrFieldNotServed = errors.New("the cluster does not yet know a field that the kind's definition has")

// Apply is a server-side apply that takes over any field that another manager holds.
//
// A create drops fields that the kind's schema lacks, with a warning, and real
// packages have such fields. A server-side apply refuses them, so Apply drops them itself.
func (c *Client) Apply(ctx context.Context, object *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	return c.ApplyExpecting(ctx, object, func([]string) bool { return false })
}

// ApplyExpecting is Apply for a kind whose schema may be changing. expected is given the
// names on the way to an unknown field. If it says that the field is coming, a write
// fails with ErrFieldNotServed, and a dry run goes on without the field.
func (c *Client) ApplyExpecting(ctx context.Context, object *unstructured.Unstructured, expected func(names []string) bool) (*unstructured.Unstructured, error) {
	for {
		applied, err := c.apply(ctx, object)
		if err == nil || !strings.Contains(err.Error(), "field not declared in schema") {
			return applied, err
		}
		object = object.DeepCopy()
		dropped := false
		for _, path := range c.unknownFields(ctx, object, err) {
			names := removeField(object.Object, "."+path)
			switch {
			case names == nil:
				continue
			case !expected(names):
				warningsToContext{}.HandleWarningHeaderWithContext(ctx, 0, "", fmt.Sprintf("%s has no field %s, so it is left out", object.GetKind(), path))
			case len(c.dryRun) == 0:
				return nil, ErrFieldNotServed
			}
			dropped = true
		}
		if !dropped {
			// The schema may have gained the field between the two requests.
			return c.apply(ctx, object)
		}
	}
}

// unprintable matches what JSON may hold as it is, while YAML refuses it or reads it as a line break.
var unprintable = regexp.MustCompile(`[\x{7f}-\x{9f}\x{feff}\x{fffe}\x{ffff}]`)

func (c *Client) apply(ctx context.Context, object *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	body, err := json.Marshal(object.Object)
	if err != nil {
		return nil, err
	}
	// The server reads the body of an apply as YAML.
	body = unprintable.ReplaceAllFunc(body, func(character []byte) []byte {
		return fmt.Appendf(nil, `\u%04x`, bytes.Runes(character)[0])
	})
	return c.Patch(ctx, RefOf(object), types.ApplyPatchType, body)
}

var undeclaredField = regexp.MustCompile(`\s\.(\S+): field not declared in schema`)

// unknownFields returns the paths of the fields that the kind's schema lacks. The apply's
// own error names only some, but a create's warnings name all, and come even if it then fails.
func (c *Client) unknownFields(ctx context.Context, object *unstructured.Unstructured, refusal error) (paths []string) {
	collect := func(warning string) {
		if quoted, ok := strings.CutPrefix(warning, "unknown field "); ok {
			path, _ := strconv.Unquote(quoted)
			paths = append(paths, path)
		}
	}
	_, _ = c.DryRun().Create(WithWarnings(ctx, collect), object)
	if len(paths) > 0 {
		return paths
	}
	// Servers before 1.25 give no such warnings.
	for _, match := range undeclaredField.FindAllStringSubmatch(refusal.Error(), -1) {
		paths = append(paths, match[1])
	}
	return paths
}

// removeField deletes the field at a path such as .spec.containers[0].colour, whose keys
// may hold dots. It returns the keys on the way to it, or nil if there is no such field.
func removeField(node any, path string) []string {
	switch node := node.(type) {
	case map[string]any:
		for key, child := range node {
			rest, matches := strings.CutPrefix(path, "."+key)
			if !matches {
				continue
			}
			if rest == "" {
				delete(node, key)
				return []string{key}
			}
			if keys := removeField(child, rest); keys != nil {
				return append([]string{key}, keys...)
			}
		}
	case []any:
		for i, child := range node {
			if rest, matches := strings.CutPrefix(path, "["+strconv.Itoa(i)+"]"); matches {
				return removeField(child, rest)
			}
		}
	}
	return nil
}

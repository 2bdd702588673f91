package kube

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
)

// Apply is a server-side apply that takes over any field that another manager holds.
//
// A create drops fields that the kind's schema lacks, with a warning, and real
// packages have such fields. A server-side apply refuses them, so Apply drops them itself.
func (c *Client) Apply(ctx context.Context, object *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	for {
		body, err := json.Marshal(object.Object)
		if err != nil {
			return nil, err
		}
		applied, err := c.Patch(ctx, RefOf(object), types.ApplyPatchType, body)
		if err == nil || !strings.Contains(err.Error(), "field not declared in schema") {
			return applied, err
		}
		object = object.DeepCopy()
		if !c.dropUnknownFields(ctx, object) {
			return nil, err
		}
	}
}

// dropUnknownFields reports whether it found any. The apply's own error names
// only some, but a create's warnings name all, and come even if it then fails.
func (c *Client) dropUnknownFields(ctx context.Context, object *unstructured.Unstructured) (dropped bool) {
	var paths []string
	_, _ = c.DryRun().Create(WithWarnings(ctx, func(warning string) {
		if quoted, ok := strings.CutPrefix(warning, "unknown field "); ok {
			path, _ := strconv.Unquote(quoted)
			paths = append(paths, path)
		}
	}), object)
	for _, path := range paths {
		if removeField(object.Object, "."+path) {
			dropped = true
			warningsToContext{}.HandleWarningHeaderWithContext(ctx, 0, "", fmt.Sprintf("%s has no field %s, so it is left out", object.GetKind(), path))
		}
	}
	return dropped
}

// removeField deletes the field at a path such as .spec.containers[0].colour, whose keys may hold dots.
func removeField(node any, path string) bool {
	switch node := node.(type) {
	case map[string]any:
		for key, child := range node {
			rest, matches := strings.CutPrefix(path, "."+key)
			if matches && rest == "" {
				delete(node, key)
				return true
			} else if matches && removeField(child, rest) {
				return true
			}
		}
	case []any:
		for i, child := range node {
			if rest, matches := strings.CutPrefix(path, "["+strconv.Itoa(i)+"]"); matches {
				return removeField(child, rest)
			}
		}
	}
	return false
}

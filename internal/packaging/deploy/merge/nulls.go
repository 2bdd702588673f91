package merge

import (
	"context"
	"slices"
	"strconv"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"

	"berth.dev/berth/internal/packaging/cluster/kube"
)

// To a create, a null means "not set", unless the schema makes it a value. An apply
// always takes it for a value: it claims the field, or refuses the object. So each
// null is given the meaning that it has for a create.

// Create applies an object that the cluster lacks. It may change body.
func Create(ctx context.Context, client *kube.Client, body *unstructured.Unstructured, schema Schema) (*unstructured.Unstructured, error) {
	resolveBuiltinNulls(body)
	for {
		created, err := schema.apply(ctx, client, body)
		if !apierrors.IsInvalid(err) {
			return created, err
		}
		refused := causeFields(err)
		if !dropNulls(body, func(path string) bool { return slices.Contains(refused, path) }) {
			return nil, err
		}
	}
}

// null is a field whose value is null.
type null struct {
	parent map[string]any
	name   string
	// path is spelled as the server does in a refusal.
	path string
	// counterpart is the map in parent's place in another object, or nil.
	counterpart map[string]any
}

// findNulls returns the null fields of an object. other is another form of it, or nil.
func findNulls(object, other map[string]any) (nulls []null) {
	var visit func(path string, node, other any)
	visit = func(path string, node, other any) {
		switch node := node.(type) {
		case map[string]any:
			counterpart, _ := other.(map[string]any)
			for name, value := range node {
				if value == nil {
					nulls = append(nulls, null{parent: node, name: name, path: strings.TrimPrefix(path+"."+name, "."), counterpart: counterpart})
				}
				visit(path+"."+name, value, counterpart[name])
			}
		case []any:
			counterparts, _ := other.([]any)
			for i, item := range node {
				visit(path+"["+strconv.Itoa(i)+"]", item, counterpartOf(node, i, counterparts))
			}
		}
	}
	visit("", object, other)
	return nulls
}

// counterpartOf finds an item in another form of its list, to which others may have added.
func counterpartOf(items []any, at int, others []any) any {
	if len(others) == len(items) {
		return others[at]
	}
	if found := slices.IndexFunc(others, func(other any) bool { return includes(other, items[at]) }); found >= 0 {
		return others[found]
	}
	return nil
}

// hasNulls reports whether a custom resource has nulls, whose meaning only the server knows.
func hasNulls(body *unstructured.Unstructured) bool {
	return kube.RefOf(body).Custom() && len(findNulls(body.Object, nil)) > 0
}

// dropNulls removes the nulls at the paths that are picked, and reports whether there were any.
func dropNulls(body *unstructured.Unstructured, picked func(path string) bool) (dropped bool) {
	for _, n := range findNulls(body.Object, nil) {
		if picked(n.path) {
			delete(n.parent, n.name)
			dropped = true
		}
	}
	return dropped
}

// dropNullsAbsentFrom keeps only the nulls that the server has kept in a dry run.
func dropNullsAbsentFrom(body, answer *unstructured.Unstructured) {
	for _, n := range findNulls(body.Object, answer.Object) {
		if value, found := n.counterpart[n.name]; !found || value != nil {
			delete(n.parent, n.name)
		}
	}
}

// resolveBuiltinNulls needs no request, since the kind's Go type says what each null
// comes to. In a map such as a pod's annotations it is an empty value, and elsewhere nothing.
func resolveBuiltinNulls(body *unstructured.Unstructured) {
	typed, err := scheme.Scheme.New(body.GroupVersionKind())
	if err != nil || len(findNulls(body.Object, nil)) == 0 {
		return
	}
	// A body that does not fit its type is left for the server to refuse.
	if runtime.DefaultUnstructuredConverter.FromUnstructured(body.Object, typed) != nil {
		return
	}
	decoded, err := runtime.DefaultUnstructuredConverter.ToUnstructured(typed)
	if err != nil {
		return
	}
	for _, n := range findNulls(body.Object, decoded) {
		if text, isText := n.counterpart[n.name].(string); isText {
			n.parent[n.name] = text
		} else {
			delete(n.parent, n.name)
		}
	}
}

package kapp

import (
	"context"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"berth.dev/berth/internal/packaging/cluster/kube"
	"berth.dev/berth/internal/packaging/deploy/inventory"
)

// ClaimsOwnedForDeletion returns the volume claims that a StatefulSet made from
// templates marked owned-for-deletion. It leaves out those that an App owns.
func ClaimsOwnedForDeletion(ctx context.Context, client *kube.Client, set *unstructured.Unstructured) ([]unstructured.Unstructured, error) {
	names := claimNames(set)
	if len(names) == 0 {
		return nil, nil
	}
	resource, err := client.AnyVersion(ctx, schema.GroupKind{Kind: "PersistentVolumeClaim"})
	if err != nil {
		return nil, err
	}
	selector, _, _ := unstructured.NestedStringMap(set.Object, "spec", "selector", "matchLabels")
	claims, err := client.List(ctx, resource, set.GetNamespace(), labels.Set(selector).String())
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(claims, func(claim unstructured.Unstructured) bool {
		fromTemplate := slices.ContainsFunc(names, func(name *regexp.Regexp) bool { return name.MatchString(claim.GetName()) })
		hasOwner := inventory.OwnerOf(claim.GetLabels()) != inventory.Owner{}
		return !fromTemplate || hasOwner || !Annotated(&claim, OwnedForDeletion)
	}), nil
}

// claimNames returns a pattern, TEMPLATE-SET-ORDINAL, for each template that is marked.
func claimNames(set *unstructured.Unstructured) (names []*regexp.Regexp) {
	templates, _, _ := unstructured.NestedSlice(set.Object, "spec", "volumeClaimTemplates")
	for _, item := range templates {
		fields, _ := item.(map[string]any)
		template := &unstructured.Unstructured{Object: fields}
		if Annotated(template, OwnedForDeletion) {
			stem := regexp.QuoteMeta(template.GetName() + "-" + set.GetName())
			names = append(names, regexp.MustCompile("^"+stem+`-\d+$`))
		}
	}
	return names
}

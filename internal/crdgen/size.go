package crdgen

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"berth.dev/berth/internal/crdgen/annotation"
	"berth.dev/berth/internal/crdgen/diag"
	"berth.dev/berth/internal/crdgen/openapi"
)

// checkSize reports a CRD that the usual ways of installing it would fail on.
func checkSize(root annotation.Root, crd CRD, report *diag.Report) {
	text, _ := json.Marshal(crd) // Every field of a CRD encodes.
	if len(text) <= applyLimit {
		return
	}
	tell := report.Warnf
	consequence := "`kubectl apply` fails at 262144; use `kubectl apply --server-side`, or"
	switch {
	case len(text) > requestLimit:
		tell = report.Errorf
		consequence = "an API server reads at most 3 MiB;"
	case len(text) > etcdLimit:
		consequence = "`kubectl apply` fails at 262144, and etcd by default at 1.5 MiB;"
	}
	tell(root.At(""), "the CRD %s is %d bytes as JSON, and %s %s; the heaviest paths are %s",
		crd.Metadata.Name, len(text), consequence, trimAdvice, heaviestPaths(crd))
}

// heaviestPaths lists the fields that are most worth trimming, over all versions.
func heaviestPaths(crd CRD) string {
	const shown = 3
	var weights []openapi.Weight
	for _, version := range crd.Spec.Versions {
		for _, weight := range version.Schema.Root.Heaviest(shown) {
			weight.Path = abridge(weight.Path)
			if len(crd.Spec.Versions) > 1 {
				weight.Path += " in " + version.Name
			}
			weights = append(weights, weight)
		}
	}
	slices.SortStableFunc(weights, func(a, b openapi.Weight) int { return b.Bytes - a.Bytes })
	var paths []string
	for _, weight := range weights[:min(shown, len(weights))] {
		paths = append(paths, fmt.Sprintf("%s (%d KiB)", weight.Path, weight.Bytes>>10))
	}
	return strings.Join(paths, ", ")
}

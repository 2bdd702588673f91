// Package routing reads and changes the objects that bring traffic to a slot: Ingresses, and the Gateway API's routes.
//
//	claims.go  which hosts and paths an object takes, and whether two slots take the same
//	canary.go  sending a share of the default slot's traffic to another
package routing

import (
	"berth.dev/berth/internal/base/manifest"
)

const gatewayGroup = "gateway.networking.k8s.io"

func isIngress(doc manifest.Document) bool {
	return doc.Kind == "Ingress" && doc.ID().Group == "networking.k8s.io"
}

// TakesWeights reports whether an object is a route that can share its traffic among backends.
func TakesWeights(doc manifest.Document) bool {
	return (doc.Kind == "HTTPRoute" || doc.Kind == "GRPCRoute") && doc.ID().Group == gatewayGroup
}

package routing

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	networkingv1 "k8s.io/api/networking/v1"
	"sigs.k8s.io/yaml"

	"berth.dev/berth/internal/base/manifest"
)

// Claim is one kind of request that an object takes for its slot.
type Claim struct {
	Request
	Object manifest.ID
	// Slot is the slug of the object's slot.
	Slot string
	// TLS is true if the object itself says that the host is served with TLS.
	TLS bool

	// entrances are the ingress class or the Gateways. With none, the request may come through any.
	entrances []string
}

// Request is what tells one claim from another.
type Request struct {
	// Host is "*" for an object that names none.
	Host, Path string
	// conditions are the headers, the query and the method that a route asks for.
	conditions string
}

// Collides reports whether two claims of one Request reach the same proxy.
func (c Claim) Collides(other Claim) bool {
	if c.entrances == nil || other.entrances == nil || (c.Object.Kind == "Ingress") != (other.Object.Kind == "Ingress") {
		return true
	}
	return slices.ContainsFunc(c.entrances, func(entrance string) bool { return slices.Contains(other.entrances, entrance) })
}

// Address returns the URL that a claim is reached at, or "" if its host is no single name.
func (c Claim) Address() string {
	if strings.Contains(c.Host, "*") {
		return ""
	}
	// A route does not say, and its Gateway is seldom without TLS.
	if c.TLS || c.Object.Kind != "Ingress" {
		return "https://" + c.Host
	}
	return "http://" + c.Host
}

// Claims returns those of an object. namespace is for one that names none.
// What cannot be decoded has none, and the API server will say what is wrong with it.
func Claims(doc manifest.Document, namespace string) []Claim {
	var claims []Claim
	switch {
	case isIngress(doc):
		claims = ingressClaims(doc)
	case TakesWeights(doc):
		claims = routeClaims(doc, cmp.Or(doc.Namespace, namespace))
	}
	for i := range claims {
		claim := &claims[i]
		claim.Object = doc.ID()
		claim.Slot = doc.Slot()
		claim.Host = cmp.Or(strings.ToLower(claim.Host), "*")
		claim.Path = "/" + strings.Trim(claim.Path, "/")
	}
	return claims
}

func ingressClaims(doc manifest.Document) []Claim {
	var ingress networkingv1.Ingress
	// ingress-nginx joins a canary to the Ingress of the same host, as its author means it to.
	if doc.Annotations["nginx.ingress.kubernetes.io/canary"] == "true" || yaml.Unmarshal(doc.Text, &ingress) != nil {
		return nil
	}
	var entrances []string
	if class := ingress.Spec.IngressClassName; class != nil && *class != "" {
		entrances = []string{*class}
	} else if class := doc.Annotations["kubernetes.io/ingress.class"]; class != "" {
		entrances = []string{class}
	}
	var claims []Claim
	for _, rule := range ingress.Spec.Rules {
		paths := []networkingv1.HTTPIngressPath{{}}
		if rule.HTTP != nil {
			paths = rule.HTTP.Paths
		}
		for _, path := range paths {
			claims = append(claims, Claim{Request: Request{Host: rule.Host, Path: path.Path}, TLS: len(ingress.Spec.TLS) > 0, entrances: entrances})
		}
	}
	return claims
}

// route is the part of an HTTPRoute or a GRPCRoute that says what it takes.
type route struct {
	Spec struct {
		Hostnames  []string `json:"hostnames"`
		ParentRefs []struct {
			Kind      string `json:"kind"`
			Namespace string `json:"namespace"`
			Name      string `json:"name"`
		} `json:"parentRefs"`
		Rules []struct {
			Matches []match `json:"matches"`
		} `json:"rules"`
	} `json:"spec"`
}

type match struct {
	Path struct {
		Value string `json:"value"`
	} `json:"path"`
	Headers     []condition `json:"headers"`
	QueryParams []condition `json:"queryParams"`
	// Method is a string in an HTTPRoute, and a service and a method in a GRPCRoute.
	Method json.RawMessage `json:"method"`
}

type condition struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

func (m match) conditions() string {
	var all []string
	for _, header := range m.Headers {
		all = append(all, fmt.Sprintf("header %q %q", strings.ToLower(header.Name), header.Value))
	}
	for _, parameter := range m.QueryParams {
		all = append(all, fmt.Sprintf("query %q %q", parameter.Name, parameter.Value))
	}
	slices.Sort(all)
	return strings.Join(all, " ") + string(m.Method)
}

func routeClaims(doc manifest.Document, namespace string) []Claim {
	var r route
	if yaml.Unmarshal(doc.Text, &r) != nil {
		return nil
	}
	var entrances []string
	for _, parent := range r.Spec.ParentRefs {
		entrances = append(entrances, cmp.Or(parent.Kind, "Gateway")+" "+cmp.Or(parent.Namespace, namespace)+"/"+parent.Name)
	}
	var claims []Claim
	for _, host := range orOneEmpty(r.Spec.Hostnames) {
		for _, rule := range orOneEmpty(r.Spec.Rules) {
			for _, m := range orOneEmpty(rule.Matches) {
				claims = append(claims, Claim{Request: Request{Host: host, Path: m.Path.Value, conditions: m.conditions()}, entrances: entrances})
			}
		}
	}
	return claims
}

// orOneEmpty is for the lists of a route, where no entry means one that matches everything.
func orOneEmpty[T any](list []T) []T {
	if len(list) == 0 {
		return make([]T, 1)
	}
	return list
}

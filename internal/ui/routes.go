package ui

import (
	"cmp"
	"slices"
	"strings"

	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
)

var (
	ingressKind   = schema.GroupKind{Group: networkingv1.GroupName, Kind: "Ingress"}
	httpRouteKind = schema.GroupKind{Group: "gateway.networking.k8s.io", Kind: "HTTPRoute"}
)

func isRoute(kind schema.GroupKind) bool { return kind == ingressKind || kind == httpRouteKind }

// Links holds the addresses at which each slot answers, by the slot's slug.
type Links map[string][]string

// add takes the addresses of an Ingress or an HTTPRoute, except one that holds a Secret's value.
func (l Links) add(route *unstructured.Unstructured, hide func(string) string) {
	slug := cmp.Or(route.GetLabels()[kappctrl.SlotLabel], kappctrl.DefaultSlot)
	for _, address := range addressesOf(route) {
		if hide(address) == address && !slices.Contains(l[slug], address) {
			l[slug] = append(l[slug], address)
		}
	}
}

func addressesOf(route *unstructured.Unstructured) []string {
	var addresses []string
	add := func(scheme, host, path string) {
		// A wildcard is no address, and anything else that is not a host's name could lead anywhere.
		if len(validation.IsDNS1123Subdomain(host)) == 0 {
			addresses = append(addresses, scheme+"://"+host+path)
		}
	}
	if route.GroupVersionKind().GroupKind() == httpRouteKind {
		// Only its Gateway knows whether a route has TLS. One that has usually redirects.
		hosts, _, _ := unstructured.NestedStringSlice(route.Object, "spec", "hostnames")
		for _, host := range hosts {
			add("http", host, "")
		}
		return addresses
	}

	var ingress networkingv1.Ingress
	if runtime.DefaultUnstructuredConverter.FromUnstructured(route.Object, &ingress) != nil {
		return nil
	}
	for _, rule := range ingress.Spec.Rules {
		add(schemeOf(ingress, rule.Host), rule.Host, firstPath(rule))
	}
	return addresses
}

func schemeOf(ingress networkingv1.Ingress, host string) string {
	_, domain, _ := strings.Cut(host, ".")
	for _, tls := range ingress.Spec.TLS {
		if len(tls.Hosts) == 0 || slices.Contains(tls.Hosts, host) || slices.Contains(tls.Hosts, "*."+domain) {
			return "https"
		}
	}
	return "http"
}

// firstPath returns "" for the root, and for a path that is a controller's regular expression.
func firstPath(rule networkingv1.IngressRule) string {
	if rule.HTTP == nil || len(rule.HTTP.Paths) == 0 {
		return ""
	}
	path := rule.HTTP.Paths[0].Path
	if path == "/" || !strings.HasPrefix(path, "/") || strings.ContainsAny(path, `*()[]|?$\`) {
		return ""
	}
	return path
}

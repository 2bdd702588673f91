package crdgen

import (
	"cmp"
	"maps"
	"math"
	"net/url"
	"reflect"
	"regexp"

	"google.golang.org/protobuf/proto"

	"berth.dev/berth/internal/crdgen/annotation"
	"berth.dev/berth/internal/crdgen/diag"
	"berth.dev/berth/internal/crdgen/openapi"
	crdpb "berth.dev/berth/proto/protoc_gen_crd"
)

// conversion tells the API server how to turn one version into another.
type conversion struct {
	Strategy string `json:"strategy" yaml:"strategy"`
	Webhook  struct {
		ReviewVersions []string     `json:"conversionReviewVersions" yaml:"conversionReviewVersions,flow"`
		ClientConfig   clientConfig `json:"clientConfig" yaml:"clientConfig"`
	} `json:"webhook" yaml:"webhook"`
}

type clientConfig struct {
	URL     string            `json:"url,omitempty" yaml:"url,omitempty"`
	Service *serviceReference `json:"service,omitempty" yaml:"service,omitempty"`
}

type serviceReference struct {
	Namespace string `json:"namespace" yaml:"namespace"`
	Name      string `json:"name" yaml:"name"`
	Path      string `json:"path" yaml:"path"`
	Port      int32  `json:"port" yaml:"port"`
}

// conversion returns the webhook that one of the versions declares, or nil.
func (v versions) conversion(report *diag.Report) *conversion {
	var webhook *crdpb.K8SConversionWebhook
	for _, root := range v {
		declared := root.CRD.GetConversionWebhook()
		if declared == nil {
			continue
		}
		if webhook != nil && !proto.Equal(webhook, declared) {
			report.Errorf(root.At("conversion_webhook"), "another version of %s declares another conversion_webhook; declare it once", root.CRD.GetKind())
		}
		checkWebhook(root, report)
		webhook = declared
	}
	if webhook == nil {
		return nil
	}
	result := &conversion{Strategy: "Webhook"}
	result.Webhook.ReviewVersions = []string{"v1"}
	result.Webhook.ClientConfig = clientConfigOf(webhook)
	return result
}

func clientConfigOf(webhook *crdpb.K8SConversionWebhook) clientConfig {
	if webhook.GetUrl() != "" {
		return clientConfig{URL: webhook.GetUrl()}
	}
	return clientConfig{Service: &serviceReference{
		Namespace: webhook.GetServiceNamespace(),
		Name:      webhook.GetServiceName(),
		Path:      cmp.Or(webhook.GetServicePath(), "/convert"),
		Port:      cmp.Or(webhook.GetServicePort(), 443),
	}}
}

// The server wants each segment of a Service's path to be a DNS name.
var servicePathSyntax = regexp.MustCompile(`^(/[a-z0-9]([-.a-z0-9]*[a-z0-9])?)*/?$`)

// checkWebhook reports an address that the API server would refuse.
func checkWebhook(root annotation.Root, report *diag.Report) {
	webhook := root.CRD.GetConversionWebhook()
	at := root.At("conversion_webhook")
	if address := webhook.GetUrl(); address != "" {
		if !proto.Equal(webhook, &crdpb.K8SConversionWebhook{Url: address}) {
			report.Errorf(at, "a conversion_webhook has a url or a service, not both; remove one")
		}
		if !isWebhookURL(address) {
			report.Errorf(at, "Kubernetes refuses this url; write https://HOST/PATH, with no user, query or fragment")
		}
		return
	}
	if webhook.GetServiceNamespace() == "" || webhook.GetServiceName() == "" {
		report.Errorf(at, "a conversion_webhook needs service_namespace and service_name, or else a url")
	}
	if !servicePathSyntax.MatchString(webhook.GetServicePath()) {
		report.Errorf(at, `Kubernetes refuses service_path %q; write lower-case names after slashes, such as "/convert"`, webhook.GetServicePath())
	}
	if port := webhook.GetServicePort(); port < 0 || port > math.MaxUint16 {
		report.Errorf(at, "service_port is %d; write a port from 1 to 65535", port)
	}
}

func isWebhookURL(address string) bool {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme != "https" || parsed.Host == "" {
		return false
	}
	return parsed.User == nil && parsed.RawQuery == "" && parsed.Fragment == ""
}

// warnOfMissingConversion tells of versions whose schemas differ. With no
// webhook, the server converts an object by changing its apiVersion alone.
func warnOfMissingConversion(v versions, crd CRD, report *diag.Report) {
	if crd.Spec.Conversion != nil {
		return
	}
	var stored crdVersion
	for _, version := range crd.Spec.Versions {
		if version.Storage {
			stored = version
		}
	}
	for i, version := range crd.Spec.Versions {
		if !version.Storage && !sameButForDescriptions(version.Schema.Root, stored.Schema.Root) {
			report.Warnf(v[i].At("version"), "the schema of %s differs from that of the storage version %s, and there is no conversion webhook: "+
				"the server will change only an object's apiVersion; add conversion_webhook to the k8s_crd option", version.Name, stored.Name)
		}
	}
}

func sameButForDescriptions(a, b *openapi.Schema) bool {
	if a == nil || b == nil {
		return a == b
	}
	return reflect.DeepEqual(ownConstraints(a), ownConstraints(b)) &&
		sameButForDescriptions(a.Element(), b.Element()) &&
		maps.EqualFunc(a.Properties, b.Properties, sameButForDescriptions)
}

// ownConstraints returns a schema without its description and its children.
func ownConstraints(s *openapi.Schema) openapi.Schema {
	own := *s
	own.Description = ""
	own.Properties = nil
	own.Items = nil
	own.Additional = nil
	return own
}

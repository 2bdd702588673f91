// Package kubetypes knows how Kubernetes' own types are written in a manifest.
// Their proto files describe the wire format, and say nothing of the Go code
// that gives some of them another form in JSON.
//
// FormOf names the messages that are no object, IsInline the fields that add no
// level, and NameOf the fields whose JSON name is not their proto name.
package kubetypes

import (
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
)

// Form is how a manifest writes a message.
type Form int

const (
	// Fields is the usual form: an object with a key for each field.
	Fields Form = iota
	// Quantity is a number, or a string such as "500m".
	Quantity
	// IntOrString is a 32-bit integer or a string.
	IntOrString
	// Time is a string in the form of RFC 3339.
	Time
	// MicroTime is a Time with exactly six decimals.
	MicroTime
	// Duration is a string such as "1h30m".
	Duration
	// RawObject is any object. The message holds its JSON as bytes.
	RawObject
	// RawValue is any JSON value.
	RawValue
	// StringList is a list of strings. The message wraps it in the field `items`.
	StringList
)

const (
	machinery  = "k8s.io.apimachinery.pkg."
	meta       = machinery + "apis.meta.v1."
	extensions = "k8s.io.apiextensions_apiserver.pkg.apis.apiextensions."
	api        = "k8s.io.api."
)

var forms = map[protoreflect.FullName]Form{
	machinery + "api.resource.Quantity":      Quantity,
	machinery + "api.resource.QuantityValue": Quantity,
	machinery + "util.intstr.IntOrString":    IntOrString,
	machinery + "runtime.RawExtension":       RawObject,
	machinery + "runtime.Unknown":            RawObject,
	meta + "Time":                            Time,
	meta + "MicroTime":                       MicroTime,
	meta + "Duration":                        Duration,
	meta + "FieldsV1":                        RawObject,
	meta + "Verbs":                           StringList,
}

// These tables hold in every API group and version, so their keys are short names.
var (
	formsInGroups = map[protoreflect.Name]Form{
		"ExtraValue":                   StringList,
		"AttestationValue":             StringList,
		"JSON":                         RawValue,
		"JSONSchemaPropsOrArray":       RawValue,
		"JSONSchemaPropsOrBool":        RawValue,
		"JSONSchemaPropsOrStringArray": RawValue,
	}
	inlineFields = map[string]bool{
		"ConfigMapEnvSource.localObjectReference":           true,
		"ConfigMapKeySelector.localObjectReference":         true,
		"ConfigMapProjection.localObjectReference":          true,
		"ConfigMapVolumeSource.localObjectReference":        true,
		"DeviceAllocationConfiguration.deviceConfiguration": true,
		"DeviceClaimConfiguration.deviceConfiguration":      true,
		"DeviceClassConfiguration.deviceConfiguration":      true,
		"EphemeralContainer.ephemeralContainerCommon":       true,
		"IngressRule.ingressRuleValue":                      true,
		"NamedRuleWithOperations.ruleWithOperations":        true,
		"PersistentVolumeSpec.persistentVolumeSource":       true,
		"Probe.handler":                          true,
		"RuleWithOperations.rule":                true,
		"SecretEnvSource.localObjectReference":   true,
		"SecretKeySelector.localObjectReference": true,
		"SecretProjection.localObjectReference":  true,
		"Volume.volumeSource":                    true,
	}
	renamedFields = map[string]string{
		"BoundObjectReference.uID":                         "uid",
		"IngressClassParametersReference.aPIGroup":         "apiGroup",
		"JSONSchemaProps.ref":                              "$ref",
		"JSONSchemaProps.schema":                           "$schema",
		"JSONSchemaProps.xKubernetesEmbeddedResource":      "x-kubernetes-embedded-resource",
		"JSONSchemaProps.xKubernetesIntOrString":           "x-kubernetes-int-or-string",
		"JSONSchemaProps.xKubernetesListMapKeys":           "x-kubernetes-list-map-keys",
		"JSONSchemaProps.xKubernetesListType":              "x-kubernetes-list-type",
		"JSONSchemaProps.xKubernetesMapType":               "x-kubernetes-map-type",
		"JSONSchemaProps.xKubernetesPreserveUnknownFields": "x-kubernetes-preserve-unknown-fields",
		"JSONSchemaProps.xKubernetesValidations":           "x-kubernetes-validations",
		"MutatingWebhookConfiguration.Webhooks":            "webhooks",
		"ValidatingWebhookConfiguration.Webhooks":          "webhooks",
		"Validation.Expression":                            "expression",
		"Variable.Expression":                              "expression",
		"Variable.Name":                                    "name",
	}
)

// FormOf returns the form of a message, which may be nil.
func FormOf(message protoreflect.MessageDescriptor) Form {
	switch {
	case message == nil:
		return Fields
	case inGroup(message):
		return formsInGroups[message.Name()]
	default:
		return forms[message.FullName()]
	}
}

// IsInline reports whether a manifest writes the fields of a field's message
// directly in the message that has the field.
func IsInline(field protoreflect.FieldDescriptor) bool {
	holdsOneMessage := field.Message() != nil && field.Cardinality() != protoreflect.Repeated
	return holdsOneMessage && inGroup(field) && inlineFields[shortName(field)]
}

// NameOf returns a field's key in a manifest, if the field is one of Kubernetes' own.
func NameOf(field protoreflect.FieldDescriptor) (string, bool) {
	if !inGroup(field) && !strings.HasPrefix(string(field.FullName()), machinery) {
		return "", false
	}
	if name, ok := renamedFields[shortName(field)]; ok {
		return name, true
	}
	return string(field.Name()), true
}

// inGroup reports whether d belongs to one of Kubernetes' API groups.
func inGroup(d protoreflect.Descriptor) bool {
	name := string(d.FullName())
	return strings.HasPrefix(name, api) || strings.HasPrefix(name, extensions)
}

func shortName(field protoreflect.FieldDescriptor) string {
	return string(field.ContainingMessage().Name() + "." + field.Name())
}

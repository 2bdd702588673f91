package crdgen

import (
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"berth.dev/berth/internal/crdgen/annotation"
	"berth.dev/berth/internal/crdgen/diag"
)

const (
	longestLabel  = 63
	longestDomain = 253
	// approvalKey is what Kubernetes demands of a CRD in one of its own groups.
	approvalKey = "api-approved.kubernetes.io"
)

var (
	labelSyntax          = regexp.MustCompile(`^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$`)
	domainSyntax         = regexp.MustCompile(`^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$`)
	kindSyntax           = regexp.MustCompile(`^[A-Za-z]([-A-Za-z0-9]*[A-Za-z0-9])?$`)
	annotationNameSyntax = regexp.MustCompile(`^[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$`)
	protectedGroup       = regexp.MustCompile(`(^|\.)(k8s|kubernetes)\.io$`)
)

// checkNames reports what the API server would refuse in a CRD's names.
func checkNames(root annotation.Root, report *diag.Report) {
	option := root.CRD
	required := func(field protoreflect.Name, value, example string) bool {
		if value == "" {
			report.Errorf(root.At(field), "the k8s_crd option of %s lacks %s; add it, as in %s: %q", root.Message.Name(), field, field, example)
		}
		return value != ""
	}
	label := func(field protoreflect.Name, value string, index ...int) {
		if !labelSyntax.MatchString(value) {
			report.Errorf(root.At(field, index...), "Kubernetes refuses %s %q; use up to %d lower-case letters, digits and inner hyphens, starting with a letter", field, value, longestLabel)
		}
	}
	lower := strings.ToLower(string(root.Message.Name()))
	if required("api_group", option.GetApiGroup(), "shop.example.com") {
		checkGroup(root, report)
	}
	if required("kind", option.GetKind(), string(root.Message.Name())) {
		checkKind(root, report)
	}
	if required("singular", option.GetSingular(), lower) {
		label("singular", option.GetSingular())
	}
	if required("plural", option.GetPlural(), lower+"s") {
		label("plural", option.GetPlural())
	}
	label("version", root.Version())
	for i, name := range option.GetShortNames() {
		label("short_names", name, i)
	}
	for i, name := range option.GetCategories() {
		label("categories", name, i)
	}
	checkAnnotations(root, report)
}

func checkKind(root annotation.Root, report *diag.Report) {
	// The list's kind must be a label too.
	const longestKind = longestLabel - len("List")
	kind := root.CRD.GetKind()
	if !kindSyntax.MatchString(kind) || len(kind) > longestKind {
		report.Errorf(root.At("kind"), "Kubernetes refuses kind %q; use up to %d letters and digits, starting with a letter", kind, longestKind)
	}
}

func checkGroup(root annotation.Root, report *diag.Report) {
	group := root.CRD.GetApiGroup()
	at := root.At("api_group")
	switch {
	case !domainSyntax.MatchString(group) || !strings.Contains(group, "."):
		report.Errorf(at, `Kubernetes refuses api_group %q; use a lower-case domain name with a dot in it, such as "shop.example.com"`, group)
	case len(root.CRD.GetPlural()+"."+group) > longestDomain:
		report.Errorf(at, "Kubernetes refuses a CRD whose name, PLURAL.API_GROUP, is over %d characters; shorten api_group", longestDomain)
	case protectedGroup.MatchString(group) && !isApproval(root.CRD.GetAnnotations()[approvalKey]):
		report.Errorf(at, "Kubernetes keeps api_group %q for its own APIs; use a domain of yours, or put the URL of the approval in annotations under %q", group, approvalKey)
	}
}

// isApproval takes what the server takes: a URL, or an admission that there is none.
func isApproval(text string) bool {
	if strings.HasPrefix(text, "unapproved") {
		return true
	}
	link, err := url.ParseRequestURI(text)
	return err == nil && link.Host != "" && link.Scheme != ""
}

func checkAnnotations(root annotation.Root, report *diag.Report) {
	for _, key := range slices.Sorted(maps.Keys(root.CRD.GetAnnotations())) {
		if !isAnnotationKey(key) {
			report.Errorf(root.At("annotations"), `Kubernetes refuses the annotation key %q; use a name such as "example.com/owner"`, key)
		}
	}
}

func isAnnotationKey(key string) bool {
	prefix, name, hasPrefix := strings.Cut(key, "/")
	if !hasPrefix {
		return annotationNameSyntax.MatchString(key)
	}
	prefixIsDomain := domainSyntax.MatchString(strings.ToLower(prefix)) && len(prefix) <= longestDomain
	return prefixIsDomain && annotationNameSyntax.MatchString(name)
}

// claims records which message took each resource name in a group. A server
// serves only the first CRD that asks for a name.
type claims map[claim]annotation.Root

type claim struct{ group, name string }

func (c claims) add(root annotation.Root, report *diag.Report) {
	take := func(field protoreflect.Name, name string) {
		key := claim{group: root.CRD.GetApiGroup(), name: name}
		owner, taken := c[key]
		// The versions of one kind share their names.
		if taken && name != "" && groupKindOf(owner) != groupKindOf(root) {
			report.Errorf(root.At(field), "%s already uses the name %q in %s; give each CRD its own", owner.Message.FullName(), name, key.group)
		}
		c[key] = root
	}
	take("plural", root.CRD.GetPlural())
	take("singular", root.CRD.GetSingular())
	for _, name := range root.CRD.GetShortNames() {
		take("short_names", name)
	}
}

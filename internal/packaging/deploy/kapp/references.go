package kapp

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"berth.dev/berth/internal/packaging/cluster/kube"
)

// TemplateRule says where other objects name the versioned objects that it selects.
type TemplateRule struct {
	ResourceMatchers  Matchers `json:"resourceMatchers"`
	AffectedResources struct {
		ObjectReferences []Reference `json:"objectReferences"`
	} `json:"affectedResources"`
}

// Reference is a map that names another object, by the key NameKey or else "name".
type Reference struct {
	Path             Path     `json:"path"`
	NameKey          string   `json:"nameKey"`
	ResourceMatchers Matchers `json:"resourceMatchers"`
}

// Version is a versioned object, under its rendered name, and the name that it has in the cluster.
type Version struct {
	Object *unstructured.Unstructured
	Name   string
}

// Versions are an App's versioned objects, by rendered name.
type Versions map[string][]Version

// Repoint makes an object refer to current versions, and returns their names.
func (c *Config) Repoint(object *unstructured.Unstructured, versions Versions) (names []string, err error) {
	if len(versions) == 0 {
		return nil, nil
	}
	for _, rule := range slices.Concat(builtinReferences, c.TemplateRules) {
		for _, reference := range rule.AffectedResources.ObjectReferences {
			if !reference.ResourceMatchers.Match(object) {
				continue
			}
			for _, path := range reference.Path.Expand(object.Object) {
				site, _ := path.Get(object.Object)
				names = append(names, versions.repoint(site, reference.NameKey, object.GetNamespace(), rule.ResourceMatchers)...)
			}
		}
	}
	explicit, err := versions.repointAnnotations(object)
	return slices.Sorted(slices.Values(append(names, explicit...))), err
}

// repoint rewrites one reference, if it names a version that targets select. namespace is that of the object that holds it.
func (v Versions) repoint(site any, nameKey, namespace string, targets Matchers) []string {
	fields, _ := site.(map[string]any)
	nameKey = cmp.Or(nameKey, "name")
	if stated, ok := fields["namespace"].(string); ok {
		namespace = stated
	}
	// A reference that leaves a field out agrees with any value of it.
	agrees := func(key, want string) bool {
		stated, ok := fields[key].(string)
		return !ok || stated == want
	}
	name, _ := fields[nameKey].(string)
	for _, version := range v[name] {
		target := version.Object
		inReach := target.GetNamespace() == "" || target.GetNamespace() == namespace
		sameType := agrees("kind", target.GetKind()) && agrees("apiVersion", target.GetAPIVersion())
		if inReach && sameType && targets.Match(target) {
			fields[nameKey] = version.Name
			return []string{version.Name}
		}
	}
	return nil
}

// repointAnnotations handles versioned-explicit-ref, by which an object changes
// along with a version that it names in no other way.
func (v Versions) repointAnnotations(object *unstructured.Unstructured) (names []string, err error) {
	for key, value := range object.GetAnnotations() {
		if key != prefix+"versioned-explicit-ref" && !strings.HasPrefix(key, prefix+"versioned-explicit-ref.") {
			continue
		}
		var ref kube.Ref
		if yaml.Unmarshal([]byte(value), &ref) != nil {
			return nil, fmt.Errorf("annotation %s must be YAML with apiVersion, kind, namespace and name", key)
		}
		for _, version := range v[ref.Name] {
			if kube.RefOf(version.Object) == ref {
				ref.Name = version.Name
				text, err := yaml.Marshal(ref)
				if err != nil {
					return nil, err
				}
				NewPath("metadata.annotations").child(key).Set(object.Object, string(text))
				names = append(names, version.Name)
			}
		}
	}
	return names, nil
}

// builtinReferences are the places that kapp knows. To know more would change
// the objects of an App that is taken over from it.
var builtinReferences = func() []TemplateRule {
	var (
		pods     = Kinds("", "Pod")
		apps     = Kinds("kappctrl.k14s.io", "App")
		installs = Kinds("packaging.carvel.dev", "PackageInstall")
	)
	// at returns a reference for each of the paths below root, in the kinds that holders select.
	at := func(holders Matchers, root string, paths ...string) (references []Reference) {
		for _, path := range paths {
			reference := Reference{Path: NewPath(root + path), ResourceMatchers: holders}
			if strings.HasSuffix(path, "volumes.*.secret") {
				reference.NameKey = "secretName"
			}
			references = append(references, reference)
		}
		return references
	}
	inPods := func(paths ...string) []Reference {
		return slices.Concat(at(Workloads, "spec.template.spec.", paths...), at(cronJobs, "spec.jobTemplate.spec.template.spec.", paths...))
	}
	// rule lists where ConfigMaps or Secrets are named. word is how field names spell the kind.
	rule := func(kind, word string, more ...[]Reference) TemplateRule {
		rule := TemplateRule{ResourceMatchers: Kinds("", kind)}
		ref := word + "Ref"
		rule.AffectedResources.ObjectReferences = slices.Concat(slices.Concat(more...),
			inPods("volumes.*."+word, "volumes.*.projected.sources.*."+word,
				"containers.*.envFrom.*."+ref, "containers.*.env.*.valueFrom."+word+"KeyRef",
				"initContainers.*.envFrom.*."+ref, "initContainers.*.env.*.valueFrom."+word+"KeyRef"),
			at(pods, "spec.", "volumes.*."+word),
			at(apps, "spec.", "fetch.*.inline.pathsFrom.*."+ref),
			at(apps, "spec.template.*.", "ytt.inline.pathsFrom.*."+ref, "ytt.valuesFrom.*."+ref, "helmTemplate.valuesFrom.*."+ref, "cue.valuesFrom.*."+ref),
			at(installs, "spec.", "values.*."+ref),
			at(slices.Concat(apps, installs), "spec.", "slots.+.values.*."+ref),
			at(Kinds("packaging.carvel.dev", "PackageRepository"), "spec.", "fetch.inline.pathsFrom.*."+ref))
		return rule
	}
	return []TemplateRule{
		rule("ConfigMap", "configMap"),
		rule("Secret", "secret",
			inPods("imagePullSecrets.*"),
			at(pods, "spec.", "imagePullSecrets.*"),
			at(Kinds("", "ServiceAccount"), "", "imagePullSecrets.*", "secrets.*"),
			at(slices.Concat(apps, installs), "spec.", "cluster.kubeconfigSecretRef"),
			at(apps, "spec.fetch.*.", "imgpkgBundle.secretRef", "http.secretRef", "git.secretRef", "helmChart.repository.secretRef")),
	}
}()

// Package breaking finds the changes to a CRD that would break its stored
// objects or its clients.
//
// Schemas say one thing in many ways: a 64-bit integer's bounds are also a
// pattern, and a oneof is a nest of allOf, oneOf and not. So the keywords of two
// schemas are not compared one by one. The package looks for a value that the
// old schema takes and the new one refuses.
//
//	read.go      reads the old CRDs
//	breaking.go  pairs CRDs and their versions
//	schema.go    walks two schemas side by side
//	sample.go    says whether a schema takes a value
//	bounds.go    picks the numbers, strings and sizes that are worth trying
//	patterns.go  finds a string for each way of matching a set of patterns
//	presence.go  picks the sets of keys that are worth trying
package breaking

import (
	"fmt"
	"slices"

	apiextensions "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// CRD is a CustomResourceDefinition from any source.
type CRD = apiextensions.CustomResourceDefinition

type version = apiextensions.CustomResourceDefinitionVersion

// Change is one thing that breaks.
type Change struct {
	CRD string
	// Version is empty for a change to the whole CRD.
	Version string
	// Path is a field, or empty. Lists and maps add no step to it.
	Path    string
	Message string
}

func (c Change) String() string {
	where := c.CRD
	if c.Version != "" {
		where += " " + c.Version
	}
	if c.Path != "" {
		where += ": " + c.Path
	}
	return where + ": " + c.Message
}

// Compare returns what would break if the CRDs before were replaced by those after.
func Compare(before, after []CRD) []Change {
	c := &comparison{verdicts: map[string]string{}}
	for _, old := range before {
		c.crd = old.Name
		c.version = ""
		i := slices.IndexFunc(after, func(crd CRD) bool { return crd.Name == old.Name })
		if i < 0 {
			c.report("", "is removed: no proto file defines it")
			continue
		}
		c.compareCRD(old.Spec, after[i].Spec)
	}
	return c.changes
}

type comparison struct {
	// crd and version are the ones being compared.
	crd, version string
	changes      []Change
	// verdicts remembers each pair of bounds, since a type's recur at its every use.
	verdicts map[string]string
}

func (c *comparison) report(path, format string, args ...any) {
	c.changes = append(c.changes, Change{CRD: c.crd, Version: c.version, Path: path, Message: fmt.Sprintf(format, args...)})
}

func (c *comparison) compareCRD(before, after apiextensions.CustomResourceDefinitionSpec) {
	if before.Names.Kind != after.Names.Kind {
		c.report("", "its kind changes from %s to %s", before.Names.Kind, after.Names.Kind)
	}
	if before.Scope != after.Scope {
		c.report("", "its scope changes from %s to %s", before.Scope, after.Scope)
	}
	for _, old := range before.Versions {
		c.version = old.Name
		i := slices.IndexFunc(after.Versions, func(v version) bool { return v.Name == old.Name })
		switch {
		case i >= 0:
			c.compareVersion(old, after.Versions[i])
		case old.Served || old.Storage:
			// Dropping a version that was retired in an earlier release is the usual way out.
			c.report("", "the version is removed")
		}
	}
}

func (c *comparison) compareVersion(before, after version) {
	if before.Served && !after.Served {
		c.report("", "the version is no longer served")
	}
	if hasScale(before) && !hasScale(after) {
		c.report("", "the scale subresource is removed")
	}
	for _, field := range before.SelectableFields {
		if !slices.Contains(after.SelectableFields, field) {
			c.report("", "%s is no longer a selectable field", field.JSONPath)
		}
	}
	c.compareSchema("", before.Schema.OpenAPIV3Schema, after.Schema.OpenAPIV3Schema, false)
}

func hasScale(v version) bool { return v.Subresources != nil && v.Subresources.Scale != nil }

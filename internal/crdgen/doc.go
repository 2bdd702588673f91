// Package crdgen turns protobuf messages into CustomResourceDefinitions,
// under one rule: the API server accepts what protojson parses, stores it
// unchanged, and rejects what protojson rejects, as far as a structural schema
// can say so.
//
// Descriptors come from protoc (package plugin) or from source (package compile).
// Build reads each root's options (annotation), checks its names and paths, and
// has buildSchema (schema.go) make the schema of each version in three steps:
//
//  1. What holds of a message wherever it is used is worked out once: message.go
//     and field.go. They read buf.validate rules (bufrules) and markers (marker),
//     and leave values without fields to packages scalar and kubetypes.
//  2. builder.go walks from the root and spells out each use as a schema (openapi).
//     Each of spelling.go, oneof.go, patch.go, topology.go, defaults.go and
//     describe.go adds its part, and budget.go stops a walk that grows too large.
//  3. The rules that take CEL have waited (validations.go, behavior.go). Package
//     celrule rewrites them, and package apiserver admits those that a server will take.
//
// build.go then joins the versions of a kind into one CRD (versions.go,
// conversion.go), and Encode prints it. Every fault goes to one report (diag).
// values.go and slots.go make a package's values schema with the same builder.
//
// Three packages build on this one: objects checks objects against the same
// descriptors, breaking compares CRDs, and gotypes writes Go for an operator.
package crdgen

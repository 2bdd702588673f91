// Package crdgen turns protobuf messages into CustomResourceDefinitions,
// under one rule: the API server accepts what protojson parses, stores it
// unchanged, and rejects what protojson rejects, as far as a structural schema
// can say so.
//
// Descriptors come from protoc (package plugin) or from source (package compile).
// Build then reads each root's options (annotation), checks its names and paths,
// and walks its fields into a schema (openapi), leaving scalars and well-known
// types to package scalar. Every fault goes to one report (diag). Encode prints the
// result. Package objects checks objects against the same descriptors.
package crdgen

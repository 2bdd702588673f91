// Package crdpb is the Go form of protoc-gen-crd's options, as a module that
// requires only protobuf. Operators use it to keep berth's own requirements out
// of their go.mod, by passing this to protoc-gen-go:
//
//	Mprotoc_gen_crd/options.proto=berth.dev/berth/proto/options
//
// It is the same code as berth.dev/berth/proto/protoc_gen_crd. Protobuf lets a
// program register a file only once, so a program links one or the other.
package crdpb

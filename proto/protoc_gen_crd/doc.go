// Package crdpb is the Go form of protoc-gen-crd's options. Code that
// protoc-gen-go makes from an annotated file imports it.
//
// It links only protobuf, but its module is berth's, with all of berth's
// requirements. The module berth.dev/berth/proto/options is the same code without them.
package crdpb

//go:generate ../../.tools/conda/bin/protoc -I.. --plugin=../../.tools/go/bin/protoc-gen-go --go_out=../.. --go_opt=module=berth.dev/berth protoc_gen_crd/options.proto github.com/yandex/protoc-gen-crd/library/go/k8s/protoc_gen_crd/proto/crd.proto
//go:generate cp crd.pb.go options.pb.go ../options/

package crdgen_test

import (
	"testing"

	"google.golang.org/protobuf/reflect/protoreflect"

	"berth.dev/berth/internal/crdgen"
	"berth.dev/berth/internal/crdgen/objects"
)

func TestServerAndValidateAgreeWithProtojson(t *testing.T) {
	t.Parallel()
	// Package objects imports protoschema, so only this external test can hand it in.
	crdgen.CompareWithProtojson(t, func(file protoreflect.FileDescriptor, object string) error {
		_, err := objects.Validate([]protoreflect.FileDescriptor{file}, objects.Input{Name: "object.json", Data: []byte(object)})
		return err
	})
}

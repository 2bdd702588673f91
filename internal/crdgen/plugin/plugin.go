// Package plugin speaks the protocol of protoc's and buf's code generators. It
// does without protogen for CRDs, because that demands a Go package of every file.
//
// plugin.go answers a request, and parameters.go reads --crd_opt and places the files.
package plugin

import (
	"errors"
	"fmt"
	"io"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/pluginpb"

	"berth.dev/berth/internal/base/bounded"
	"berth.dev/berth/internal/crdgen"
	"berth.dev/berth/internal/crdgen/diag"
	"berth.dev/berth/internal/crdgen/gotypes"
)

// maxRequestSize bounds the descriptors of all the files of one run, with their imports and comments.
const maxRequestSize = 256 << 20

// Serve answers one request. Faults in the user's files go into the response,
// so an error means that the exchange itself failed.
func Serve(in io.Reader, out, warnings io.Writer) error {
	wire, err := bounded.Read(in, maxRequestSize)
	if err != nil {
		return fmt.Errorf("reading the request on standard input: %w", err)
	}
	request := &pluginpb.CodeGeneratorRequest{}
	// Extensions stay unparsed until package annotation reads them.
	if err := (proto.UnmarshalOptions{Resolver: &protoregistry.Types{}}).Unmarshal(wire, request); err != nil {
		return fmt.Errorf("standard input is not a request from protoc or buf: %w", err)
	}
	response := &pluginpb.CodeGeneratorResponse{
		SupportedFeatures: new(uint64(pluginpb.CodeGeneratorResponse_FEATURE_PROTO3_OPTIONAL | pluginpb.CodeGeneratorResponse_FEATURE_SUPPORTS_EDITIONS)),
		MinimumEdition:    new(int32(descriptorpb.Edition_EDITION_PROTO2)),
		MaximumEdition:    new(int32(descriptorpb.Edition_EDITION_2024)),
	}
	var report diag.Report
	response.File, err = generate(request, &report)
	if err != nil {
		response.Error = new(err.Error())
	}
	for _, warning := range report.Warnings {
		fmt.Fprintf(warnings, "%s: warning: %s\n", warning.Position, warning.Message)
	}
	wire, err = proto.Marshal(response)
	if err != nil {
		return err
	}
	_, err = out.Write(wire)
	return err
}

func generate(request *pluginpb.CodeGeneratorRequest, report *diag.Report) ([]*pluginpb.CodeGeneratorResponse_File, error) {
	p, err := parseParameters(request.GetParameter())
	if err != nil {
		return nil, err
	}
	sources, err := sourcesOf(request)
	if err != nil {
		return nil, err
	}
	var files []*pluginpb.CodeGeneratorResponse_File
	for _, output := range crdgen.Build(sources, p.options, report) {
		name, err := p.fileName(output)
		if err != nil {
			return nil, err
		}
		text, err := crdgen.Encode(p.options, output)
		if err != nil {
			return nil, err
		}
		files = append(files, &pluginpb.CodeGeneratorResponse_File{Name: &name, Content: new(string(text))})
	}
	if err := report.Err(); err != nil || !p.goTypes {
		return files, err
	}
	goFiles, err := generateGo(request, p, report)
	if err != nil {
		return nil, err
	}
	return append(files, goFiles...), nil
}

func generateGo(request *pluginpb.CodeGeneratorRequest, p *parameters, report *diag.Report) ([]*pluginpb.CodeGeneratorResponse_File, error) {
	request.Parameter = new(p.placement())
	response, err := gotypes.Generate(request, p.options, report)
	if err != nil {
		return nil, err
	}
	if response.Error != nil {
		return nil, errors.New(response.GetError())
	}
	return response.GetFile(), report.Err()
}

// sourcesOf returns the files that were named on the command line.
func sourcesOf(request *pluginpb.CodeGeneratorRequest) ([]protoreflect.FileDescriptor, error) {
	var registry protoregistry.Files
	for _, source := range request.GetProtoFile() { // Imports come first.
		file, err := protodesc.NewFile(source, &registry)
		if err == nil {
			err = registry.RegisterFile(file)
		}
		if err != nil {
			return nil, diag.Diagnostic{Position: diag.Position{File: source.GetName()}, Message: err.Error()}
		}
	}
	var sources []protoreflect.FileDescriptor
	for _, path := range request.GetFileToGenerate() {
		file, err := registry.FindFileByPath(path)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		sources = append(sources, file)
	}
	return sources, nil
}

// Package objects checks Kubernetes objects by reading them as protobuf, which
// sees what a CRD cannot: below a recursion cut, inside an Any, and all of a
// schemaless resource.
package objects

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/dynamicpb"

	"berth.dev/berth/internal/base/suggest"
	"berth.dev/berth/internal/crdgen/annotation"
	"berth.dev/berth/internal/crdgen/diag"
)

// Input is a stream of YAML or JSON documents.
type Input struct {
	Name string
	Data []byte
}

// Result is what Validate found in valid input.
type Result struct {
	// Checked objects are of a kind that the proto files define. Skipped ones are not.
	Checked, Skipped int
	documents        []*yaml.Node
}

// Stripped prints every document, without client-only fields and fake merge keys.
func (r Result) Stripped() ([]byte, error) {
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	for _, document := range r.documents {
		if err := encoder.Encode(document); err != nil {
			return nil, err
		}
	}
	err := encoder.Close()
	return out.Bytes(), err
}

// Validate checks each object whose kind one of the files defines. The error
// lists every fault by place and path, and never quotes a value.
func Validate(files []protoreflect.FileDescriptor, inputs ...Input) (Result, error) {
	v, err := newValidator(files)
	if err != nil {
		return Result{}, err
	}
	for _, input := range inputs {
		documents, err := parse(input)
		if err != nil {
			return Result{}, err
		}
		for _, document := range documents {
			v.object(input.Name, document.Content[0])
		}
		v.result.documents = append(v.result.documents, documents...)
	}
	if err := v.report.Err(); err != nil {
		return Result{}, err
	}
	if v.result.Checked == 0 {
		return Result{}, fmt.Errorf("nothing was checked: no object is of the kind %s", strings.Join(v.kindNames(), " or "))
	}
	return v.result, nil
}

type validator struct {
	// roots are by API group, then kind.
	roots  map[string]map[string]annotation.Root
	types  *dynamicpb.Types
	report diag.Report
	result Result
}

func newValidator(files []protoreflect.FileDescriptor) (*validator, error) {
	var registry protoregistry.Files
	v := &validator{roots: map[string]map[string]annotation.Root{}}
	for _, file := range files {
		if err := register(&registry, file); err != nil {
			return nil, err
		}
		for _, root := range annotation.Roots(file) {
			group := root.CRD.GetApiGroup()
			if v.roots[group] == nil {
				v.roots[group] = map[string]annotation.Root{}
			}
			v.roots[group][root.CRD.GetKind()] = root
		}
	}
	if len(v.roots) == 0 {
		return nil, errors.New("no message in the proto files has the option (protoc_gen_crd.k8s_crd), so there is nothing to check against")
	}
	v.types = dynamicpb.NewTypes(&registry)
	return v, nil
}

func register(registry *protoregistry.Files, file protoreflect.FileDescriptor) error {
	if _, err := registry.FindFileByPath(file.Path()); err == nil {
		return nil
	}
	for i := range file.Imports().Len() {
		if err := register(registry, file.Imports().Get(i).FileDescriptor); err != nil {
			return err
		}
	}
	return registry.RegisterFile(file)
}

func (v *validator) kindNames() []string {
	var names []string
	for group, kinds := range v.roots {
		for kind := range kinds {
			names = append(names, kind+"."+group)
		}
	}
	slices.Sort(names)
	return names
}

func (v *validator) object(file string, node *yaml.Node) {
	apiVersion, kind := text(node, "apiVersion"), text(node, "kind")
	at := diag.Position{File: file, Line: node.Line, Column: node.Column}
	group, version, _ := strings.Cut(apiVersion, "/")
	root, known := v.roots[group][kind]
	switch items := child(node, "items"); {
	case apiVersion == "" || kind == "":
		v.report.Errorf(at, "this is not a Kubernetes object: it needs an apiVersion and a kind")
	case known && version != root.Version():
		v.report.Errorf(at, "%s has no version %q; write apiVersion: %s/%s", kind, version, group, root.Version())
	case known:
		v.result.Checked++
		name := strings.TrimSpace(kind + " " + text(child(node, "metadata"), "name"))
		walker{v, file, name}.message(node, root.Message, "")
	case strings.HasSuffix(kind, "List") && items != nil && items.Kind == yaml.SequenceNode:
		for _, item := range items.Content {
			v.object(file, item)
		}
	case v.roots[group] != nil:
		v.report.Errorf(at, "the proto files define no kind %q in %s%s", kind, group, suggest.Hint(kind, slices.Collect(maps.Keys(v.roots[group]))))
	default:
		v.result.Skipped++
	}
}

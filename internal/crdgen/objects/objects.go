// Package objects checks Kubernetes objects by reading them as protobuf, which
// sees what a CRD cannot: below a recursion cut, inside an Any, and all of a
// schemaless resource.
//
//	objects.go     matches each object to the message of its kind and version
//	document.go    copies a parsed document so that fields can be stripped from it
//	walk.go        follows an object's structure, and fills in a message
//	keys.go        finds the field that a key names, and conflicts between keys
//	value.go       reads one value, as protojson does
//	kubernetes.go  reads Kubernetes' own types, as a manifest writes them
//	defaults.go    fills in what the server would
//	rules.go       runs protovalidate on the message, and places each violation
package objects

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"buf.build/go/protovalidate"
	"go.yaml.in/yaml/v3"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/dynamicpb"

	"berth.dev/berth/internal/base/suggest"
	"berth.dev/berth/internal/base/yamldoc"
	"berth.dev/berth/internal/crdgen"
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
// lists every fault by place and path. Only a rule's own message can quote a value.
func Validate(files []protoreflect.FileDescriptor, options crdgen.Options, inputs ...Input) (Result, error) {
	v, err := newValidator(files, options)
	if err != nil {
		return Result{}, err
	}
	for _, input := range inputs {
		documents, err := parse(input.Data)
		if err != nil {
			return Result{}, yamldoc.In(input.Name, err)
		}
		for _, document := range documents {
			v.object(input.Name, document)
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

// versions are the messages of one kind, by the version's name.
type versions map[string]annotation.Root

type validator struct {
	options crdgen.Options
	// kinds are by API group, then kind.
	kinds    map[string]map[string]versions
	types    *dynamicpb.Types
	rules    protovalidate.Validator
	defaults *crdgen.Defaults
	report   diag.Report
	result   Result
}

func newValidator(files []protoreflect.FileDescriptor, options crdgen.Options) (*validator, error) {
	var registry protoregistry.Files
	v := &validator{
		options:  options,
		kinds:    map[string]map[string]versions{},
		defaults: crdgen.NewDefaults(options),
	}
	for _, file := range files {
		if err := register(&registry, file); err != nil {
			return nil, err
		}
		for _, root := range annotation.Roots(file) {
			v.addRoot(root)
		}
	}
	if len(v.kinds) == 0 {
		return nil, errors.New("no message in the proto files has the option (protoc_gen_crd.k8s_crd), so there is nothing to check against")
	}
	v.types = dynamicpb.NewTypes(&registry)
	var err error
	// The resolver finds predefined rules, which are extensions in the user's files.
	v.rules, err = protovalidate.New(protovalidate.WithExtensionTypeResolver(v.types))
	return v, err
}

func (v *validator) addRoot(root annotation.Root) {
	group := root.CRD.GetApiGroup()
	kind := root.CRD.GetKind()
	if v.kinds[group] == nil {
		v.kinds[group] = map[string]versions{}
	}
	if v.kinds[group][kind] == nil {
		v.kinds[group][kind] = versions{}
	}
	v.kinds[group][kind][root.Version()] = root
}

// register adds a file after the files that it imports.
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
	for group, kinds := range v.kinds {
		for kind := range kinds {
			names = append(names, kind+"."+group)
		}
	}
	slices.Sort(names)
	return names
}

// object checks a document, or an item of a List.
func (v *validator) object(file string, node *yaml.Node) {
	apiVersion := yamldoc.Scalar(node, "apiVersion")
	kind := yamldoc.Scalar(node, "kind")
	group, version, _ := strings.Cut(apiVersion, "/")
	known := v.kinds[group][kind]
	root, hasVersion := known[version]
	items := yamldoc.Lookup(node, "items")
	isList := strings.HasSuffix(kind, "List") && items != nil && items.Kind == yaml.SequenceNode

	at := diag.Position{File: file, Line: node.Line, Column: node.Column}
	switch {
	case apiVersion == "" || kind == "":
		v.report.Errorf(at, "this is not a Kubernetes object: it needs an apiVersion and a kind")
	case hasVersion && crdgen.IsServed(root):
		v.result.Checked++
		v.check(file, node, root)
	case known != nil:
		v.report.Errorf(at, "%s serves no version %q%s", kind, version, known.advice())
	case isList:
		for _, item := range items.Content {
			v.object(file, item)
		}
	case v.kinds[group] != nil:
		hint := suggest.Hint(kind, slices.Collect(maps.Keys(v.kinds[group])))
		v.report.Errorf(at, "the proto files define no kind %q in %s%s", kind, group, hint)
	default:
		v.result.Skipped++
	}
}

// advice names the served versions, as a clause of an error.
func (known versions) advice() string {
	var served []string
	for name, root := range known {
		if crdgen.IsServed(root) {
			served = append(served, root.CRD.GetApiGroup()+"/"+name)
		}
	}
	if served == nil {
		return ""
	}
	slices.Sort(served)
	return "; write apiVersion: " + strings.Join(served, " or ")
}

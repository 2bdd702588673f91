package gotypes

import (
	"path"
	"slices"
	"strings"

	"google.golang.org/protobuf/compiler/protogen"
	"google.golang.org/protobuf/reflect/protoreflect"

	"berth.dev/berth/internal/crdgen"
	"berth.dev/berth/internal/crdgen/annotation"
	"berth.dev/berth/internal/crdgen/diag"
)

// kind is one version of one kind, as kind.go.tmpl reads it.
type kind struct {
	annotation.Root
	// Name is the Go type that protoc-gen-go gives the root message.
	Name    string
	Options crdgen.Options
	// Parts are spec and status, which the object holds as fields of its own.
	Parts []*protogen.Field
	// HasRest is true if the root message has other fields too.
	HasRest bool

	// Kubernetes are Kubernetes' own messages, where a field of the user's holds one.
	Kubernetes []*protogen.Message
	ClientOnly []*protogen.Field
	// Walked are the messages whose JSON is not protojson's: those two sorts, and all above them.
	Walked []protoreflect.FullName
}

func newKind(root annotation.Root, message *protogen.Message, options crdgen.Options) *kind {
	k := &kind{Root: root, Name: message.GoIdent.GoName, Options: options}
	for _, field := range message.Fields {
		switch {
		case isPart(field.Desc):
			k.Parts = append(k.Parts, field)
		case !crdgen.IsEnvelope(field.Desc.JSONName()):
			k.HasRest = true
		}
	}
	k.findDepartures(message)
	return k
}

func isPart(field protoreflect.FieldDescriptor) bool {
	holdsOneMessage := field.Message() != nil && field.Cardinality() != protoreflect.Repeated
	inOneof := field.ContainingOneof() != nil && !field.ContainingOneof().IsSynthetic()
	return holdsOneMessage && !inOneof && (field.Name() == "spec" || field.Name() == "status")
}

// elementOf returns the message of a field, of its items or of its map's values, or nil.
func elementOf(field *protogen.Field) *protogen.Message {
	if field.Desc.IsMap() {
		return field.Message.Fields[1].Message
	}
	return field.Message
}

func isKubernetes(message *protogen.Message) bool {
	return strings.HasPrefix(string(message.Desc.FullName()), "k8s.io.")
}

// kubernetesTypeOf returns Kubernetes' own Go type for one of its messages. Its
// proto files are imported by the path of the Go package that they lie in.
func kubernetesTypeOf(message *protogen.Message) protogen.GoIdent {
	folder := path.Dir(message.Desc.ParentFile().Path())
	return protogen.GoImportPath(folder).Ident(string(message.Desc.Name()))
}

// findDepartures lists where protojson would write an object otherwise than the schema says.
func (k *kind) findDepartures(root *protogen.Message) {
	// holders has, for each message below the root, the messages that hold it.
	holders := map[*protogen.Message][]*protogen.Message{root: nil}
	var departing []*protogen.Message
	for pending := []*protogen.Message{root}; len(pending) > 0; pending = pending[1:] {
		message := pending[0]
		if isKubernetes(message) {
			k.Kubernetes = append(k.Kubernetes, message)
			departing = append(departing, message)
			continue
		}
		for _, field := range message.Fields {
			if annotation.OfField(field.Desc).ClientOnly {
				k.ClientOnly = append(k.ClientOnly, field)
				departing = append(departing, message)
			}
			element := elementOf(field)
			if element == nil {
				continue
			}
			if _, visited := holders[element]; !visited {
				pending = append(pending, element)
			}
			holders[element] = append(holders[element], message)
		}
	}
	for ; len(departing) > 0; departing = departing[1:] {
		if name := departing[0].Desc.FullName(); !slices.Contains(k.Walked, name) {
			k.Walked = append(k.Walked, name)
			departing = append(departing, holders[departing[0]]...)
		}
	}
	slices.Sort(k.Walked)
}

// sharedNames are the names that package.go.txt exports.
var sharedNames = []string{"AddToScheme", "SchemeBuilder", "KubernetesType", "ToKubernetes", "FromKubernetes"}

// check reports what would not compile, or would panic.
func (k *kind) check(taken map[string]bool, report *diag.Report) {
	ownNames := []string{k.Name + "Object", k.Name + "ObjectList", k.Name + "GroupVersionKind"}
	for _, name := range append(ownNames, sharedNames...) {
		if taken[name] {
			report.Errorf(k.At(""), "go-types needs the Go name %s, which a message or an enum has; rename that one", name)
		}
	}
	for _, message := range k.Kubernetes {
		// These lack the method ProtoMessage, so protobuf panics on any file that uses one.
		if strings.HasPrefix(string(message.GoIdent.GoImportPath), "k8s.io/") {
			file := message.Desc.ParentFile().Path()
			report.Errorf(k.At(""), "Kubernetes' Go types are not protobuf messages, so %s needs a Go package of your own; "+
				"compile it with protoc-gen-go, and pass M%s=YOUR/PACKAGE to both plugins", file, file)
		}
	}
}

// messagesByName returns a file's messages, nested ones too.
func messagesByName(file *protogen.File) map[protoreflect.FullName]*protogen.Message {
	messages := map[protoreflect.FullName]*protogen.Message{}
	for pending := slices.Clone(file.Messages); len(pending) > 0; pending = pending[1:] {
		messages[pending[0].Desc.FullName()] = pending[0]
		pending = append(pending, pending[0].Messages...)
	}
	return messages
}

// goNamesIn returns the types that protoc-gen-go declares in a Go package.
func goNamesIn(plugin *protogen.Plugin, importPath protogen.GoImportPath) map[string]bool {
	names := map[string]bool{}
	for _, file := range plugin.Files {
		if file.GoImportPath != importPath {
			continue
		}
		enums := slices.Clone(file.Enums)
		for _, message := range messagesByName(file) {
			names[message.GoIdent.GoName] = true
			enums = append(enums, message.Enums...)
		}
		for _, enum := range enums {
			names[enum.GoIdent.GoName] = true
		}
	}
	return names
}

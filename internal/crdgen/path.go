package crdgen

import (
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
)

// fieldPath says where a walk is. The zero value is the root.
type fieldPath struct {
	// name is the path in proto names. Lists and maps add no step.
	name  string
	depth uint
	// inCollection says that the path passes through a list or a map.
	inCollection bool
}

// child returns the path of a field of the message at p.
func (p fieldPath) child(field protoreflect.Name) fieldPath {
	p.name = strings.TrimPrefix(p.name+"."+string(field), ".")
	p.depth++
	return p
}

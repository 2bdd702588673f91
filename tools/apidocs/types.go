package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"reflect"
	"strings"
)

// apiType is a type that one of the API's packages declares.
type apiType struct {
	name        string
	description string
	// group is the API group's folder under api/.
	group string
	// isKind is true of a type that is an object of its own, such as App.
	isKind bool
	// definition is what follows the name in the declaration.
	definition ast.Expr
}

// field is a field as users write it in YAML.
type field struct {
	name        string
	description string
	required    bool
	goType      ast.Expr
}

// apiTypes holds the types of all groups by name.
type apiTypes map[string]apiType

// readTypes parses the Go files of each group under dir.
func readTypes(dir string) (apiTypes, error) {
	paths, err := filepath.Glob(filepath.Join(dir, "*", "v*", "*.go"))
	if err != nil {
		return nil, err
	}
	types := apiTypes{}
	for _, path := range paths {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments)
		if err != nil {
			return nil, err
		}
		group := filepath.Base(filepath.Dir(filepath.Dir(path)))
		for _, declared := range declaredTypes(file, group) {
			if _, taken := types[declared.name]; taken {
				return nil, fmt.Errorf("%s: two groups declare %s, and the reference links to types by name: rename one", path, declared.name)
			}
			types[declared.name] = declared
		}
	}
	return types, nil
}

func declaredTypes(file *ast.File, group string) []apiType {
	var types []apiType
	for _, declaration := range file.Decls {
		general, ok := declaration.(*ast.GenDecl)
		if !ok || general.Tok != token.TYPE {
			continue
		}
		for _, spec := range general.Specs {
			spec := spec.(*ast.TypeSpec)
			types = append(types, apiType{
				name:        spec.Name.Name,
				description: prose(general.Doc),
				group:       group,
				isKind:      hasMarker(general.Doc, "kubebuilder:object:root") && !strings.HasSuffix(spec.Name.Name, "List"),
				definition:  spec.Type,
			})
		}
	}
	return types
}

// fields returns the fields of a struct, with those of inlined structs in their
// place. It leaves out apiVersion, kind and metadata, which every object has.
func (types apiTypes) fields(name string) []field {
	definition, ok := types[name].definition.(*ast.StructType)
	if !ok {
		return nil
	}
	var fields []field
	for _, declared := range definition.Fields.List {
		if len(declared.Names) == 0 {
			fields = append(fields, types.fields(typeName(declared.Type))...)
			continue
		}
		if declared.Tag == nil {
			continue
		}
		tag := reflect.StructTag(strings.Trim(declared.Tag.Value, "`")).Get("json")
		jsonName, options, _ := strings.Cut(tag, ",")
		if jsonName == "-" {
			continue
		}
		optional := strings.Contains(options, "omit") || hasMarker(declared.Doc, "optional")
		fields = append(fields, field{
			name:        jsonName,
			description: prose(declared.Doc),
			required:    !optional,
			goType:      declared.Type,
		})
	}
	return fields
}

// typeName returns the name of the type inside any pointer, list or map, without its package.
func typeName(goType ast.Expr) string {
	switch goType := goType.(type) {
	case *ast.StarExpr:
		return typeName(goType.X)
	case *ast.ArrayType:
		return typeName(goType.Elt)
	case *ast.MapType:
		return typeName(goType.Value)
	case *ast.SelectorExpr:
		return goType.Sel.Name
	case *ast.Ident:
		return goType.Name
	}
	return ""
}

// prose returns a doc comment on one line, without controller-gen's markers.
func prose(comment *ast.CommentGroup) string {
	var words []string
	for line := range strings.Lines(comment.Text()) {
		if !strings.HasPrefix(line, "+") {
			words = append(words, strings.Fields(line)...)
		}
	}
	return strings.Join(words, " ")
}

func hasMarker(comment *ast.CommentGroup, marker string) bool {
	return strings.Contains("\n"+comment.Text(), "\n+"+marker)
}

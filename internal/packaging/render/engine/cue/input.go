package cue

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/parser"
	"cuelang.org/go/encoding/yaml"

	"berth.dev/berth/internal/packaging/render/values"
)

// unify puts each document of a values file at the step's input expression.
func (s Step) unify(runtime *cue.Context, value cue.Value, file values.File) (cue.Value, error) {
	decoder := yaml.NewDecoder(file.Name, bytes.NewReader(file.Text))
	for {
		syntax, err := decoder.Extract()
		if errors.Is(err, io.EOF) {
			return value, nil
		}
		if err != nil {
			return value, err
		}
		data := runtime.BuildExpr(syntax)
		if data.Kind() != cue.StructKind && data.Err() == nil {
			continue // an empty document
		}
		at, err := s.inputPath(runtime, data)
		if err != nil {
			return value, fmt.Errorf("inputExpression %q is neither labels, such as \"values:\", nor an expression that gives one: %w", s.InputExpression, err)
		}
		value = value.FillPath(at, data)
	}
}

// inputPath reads labels such as `a: b:`, or an expression that is evaluated against the data.
func (s Step) inputPath(runtime *cue.Context, data cue.Value) (cue.Path, error) {
	expression := strings.TrimSpace(s.InputExpression)
	if expression == "" {
		return cue.MakePath(), nil
	}
	if !strings.HasSuffix(expression, ":") {
		expression = "(" + expression + "):"
	}
	syntax, err := parser.ParseExpr("inputExpression", "{"+expression+" _}")
	if err != nil {
		return cue.Path{}, err
	}
	var selectors []cue.Selector
	for field := onlyField(syntax); field != nil; field = onlyField(field.Value) {
		selector, err := selectorOf(runtime, field.Label, data)
		if err != nil {
			return cue.Path{}, err
		}
		selectors = append(selectors, selector)
	}
	return cue.MakePath(selectors...), nil
}

func onlyField(syntax ast.Expr) *ast.Field {
	if literal, ok := syntax.(*ast.StructLit); ok && len(literal.Elts) == 1 {
		field, _ := literal.Elts[0].(*ast.Field)
		return field
	}
	return nil
}

func selectorOf(runtime *cue.Context, label ast.Label, data cue.Value) (cue.Selector, error) {
	if identifier, ok := label.(*ast.Ident); ok {
		return cue.Label(identifier), nil
	}
	computed, ok := label.(ast.Expr)
	if !ok {
		return cue.Selector{}, errors.New("a pattern is no label")
	}
	name, err := runtime.BuildExpr(computed, cue.Scope(data), cue.InferBuiltins(true)).String()
	return cue.Str(name), err
}

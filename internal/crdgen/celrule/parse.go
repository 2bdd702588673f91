package celrule

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"sync"

	pvcel "buf.build/go/protovalidate/cel"
	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/parser"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// bareParser expands no macro, so that has() and all() stay calls and can be printed again.
var bareParser = sync.OnceValues(func() (*parser.Parser, error) {
	return parser.NewParser(parser.EnableOptionalSyntax(true), parser.EnableIdentEscapeSyntax(true))
})

var protovalidateEnv = sync.OnceValues(func() (*cel.Env, error) {
	return cel.NewEnv(cel.Lib(pvcel.NewLibrary()), cel.Variable("rule", cel.DynType), cel.Variable("rules", cel.DynType))
})

// CheckSyntax reports why a text is not CEL.
func (t *Translator) CheckSyntax(source string) error {
	_, err := t.parse(source)
	return err
}

func (t *Translator) parse(source string) (*ast.AST, error) {
	if tree, ok := t.trees[source]; ok {
		return tree, nil
	}
	p, err := bareParser()
	if err != nil {
		return nil, err
	}
	tree, faults := p.Parse(common.NewTextSource(source))
	if all := faults.GetErrors(); len(all) > 0 {
		return nil, errors.New(all[0].Message)
	}
	t.trees[source] = tree
	return tree, nil
}

// tidy removes needless parentheses.
func (t *Translator) tidy(source string) (string, error) {
	tree, err := t.parse(source)
	if err != nil {
		return "", err
	}
	return parser.Unparse(tree.Expr(), tree.SourceInfo(), parser.WrapOnColumn(math.MaxInt32))
}

// checked is what protovalidate's compiler says of a rule.
type checked struct {
	givesString bool
	constants   types.Provider
	err         error
}

// check compiles a rule as protovalidate would, with `this` of the value's type.
func (t *Translator) check(source string, this Value) checked {
	thisType, file := typeOf(this)
	cacheKey := thisType.String() + " " + file.Path() + " " + source
	result, ok := t.checks[cacheKey]
	if !ok {
		result = compile(source, thisType, file)
		t.checks[cacheKey] = result
	}
	return result
}

func typeOf(v Value) (*cel.Type, protoreflect.FileDescriptor) {
	if v.Field == nil {
		return cel.ObjectType(string(v.Root.FullName())), v.Root.ParentFile()
	}
	field := v.Field
	if v.IsElement {
		field = v.element()
	}
	return pvcel.ProtoFieldToType(field, false, v.IsElement), field.ParentFile()
}

func compile(source string, this *cel.Type, file protoreflect.FileDescriptor) checked {
	env, err := protovalidateEnv()
	if err == nil {
		env, err = env.Extend(cel.TypeDescs(withImports(file, map[string]bool{})...), cel.Variable("this", this))
	}
	if err != nil {
		return checked{err: err}
	}
	tree, issues := env.Compile(source)
	if issues.Err() != nil {
		return checked{err: fmt.Errorf("protovalidate cannot compile it: %s", issues.Errors()[0].Message)}
	}
	output := tree.OutputType()
	if !output.IsExactType(cel.BoolType) && !output.IsExactType(cel.StringType) {
		return checked{err: fmt.Errorf("it gives a %s; make it give a bool or a string", output)}
	}
	return checked{givesString: output.IsExactType(cel.StringType), constants: env.CELTypeProvider()}
}

// withImports lists a file and all that it imports, as cel.TypeDescs takes them.
func withImports(file protoreflect.FileDescriptor, seen map[string]bool) []any {
	if seen[file.Path()] {
		return nil
	}
	seen[file.Path()] = true
	var files []any
	for i := range file.Imports().Len() {
		files = append(files, withImports(file.Imports().Get(i).FileDescriptor, seen)...)
	}
	return append(files, file)
}

// oneLine joins the lines of a message, since the server allows no line break in one.
func oneLine(message string) string { return strings.Join(strings.Fields(message), " ") }

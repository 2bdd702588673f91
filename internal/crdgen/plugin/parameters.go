package plugin

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/spf13/pflag"
	"google.golang.org/protobuf/types/descriptorpb"

	"berth.dev/berth/internal/base/suggest"
	"berth.dev/berth/internal/crdgen"
	"berth.dev/berth/internal/crdgen/diag"
)

// parameters is what --crd_opt says.
type parameters struct {
	options       crdgen.Options
	paths, module string
	goTypes       bool
	// importPaths overrides go_package, by proto file.
	importPaths map[string]string
}

const sourceRelative = "source_relative"

func (p *parameters) flags() *pflag.FlagSet {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	p.options.Bind(flags)
	flags.StringVar(&p.paths, "paths", "import", "write under the Go import path, or beside the source with source_relative")
	flags.StringVar(&p.module, "module", "", "remove this `PREFIX` from the Go import path")
	flags.BoolVar(&p.goTypes, "go-types", false, "also write Go types for controller-runtime, beside those of protoc-gen-go")
	return flags
}

// Usage lists the parameters.
func Usage() string {
	var usage strings.Builder
	new(parameters).flags().VisitAll(func(flag *pflag.Flag) {
		value, text := pflag.UnquoteUsage(flag)
		fmt.Fprintf(&usage, "  %-28s%s\n", flag.Name+"="+cmp.Or(value, "true"), strings.ReplaceAll(text, "--", ""))
	})
	return usage.String()
}

func parseParameters(text string) (*parameters, error) {
	p := &parameters{importPaths: map[string]string{}}
	flags := p.flags()
	for parameter := range strings.SplitSeq(text, ",") {
		if err := p.set(flags, strings.TrimSpace(parameter)); err != nil {
			return nil, err
		}
	}
	return p, p.check()
}

// set takes one NAME=VALUE, or a NAME alone for a switch.
func (p *parameters) set(flags *pflag.FlagSet, parameter string) error {
	name, value, hasValue := strings.Cut(parameter, "=")
	// Any plugin made with protogen takes annotate_code.
	if name == "" || name == "annotate_code" {
		return nil
	}
	if file, isMapping := strings.CutPrefix(name, "M"); isMapping {
		p.importPaths[file] = value
		return nil
	}
	flag := flags.Lookup(name)
	if flag == nil {
		var known []string
		flags.VisitAll(func(flag *pflag.Flag) { known = append(known, flag.Name) })
		return fmt.Errorf("unknown option %q%s", name, suggest.Hint(name, known))
	}
	if !hasValue {
		value = flag.NoOptDefVal
	}
	if flag.Value.Set(value) != nil {
		return fmt.Errorf("the option %s cannot be %q; %s", name, value, expected(flag))
	}
	return nil
}

func expected(flag *pflag.Flag) string {
	if flag.NoOptDefVal != "" {
		return "write true or false"
	}
	return "write a whole number, 0 or more"
}

func (p *parameters) check() error {
	switch {
	case p.paths != "import" && p.paths != sourceRelative:
		return fmt.Errorf("the option paths cannot be %q; write import or source_relative", p.paths)
	case p.paths == sourceRelative && p.module != "":
		return errors.New("module excludes paths=source_relative: choose one")
	case p.goTypes && p.options.Client:
		return errors.New("go-types excludes client-schema, since the types are for an API server: run once for each")
	default:
		return p.options.Check()
	}
}

// placement returns the parameters that decide where protoc-gen-go writes.
func (p *parameters) placement() string {
	placement := []string{"paths=" + p.paths}
	if p.module != "" {
		placement = append(placement, "module="+p.module)
	}
	for file, importPath := range p.importPaths {
		placement = append(placement, "M"+file+"="+importPath)
	}
	return strings.Join(placement, ",")
}

// fileName places an output as protoc-gen-go would.
func (p *parameters) fileName(output crdgen.Output) (string, error) {
	name := output.FileName(p.options)
	source := output.Source.Path()
	if p.paths == sourceRelative {
		return name, nil
	}
	fail := func(format string, args ...any) (string, error) {
		return "", diag.Diagnostic{Position: diag.Position{File: source}, Message: fmt.Sprintf(format, args...)}
	}
	// Both may end in ";name", which is the Go package's name.
	mapped, _, _ := strings.Cut(p.importPaths[source], ";")
	declared, _, _ := strings.Cut(output.Source.Options().(*descriptorpb.FileOptions).GetGoPackage(), ";")
	folder := cmp.Or(mapped, declared)
	if folder == "" {
		return fail("there is no go_package to place the output by; pass --crd_opt=paths=source_relative, or M%s=IMPORT/PATH", source)
	}
	name = path.Join(folder, path.Base(name))
	if p.module == "" {
		return name, nil
	}
	if inside, ok := strings.CutPrefix(name, p.module+"/"); ok {
		return inside, nil
	}
	return fail("the Go import path %q is outside module=%s; change one of them", folder, p.module)
}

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
	// importPaths overrides go_package, by proto file.
	importPaths map[string]string
}

const sourceRelative = "source_relative"

func (p *parameters) flags() *pflag.FlagSet {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	p.options.Bind(flags)
	flags.StringVar(&p.paths, "paths", "import", "write under the Go import path, or beside the source with source_relative")
	flags.StringVar(&p.module, "module", "", "remove this `PREFIX` from the Go import path")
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
		name, value, hasValue := strings.Cut(strings.TrimSpace(parameter), "=")
		switch flag := flags.Lookup(name); {
		case name == "" || name == "annotate_code": // Any plugin made with protogen takes the latter.
		case strings.HasPrefix(name, "M"):
			p.importPaths[name[1:]] = value
		case flag == nil:
			var known []string
			flags.VisitAll(func(flag *pflag.Flag) { known = append(known, flag.Name) })
			return nil, fmt.Errorf("unknown option %q%s", name, suggest.Hint(name, known))
		default:
			if !hasValue {
				value = flag.NoOptDefVal
			}
			if flag.Value.Set(value) != nil {
				return nil, fmt.Errorf("the option %s cannot be %q; %s", name, value, expected(flag))
			}
		}
	}
	return p, p.check()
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
	default:
		return p.options.Check()
	}
}

// fileName places an output as protoc-gen-go would.
func (p *parameters) fileName(output crdgen.Output) (string, error) {
	name, source := output.FileName(p.options), output.Source.Path()
	if p.paths == sourceRelative {
		return name, nil
	}
	fail := func(format string, args ...any) (string, error) {
		return "", diag.Diagnostic{Position: diag.Position{File: source}, Message: fmt.Sprintf(format, args...)}
	}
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

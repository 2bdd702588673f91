package cli

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"berth.dev/berth/internal/base/yamldoc"
	"berth.dev/berth/internal/cli/input"
	"berth.dev/berth/internal/crdgen"
	"berth.dev/berth/internal/crdgen/compile"
	"berth.dev/berth/internal/crdgen/objects"
)

type crdValidateFlags struct {
	objectFiles []string
	importPaths []string
	options     crdgen.Options
	strip       bool
}

func newCRDValidate(streams Streams) *cobra.Command {
	var flags crdValidateFlags
	cmd := &cobra.Command{
		Use:   "validate -f OBJECTS FILE.proto...",
		Short: "Check objects by parsing them as protobuf, and against their rules",
		Long: `Check objects by parsing them as protobuf, and then with protovalidate. This sees
what a CRD cannot: below a recursion cut, inside an Any, and all of a schemaless
resource. Objects of other API groups are passed over.`,
		Example: `  berth crd validate -f shop.yaml shop.proto
  kustomize build . | berth crd validate -f - --strip-client-fields shop.proto | kubectl apply -f -`,
		Args: needProtoFiles,
		RunE: func(cmd *cobra.Command, paths []string) error {
			inputs, err := readCRDObjects(flags.objectFiles, streams.In)
			if err != nil {
				return err
			}
			files, err := compile.Files(cmd.Context(), paths, flags.importPaths)
			if err != nil {
				return err
			}
			result, err := objects.Validate(files, flags.options, inputs...)
			if err != nil {
				return err
			}
			return flags.print(streams.Out, result)
		},
	}
	bindProtoPath(cmd, &flags.importPaths)
	cmd.Flags().StringArrayVarP(&flags.objectFiles, "file", "f", nil, "read objects from `FILE`, or standard input with -; may be repeated")
	cmd.Flags().BoolVar(&flags.strip, "strip-client-fields", false, "print the objects without client-only fields and fake merge keys")
	cmd.Flags().BoolVar(&flags.options.Markers, "markers", false, "fill in the defaults of +kubebuilder markers before checking rules")
	cmd.Flags().BoolVar(&flags.options.ProtojsonKubernetesTypes, "protojson-kubernetes-types", false, "read Kubernetes' own types as protojson writes them, and not as a manifest does")
	return cmd
}

func (f crdValidateFlags) print(out io.Writer, result objects.Result) error {
	if !f.strip {
		_, err := fmt.Fprintf(out, "%d valid, %d of other kinds not checked\n", result.Checked, result.Skipped)
		return err
	}
	text, err := result.Stripped()
	if err != nil {
		return err
	}
	_, err = out.Write(text)
	return err
}

func readCRDObjects(paths []string, stdin io.Reader) ([]objects.Input, error) {
	if len(paths) == 0 {
		return nil, errors.New("name the objects to check with -f FILE, or -f - for standard input")
	}
	var inputs []objects.Input
	for _, path := range paths {
		name, data, err := readFileOrStdin(path, stdin)
		if err != nil {
			return nil, err
		}
		inputs = append(inputs, objects.Input{Name: name, Data: data})
	}
	return inputs, nil
}

// readFileOrStdin reads a file of YAML, and returns the name that messages give it.
func readFileOrStdin(path string, stdin io.Reader) (name string, data []byte, err error) {
	name = "stdin"
	from := stdin
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return "", nil, err
		}
		defer file.Close()
		name = path
		from = file
	}
	data, err = input.ReadBounded(from)
	if err != nil {
		return "", nil, yamldoc.In(name, err)
	}
	return name, data, nil
}

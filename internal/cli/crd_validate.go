package cli

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"berth.dev/berth/internal/crdgen/compile"
	"berth.dev/berth/internal/crdgen/objects"
)

func newCRDValidate(streams Streams) *cobra.Command {
	var objectFiles, importPaths []string
	var strip bool
	cmd := &cobra.Command{
		Use:   "validate -f OBJECTS FILE.proto...",
		Short: "Check objects by parsing them as protobuf",
		Long: `Check objects by parsing them as protobuf. This sees what a CRD cannot: below a
recursion cut, inside an Any, and all of a schemaless resource. Objects of other
API groups are passed over.`,
		Example: `  berth crd validate -f shop.yaml shop.proto
  kustomize build . | berth crd validate -f - --strip-client-fields shop.proto | kubectl apply -f -`,
		Args: needProtoFiles,
		RunE: func(cmd *cobra.Command, paths []string) error {
			inputs, err := readCRDObjects(objectFiles, streams.In)
			if err != nil {
				return err
			}
			files, err := compile.Files(cmd.Context(), paths, importPaths)
			if err != nil {
				return err
			}
			result, err := objects.Validate(files, inputs...)
			if err != nil {
				return err
			}
			text := fmt.Appendf(nil, "%d valid, %d of other kinds not checked\n", result.Checked, result.Skipped)
			if strip {
				if text, err = result.Stripped(); err != nil {
					return err
				}
			}
			_, err = streams.Out.Write(text)
			return err
		},
	}
	bindProtoPath(cmd, &importPaths)
	cmd.Flags().StringArrayVarP(&objectFiles, "file", "f", nil, "read objects from `FILE`, or standard input with -; may be repeated")
	cmd.Flags().BoolVar(&strip, "strip-client-fields", false, "print the objects without client-only fields and fake merge keys")
	return cmd
}

func readCRDObjects(paths []string, stdin io.Reader) ([]objects.Input, error) {
	if len(paths) == 0 {
		return nil, errors.New("name the objects to check with -f FILE, or -f - for standard input")
	}
	var inputs []objects.Input
	for _, path := range paths {
		input := objects.Input{Name: path}
		var err error
		if path == "-" {
			input.Name = "stdin"
			input.Data, err = io.ReadAll(stdin)
		} else {
			input.Data, err = os.ReadFile(path)
		}
		if err != nil {
			return nil, err
		}
		inputs = append(inputs, input)
	}
	return inputs, nil
}

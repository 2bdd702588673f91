package cli

import (
	"fmt"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/reflect/protoreflect"

	"berth.dev/berth/internal/crdgen"
	"berth.dev/berth/internal/crdgen/compile"
	"berth.dev/berth/internal/crdgen/diag"
)

type crdFlags struct {
	options      crdgen.Options
	importPaths  []string
	outDir       string
	valuesSchema string
}

func newCRD(streams Streams) *cobra.Command {
	var flags crdFlags
	cmd := &cobra.Command{
		Use:   "crd FILE.proto...",
		Short: "Turn protobuf messages into CRDs, or into a package's values schema",
		Long: `Print a CustomResourceDefinition for each message with the option
(protoc_gen_crd.k8s_crd). No protoc is needed: the options file,
buf/validate/validate.proto and google/api/field_behavior.proto are built in.`,
		Example: `  berth crd shop.proto | kubectl apply -f -
  berth crd --client-schema -I api --out-dir overlays api/shop.proto
  berth crd --values-schema Values values.proto`,
		Args: needProtoFiles,
		RunE: func(cmd *cobra.Command, paths []string) error {
			if err := flags.options.Check(); err != nil {
				return err
			}
			files, err := compile.Files(cmd.Context(), paths, flags.importPaths)
			if err != nil {
				return err
			}
			var report diag.Report
			text, err := flags.generate(files, cmd.Flags().Changed("values-schema"), &report)
			for _, warning := range report.Warnings {
				streams.warn(warning.Error())
			}
			if err == nil {
				_, err = streams.Out.Write(text)
			}
			return err
		},
	}
	flags.options.Bind(cmd.Flags())
	bindProtoPath(cmd, &flags.importPaths)
	cmd.Flags().StringVar(&flags.outDir, "out-dir", "", "write a file for each proto file into `DIR`, and print nothing")
	cmd.Flags().StringVar(&flags.valuesSchema, "values-schema", "", "print a Package's valuesSchema for `MESSAGE`, which needs no k8s_crd option")
	for _, other := range []string{"client-schema", "schemaless", "strict-schema", "out-dir"} {
		cmd.MarkFlagsMutuallyExclusive("values-schema", other)
	}
	cmd.AddCommand(newCRDValidate(streams), newCRDBreaking(streams))
	return cmd
}

// generate returns what to print.
func (f crdFlags) generate(files []protoreflect.FileDescriptor, forValues bool, report *diag.Report) ([]byte, error) {
	if forValues {
		return crdgen.ValuesSchema(files, f.valuesSchema, f.options, report)
	}
	outputs := crdgen.Build(files, f.options, report)
	if err := report.Err(); err != nil {
		return nil, err
	}
	if f.outDir != "" {
		return nil, crdgen.WriteFiles(f.outDir, f.options, outputs)
	}
	return crdgen.Encode(f.options, outputs...)
}

func bindProtoPath(cmd *cobra.Command, importPaths *[]string) {
	cmd.Flags().StringArrayVarP(importPaths, "proto-path", "I", nil, "look for imports in `DIR`; may be repeated (default: the current folder, then each file's own)")
}

func needProtoFiles(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return fmt.Errorf("name at least one proto file\n  see `%s --help`", cmd.CommandPath())
	}
	return nil
}

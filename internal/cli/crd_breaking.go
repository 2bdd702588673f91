package cli

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"berth.dev/berth/internal/base/yamldoc"
	"berth.dev/berth/internal/crdgen"
	"berth.dev/berth/internal/crdgen/breaking"
	"berth.dev/berth/internal/crdgen/compile"
	"berth.dev/berth/internal/crdgen/diag"
)

// cannotCompare is the exit code of an error, since 1 means that something breaks.
const cannotCompare = 2

type crdBreakingFlags struct {
	options     crdgen.Options
	importPaths []string
}

func newCRDBreaking(streams Streams) *cobra.Command {
	var flags crdBreakingFlags
	cmd := &cobra.Command{
		Use:   "breaking OLD.crd.yaml NEW.proto...",
		Short: "List the changes to a CRD that would break its objects or its clients",
		Long: `Build CRDs from the proto files, and list each path of the old CRDs that is
removed, retyped, newly required or more tightly bounded. Pass the options that
you build with. OLD may be - for standard input.

The exit code is 0 if nothing breaks, 1 if something does, and 2 if the files
cannot be compared.`,
		Example: `  berth crd breaking shop.crd.yaml shop.proto
  kubectl get crd storefronts.shop.example.com -o yaml | berth crd breaking - shop.proto`,
		RunE: func(cmd *cobra.Command, args []string) error {
			changes, err := flags.compare(cmd, args, streams.In)
			if err != nil {
				return exitError{code: cannotCompare, err: err}
			}
			if len(changes) == 0 {
				_, err := fmt.Fprintln(streams.Out, "nothing breaks")
				return err
			}
			for _, change := range changes {
				fmt.Fprintln(streams.Out, change)
			}
			return exitError{code: 1}
		},
	}
	flags.options.Bind(cmd.Flags())
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return exitError{code: cannotCompare, err: cmd.Root().FlagErrorFunc()(cmd, err)}
	})
	bindProtoPath(cmd, &flags.importPaths)
	return cmd
}

func (f *crdBreakingFlags) compare(cmd *cobra.Command, args []string, stdin io.Reader) ([]breaking.Change, error) {
	if len(args) < 2 {
		return nil, errors.New("name the old CRD's file, and then at least one proto file\n  see `berth crd breaking --help`")
	}
	if err := f.options.Check(); err != nil {
		return nil, err
	}
	name, data, err := readFileOrStdin(args[0], stdin)
	if err != nil {
		return nil, err
	}
	before, err := breaking.Read(data)
	if err != nil {
		return nil, yamldoc.In(name, err)
	}
	files, err := compile.Files(cmd.Context(), args[1:], f.importPaths)
	if err != nil {
		return nil, err
	}
	// Warnings about the new CRDs are for `berth crd` to give.
	var report diag.Report
	outputs := crdgen.Build(files, f.options, &report)
	if err := report.Err(); err != nil {
		return nil, err
	}
	after, err := breaking.FromOutputs(outputs)
	if err != nil {
		return nil, err
	}
	return breaking.Compare(before, after), nil
}

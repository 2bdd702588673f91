package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"berth.dev/berth/internal/cli/importer"
	"berth.dev/berth/internal/packaging/deploy/helmrelease"
)

func newImport(streams Streams) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "import",
		Short: "Print the App that stands for a release of Helm's or Flux's",
		Long: `Print the App that stands for a release of Helm's or Flux's, with a Secret of its
values. It only reads. The App takes the release over when it is first deployed.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newImportHelm(streams), newImportFlux(streams))
	return cmd
}

// importFlags are those that both imports take.
type importFlags struct {
	kubeconfig kubeconfigFlags
	namespace  string
	account    string
}

func (f *importFlags) register(cmd *cobra.Command) {
	f.kubeconfig.register(cmd)
	cmd.Flags().StringVarP(&f.namespace, "namespace", "n", "", "the release's `NAMESPACE` (default the context's)")
	cmd.Flags().StringVar(&f.account, "service-account", "deployer", "the `NAME` of the service account that the controller is to deploy as")
}

// printImports prints all of them or, with an error, none.
func printImports(streams Streams, imports ...*importer.Import) error {
	var out bytes.Buffer
	for _, imported := range imports {
		text, err := imported.YAML()
		if err != nil {
			return fmt.Errorf("%s: %w", imported.From, err)
		}
		out.Write(text)
		for _, omission := range imported.Omissions {
			streams.warn(imported.From + ": not carried over: " + omission)
		}
	}
	_, err := out.WriteTo(streams.Out)
	return err
}

type importHelmCommand struct {
	importFlags
	streams    Streams
	repository string
}

func newImportHelm(streams Streams) *cobra.Command {
	c := &importHelmCommand{streams: streams}
	cmd := &cobra.Command{
		Use:   "helm NAME --repo URL",
		Short: "Print the App and the values Secret of a Helm release",
		Long: `Print the App and the values Secret that stand for a Helm release. Helm does not
record where a chart came from, so --repo must say. The output holds the
release's values in the clear.`,
		Example: `  berth import helm shop -n demo --repo https://charts.example.com > shop.yaml
  berth diff -f shop.yaml

  berth import helm shop -n demo --repo oci://registry.example.com/charts`,
		Args: withUsage(cobra.ExactArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error { return c.run(cmd.Context(), args[0]) },
	}
	c.register(cmd)
	cmd.Flags().StringVar(&c.repository, "repo", "", "the `URL` of the chart's repository, or oci://HOST/PATH without the chart's name")
	return cmd
}

func (c *importHelmCommand) run(ctx context.Context, name string) error {
	if !strings.Contains(c.repository, "://") {
		return errors.New("--repo: give the URL of the chart's repository, which Helm does not record; `helm repo list` shows those that you use")
	}
	cluster, err := c.kubeconfig.connect(ctx)
	if err != nil {
		return err
	}
	records := helmrelease.Records{Namespace: cmp.Or(c.namespace, cluster.namespace), Name: name}
	release, err := records.Find(ctx, cluster.client)
	if err != nil {
		return err
	}
	if release == nil {
		return fmt.Errorf("there is no Helm release %s; see `helm list -n %s`", records, records.Namespace)
	}
	if err := release.CheckFlux(ctx, cluster.client); err != nil {
		c.streams.warn(err.Error())
	}
	imported, err := importer.FromHelm(release, c.repository, c.account)
	if err != nil {
		return err
	}
	return printImports(c.streams, imported)
}

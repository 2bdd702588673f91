package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/cli/importer"
	"berth.dev/berth/internal/cli/input"
	"berth.dev/berth/internal/packaging/cluster/kube"
	"berth.dev/berth/internal/packaging/deploy/helmrelease"
)

type importFluxCommand struct {
	importFlags
	streams       Streams
	files         []string
	allNamespaces bool

	// given are the objects of the files.
	given []unstructured.Unstructured
	// connect reaches the cluster, which files that hold everything do not need.
	connect func() (*liveCluster, error)
}

func newImportFlux(streams Streams) *cobra.Command {
	c := &importFluxCommand{streams: streams}
	cmd := &cobra.Command{
		Use:   "flux [NAME]",
		Short: "Print the Apps and the values Secrets of Flux's HelmReleases",
		Long: `Print the App and the values Secret that stand for each of Flux's HelmReleases,
and list each field that could not be carried over. They are read from the
cluster, or from files. A source that the files lack is read from the cluster.`,
		Example: `  berth import flux shop -n demo > shop.yaml
  berth import flux -A
  kustomize build apps/production | berth import flux -f -`,
		Args: withUsage(cobra.MaximumNArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error { return c.run(cmd.Context(), args) },
	}
	c.register(cmd)
	cmd.Flags().StringArrayVarP(&c.files, "file", "f", nil, "read HelmReleases and their sources from this `FILE`, folder or - (repeatable)")
	cmd.Flags().BoolVarP(&c.allNamespaces, "all-namespaces", "A", false, "import the HelmReleases of every namespace of the cluster")
	cmd.MarkFlagsMutuallyExclusive("file", "all-namespaces")
	return cmd
}

func (c *importFluxCommand) run(ctx context.Context, names []string) error {
	c.connect = sync.OnceValues(func() (*liveCluster, error) { return c.kubeconfig.connect(ctx) })
	releases, err := c.helmReleases(ctx)
	if err != nil {
		return err
	}
	if len(names) > 0 {
		releases = slices.DeleteFunc(releases, func(release unstructured.Unstructured) bool { return release.GetName() != names[0] })
	}
	if len(releases) == 0 {
		return fmt.Errorf("found no %s; check the name and the namespace, or give -A or -f FILE", helmReleaseNamed(names))
	}
	var imports []*importer.Import
	var errs []error
	find := func(id manifest.ID) (*unstructured.Unstructured, error) { return c.findSource(ctx, id) }
	for i := range releases {
		imported, err := importer.FromFlux(&releases[i], find, c.account)
		imports = append(imports, imported)
		errs = append(errs, err)
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	return printImports(c.streams, imports...)
}

func helmReleaseNamed(names []string) string {
	if len(names) == 0 {
		return "HelmRelease"
	}
	return "HelmRelease " + names[0]
}

func (c *importFluxCommand) helmReleases(ctx context.Context) ([]unstructured.Unstructured, error) {
	if len(c.files) > 0 {
		return c.readFiles()
	}
	cluster, err := c.connect()
	if err != nil {
		return nil, err
	}
	resource, err := cluster.client.AnyVersion(ctx, helmrelease.FluxKind)
	if err != nil {
		return nil, err
	}
	namespace := cmp.Or(c.namespace, cluster.namespace)
	if c.allNamespaces {
		namespace = metav1.NamespaceAll
	}
	return cluster.client.List(ctx, resource, namespace, "")
}

// readFiles keeps the objects of the files, and returns the HelmReleases among them.
func (c *importFluxCommand) readFiles() ([]unstructured.Unstructured, error) {
	stream, err := input.ReadDocuments(c.files, c.streams.In)
	if err != nil {
		return nil, err
	}
	namespace := c.namespace
	if namespace == "" {
		// Files can be imported with no kubeconfig at all.
		_, namespace, _ = c.kubeconfig.load()
	}
	var releases []unstructured.Unstructured
	for _, doc := range stream {
		if !doc.IsObject() {
			continue
		}
		object, err := doc.Unstructured()
		if err != nil {
			return nil, err
		}
		object.SetNamespace(cmp.Or(doc.Namespace, namespace, metav1.NamespaceDefault))
		c.given = append(c.given, *object)
		if kube.RefOf(object).GroupKind() == helmrelease.FluxKind {
			releases = append(releases, *object)
		}
	}
	return releases, nil
}

func (c *importFluxCommand) findSource(ctx context.Context, id manifest.ID) (*unstructured.Unstructured, error) {
	for i := range c.given {
		if kube.RefOf(&c.given[i]).ID() == id {
			return &c.given[i], nil
		}
	}
	cluster, err := c.connect()
	if err != nil {
		return nil, fmt.Errorf("it is not in the files, and %w", err)
	}
	resource, err := cluster.client.AnyVersion(ctx, schema.GroupKind{Group: id.Group, Kind: id.Kind})
	if errors.Is(err, kube.ErrNotServed) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return cluster.client.Get(ctx, kube.Ref{APIVersion: resource.GroupVersion().String(), Kind: id.Kind, Namespace: id.Namespace, Name: id.Name})
}

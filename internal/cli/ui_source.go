package cli

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"strings"

	"k8s.io/client-go/tools/clientcmd"

	"berth.dev/berth/internal/cli/local"
	"berth.dev/berth/internal/fleet"
	"berth.dev/berth/internal/packaging/render"
	"berth.dev/berth/internal/ui"
)

// fromFiles renders at once, so that bad input ends the command as it ends `berth render`.
func (c *uiCommand) fromFiles(ctx context.Context, args []string) (ui.Source, error) {
	c.inputs.request.Trace = true
	plan, err := c.inputs.render(ctx, c.streams, args)
	if err != nil {
		return nil, err
	}
	var renders []ui.Render
	for _, app := range plan.Apps {
		renders = append(renders, pageRender(app))
	}
	return ui.FromFiles(strings.Join(append(args, c.inputs.request.Files...), ", "), renders)
}

func (c *uiCommand) fromCluster(ctx context.Context) (ui.Source, error) {
	// Connecting fills in the context's namespace.
	namespace := c.inputs.request.Namespace
	if err := c.inputs.connect(ctx); err != nil {
		return nil, err
	}
	cluster, err := c.inputs.fleet()
	if err != nil {
		return nil, err
	}
	if namespace == "" && !cluster.MayListAll(ctx) {
		namespace = c.inputs.request.Namespace
		c.streams.warn("you may not list installs in every namespace, so the page shows " + namespace + " alone; -n chooses another")
	}
	title := cmp.Or(c.inputs.kubeconfig.contextName(), "this cluster")
	if namespace != "" {
		title += ", namespace " + namespace
	}
	return ui.FromCluster(ctx, ui.ClusterOptions{Title: title, Cluster: cluster, Namespace: namespace, Render: c.renderLive}), nil
}

// renderLive renders a cluster's App here, as `berth diff` would.
func (c *uiCommand) renderLive(ctx context.Context, found fleet.Resources) (ui.Render, error) {
	// An install that has no App yet is rendered itself, which shows why.
	text, err := json.Marshal(found.Install)
	if found.App != nil {
		text, err = json.Marshal(found.App)
	}
	if err != nil {
		return ui.Render{}, err
	}
	inputs := c.inputs.inputFlags
	inputs.request.Files = []string{"-"}
	inputs.request.Trace = true
	plan, err := inputs.plan(ctx, Streams{In: bytes.NewReader(text), Out: io.Discard, Err: io.Discard}, nil)
	if err != nil {
		return ui.Render{}, err
	}
	plan.Pipeline.TolerateSlotFailures = true
	run := plan.Pipeline.Renderer
	plan.Pipeline.Renderer = func(ctx context.Context, in render.Inputs) (render.Result, error) {
		result, err := run(ctx, in)
		// Someone else's templates read the cluster here with this user's rights.
		// Looking up a tag would let them send what they read to a registry.
		result.UnresolvedImages = nil
		return result, err
	}
	// The error names a place in text that the user has never seen.
	plan.Apps[0].Position = ""
	if err := plan.Render(ctx); err != nil {
		return ui.Render{}, err
	}
	return pageRender(plan.Apps[0]), nil
}

func pageRender(app *local.App) ui.Render {
	shown := ui.Render{App: app.Inputs.App, Sources: app.Fetched, Result: app.Result, Warnings: app.Warnings}
	if app.Package != nil {
		shown.Package = app.Package.Spec.RefName
		shown.Version = app.Package.Spec.Version
	}
	return shown
}

// contextName returns the name of the context in use, or "" inside a pod.
func (f *kubeconfigFlags) contextName() string {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = f.file
	kubeconfig, err := rules.Load()
	if err != nil {
		return f.context
	}
	return cmp.Or(f.context, kubeconfig.CurrentContext)
}

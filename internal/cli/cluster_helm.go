package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/packaging/cluster/kube"
	"berth.dev/berth/internal/packaging/deploy"
	"berth.dev/berth/internal/packaging/deploy/revision"
)

const lifecycleFlag = "helm-lifecycle"

// registerHelmInstall adds the flags by which diff and apply treat a chart as `helm upgrade --install` does.
func (f *clusterInputs) registerHelmInstall(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.request.HelmLifecycle, lifecycleFlag, true, "treat a bare chart as Helm does: run its hooks, answer its lookups, take over its release")
	cmd.Flags().BoolVar(&f.createNamespace, "create-namespace", false, "create the App's namespace if it is missing; it is not deleted with the App")
	checkArgs := cmd.Args
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 && cmd.Flags().Changed(lifecycleFlag) {
			return errors.New("--" + lifecycleFlag + " is for a bare chart; in an App, set helmTemplate.lifecycle")
		}
		return checkArgs(cmd, args)
	}
}

// findMissingNamespace notes whether --create-namespace has anything to do for an App.
func (f *clusterInputs) findMissingNamespace(ctx context.Context, app *placedApp) error {
	if !f.createNamespace || app.inventory.Stored() {
		return nil
	}
	live, err := app.Client.Get(ctx, namespaceRef(app))
	// Someone who may not read namespaces was given this one.
	if apierrors.IsForbidden(err) {
		return nil
	}
	app.lacksNamespace = live == nil
	return err
}

func namespaceRef(app *placedApp) kube.Ref {
	return kube.Ref{APIVersion: "v1", Kind: kube.Namespace.Kind, Name: app.Namespace}
}

// showMissingNamespace adds the namespace to what is printed of a plan, unless the App renders it.
func showMissingNamespace(app *placedApp, plan *deploy.Plan) {
	id := namespaceRef(app).ID()
	for _, change := range plan.Changes {
		if change.ID == id {
			app.lacksNamespace = false
		}
	}
	if app.lacksNamespace {
		creation := deploy.Change{ID: id, Slot: kappctrl.DefaultSlot, Action: deploy.Create}
		plan.Changes = append([]deploy.Change{creation}, plan.Changes...)
	}
}

// createMissingNamespace creates a namespace that belongs to no App, as Helm does.
func createMissingNamespace(ctx context.Context, app *placedApp) error {
	if !app.lacksNamespace {
		return nil
	}
	ref := namespaceRef(app)
	namespace := &unstructured.Unstructured{}
	namespace.SetGroupVersionKind(ref.GroupVersionKind())
	namespace.SetName(ref.Name)
	// Helm sets this label, and network policies have come to select by it.
	namespace.SetLabels(map[string]string{"name": ref.Name})
	if _, err := app.Client.Create(ctx, namespace); err != nil && !apierrors.IsAlreadyExists(err) {
		return fmt.Errorf("--create-namespace: %w", err)
	}
	return nil
}

// notesOf returns the NOTES.txt of a revision's default slot. The revision may be nil.
func notesOf(deployed *revision.Revision) string {
	if deployed == nil {
		return ""
	}
	return strings.Join(deployed.Helm.Notes(kappctrl.DefaultSlot), "\n\n")
}

// storedNotes returns the notes of an App's latest revision. Someone who may not read Secrets gets none.
func storedNotes(ctx context.Context, app *placedApp) string {
	if len(app.resource.Spec.Template) > 0 && !app.resource.UsesHelmLifecycle() {
		return ""
	}
	latest, _ := app.Revisions.Latest(ctx)
	return notesOf(latest)
}

func printNotes(w io.Writer, notes string) {
	if notes != "" {
		fmt.Fprintf(w, "\n%s\n%s\n", paint(w, bold, "NOTES:"), notes)
	}
}

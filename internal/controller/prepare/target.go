package prepare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/transport"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/packaging/cluster/kube"
	"berth.dev/berth/internal/packaging/deploy"
	"berth.dev/berth/internal/packaging/references"
	"berth.dev/berth/internal/packaging/render"
)

// ServiceAccount extends the kinds of a store to the one other input of an App.
const ServiceAccount references.Kind = "ServiceAccount"

// Target is where an App's objects go, reached as the App's own identity.
type Target struct {
	deploy.App
	// Remote is true for a cluster that is reached through a kubeconfig.
	Remote bool
	// Warnings are about spec.deploy.
	Warnings []string

	facts *facts
}

// Inputs returns what app's render reads, before any tag is resolved.
func (t Target) Inputs(app *kappctrl.App, fetched Fetched) (render.Inputs, error) {
	facts, err := t.facts.get(render.NeedsAPIs(app.Spec))
	return render.Inputs{App: app, Files: fetched.Files, Store: fetched.Store, Cluster: facts, TolerateSlotFailures: true}, err
}

// Identity returns the service account or the kubeconfig Secret that an App acts as.
func Identity(spec kappctrl.Settings) (references.Key, error) {
	switch {
	case spec.ServiceAccountName != "":
		return references.Key{Kind: ServiceAccount, Name: spec.ServiceAccountName}, nil
	case spec.Cluster != nil && spec.Cluster.KubeconfigSecretRef != nil && spec.Cluster.KubeconfigSecretRef.Name != "":
		return references.Key{Kind: references.Secret, Name: spec.Cluster.KubeconfigSecretRef.Name}, nil
	}
	return references.Key{}, errors.New("set spec.serviceAccountName, or spec.cluster.kubeconfigSecretRef.name: objects are never applied as the controller")
}

// Target connects to app's cluster. Its service account must exist.
func (p *Preparer) Target(ctx context.Context, app *kappctrl.App) (Target, error) {
	if name := app.Spec.ServiceAccountName; name != "" {
		version, err := p.Version(ctx, string(ServiceAccount), types.NamespacedName{Namespace: app.Namespace, Name: name})
		if err != nil {
			return Target{}, err
		}
		if version == "" {
			return Target{}, fmt.Errorf("spec.serviceAccountName: ServiceAccount %s/%s not found", app.Namespace, name)
		}
	}
	return p.TargetForDeletion(ctx, app)
}

// TargetForDeletion is Target for an App whose service account may have gone
// before it. The bindings that remain decide what it can still remove.
func (p *Preparer) TargetForDeletion(ctx context.Context, app *kappctrl.App) (target Target, err error) {
	identity, err := Identity(app.Spec.Settings)
	if err != nil {
		return Target{}, err
	}
	if identity.Kind == ServiceAccount {
		target, err = p.impersonate(app)
	} else {
		target, err = p.dial(ctx, app)
	}
	if err != nil {
		return Target{}, err
	}
	current, err := p.Settings(ctx)
	if err != nil {
		return Target{}, err
	}
	target.Name, target.DefaultNamespace = app.Name, app.Spec.DefaultNamespace
	target.Options, target.Warnings, err = deploy.ParseOptions(app.Spec.Deploy, current.DeployOptions)
	if !target.Remote && app.Spec.Cluster != nil {
		target.Warnings = append(target.Warnings, "spec.cluster is ignored, since spec.serviceAccountName is set")
	}
	return target, err
}

// impersonate costs no request and no connection, and leaves no token to expire or leak.
func (p *Preparer) impersonate(app *kappctrl.App) (Target, error) {
	account := transport.ImpersonationConfig{UserName: "system:serviceaccount:" + app.Namespace + ":" + app.Spec.ServiceAccountName}
	as := &http.Client{Transport: transport.NewImpersonatingRoundTripper(account, p.home.http.Transport)}
	client, err := kube.NewClient(p.home.config, as, p.home.kinds)
	return Target{App: deploy.App{Client: client, Namespace: app.Namespace}, facts: &p.home.facts}, err
}

func (p *Preparer) dial(ctx context.Context, app *kappctrl.App) (Target, error) {
	remote, err := p.remote(ctx, app.Namespace, *app.Spec.Cluster.KubeconfigSecretRef)
	if err != nil {
		return Target{}, fmt.Errorf("spec.cluster.kubeconfigSecretRef: %w", err)
	}
	client, err := kube.NewClient(remote.config, remote.http, remote.kinds)
	namespace := cmp.Or(app.Spec.Cluster.Namespace, remote.namespace)
	return Target{App: deploy.App{Client: client, Namespace: namespace}, Remote: true, facts: &remote.facts}, err
}

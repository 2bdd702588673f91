package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/packaging/catalog"
	"berth.dev/berth/internal/packaging/cluster"
	"berth.dev/berth/internal/packaging/deploy"
	"berth.dev/berth/internal/packaging/deploy/inventory"
	"berth.dev/berth/internal/packaging/deploy/revision"
	"berth.dev/berth/internal/packaging/references"
)

// Target is where an App's objects go, and what they are there now. One goroutine uses it at a time.
type Target struct {
	deploy.App
	// Deployed is set by Load, or by a caller that has kept it since.
	*Deployed
	// Resource is the App that it is the target of.
	Resource *kappctrl.App
	// Remote is true for a cluster that is reached through a kubeconfig.
	Remote bool
	// Warnings are about spec.deploy and spec.cluster.
	Warnings []string

	pipeline *Pipeline
	facts    *cluster.Facts
	// revision is the whole of Deployed.Head, once it has been needed.
	revision *revision.Revision
}

// Connect returns an App's target. It reads nothing there.
func (p *Pipeline) Connect(ctx context.Context, app *kappctrl.App) (*Target, error) {
	user, err := p.userOf(ctx, app)
	if err != nil {
		return nil, err
	}
	t := &Target{Resource: app, Remote: user.Connection != p.Cluster, pipeline: p, facts: user.Facts}
	t.Name = app.Name
	t.Namespace = app.Namespace
	if t.Remote {
		t.Namespace = cmp.Or(app.Spec.Cluster.Namespace, user.Namespace)
	}
	t.DefaultNamespace = app.Spec.DefaultNamespace
	// To turn the lifecycle off is the way past a delete hook that keeps failing.
	t.SkipDeleteHooks = len(app.Spec.Template) > 0 && !app.UsesHelmLifecycle()
	t.Mask = t.masker(ctx)
	if err := t.openClients(user); err != nil {
		return nil, err
	}
	settings, err := p.Settings(ctx)
	if err != nil {
		return nil, err
	}
	t.Options, t.Warnings, err = deploy.ParseOptions(app.Spec.Deploy, settings.DeployOptions)
	if err != nil {
		return nil, err
	}
	if app.Spec.Cluster != nil && app.Spec.ServiceAccountName != "" {
		t.Warnings = append(t.Warnings, "spec.cluster is ignored, since spec.serviceAccountName is set")
	}
	return t, nil
}

func (t *Target) openClients(user cluster.User) error {
	client, err := user.Client()
	if err != nil {
		return err
	}
	secrets, err := user.Secrets(t.Namespace)
	if err != nil {
		return err
	}
	t.Client = client
	// Whether a kind exists is a fact of the cluster, like its version, and few accounts may ask.
	t.Definitions, err = user.Self().Client()
	if err != nil {
		return err
	}
	t.Revisions = revision.NewStore(secrets, t.Namespace, inventory.NewOwner(t.Namespace, t.Name).Name)
	return nil
}

// userOf returns who writes an App's objects.
func (p *Pipeline) userOf(ctx context.Context, app *kappctrl.App) (cluster.User, error) {
	if p.Cluster == nil {
		return cluster.User{}, errors.New("there is no cluster")
	}
	account := app.Spec.ServiceAccountName
	if p.Impersonate && account != "" {
		return p.Cluster.ServiceAccount(app.Namespace, account), nil
	}
	// The controller's own rights are never lent to an App that names no identity.
	needsIdentity := p.Impersonate || app.Spec.Cluster != nil
	if _, err := cluster.Identity(app.Spec.Settings); err != nil && needsIdentity {
		return cluster.User{}, err
	}
	connection, err := p.connection(ctx, app.Namespace, app.Spec.Settings)
	if err != nil {
		return cluster.User{}, err
	}
	return connection.Self(), nil
}

// connection returns the cluster that a resource in namespace applies to.
func (p *Pipeline) connection(ctx context.Context, namespace string, spec kappctrl.Settings) (*cluster.Connection, error) {
	identity, _ := cluster.Identity(spec)
	if identity.Kind != references.Secret {
		return p.Cluster, nil
	}
	remote, err := p.remote(ctx, namespace, identity, cmp.Or(spec.Cluster.KubeconfigSecretRef.Key, "value"))
	if err != nil {
		return nil, fmt.Errorf("spec.cluster.kubeconfigSecretRef: %w", err)
	}
	return remote, nil
}

func (p *Pipeline) remote(ctx context.Context, namespace string, secret references.Key, key string) (*cluster.Connection, error) {
	secrets, err := p.References(ctx, namespace, []references.Key{secret})
	if err != nil {
		return nil, err
	}
	data, err := secrets.Get(secret)
	if err != nil {
		return nil, err
	}
	kubeconfig, found := data[key]
	if !found {
		return nil, fmt.Errorf("the Secret %s/%s has no key %q; its keys are %q", namespace, secret.Name, key, data.Keys())
	}
	connection, err := p.remotes.Connect(kubeconfig, p.Cluster.UserAgent())
	if err != nil {
		return nil, fmt.Errorf("key %s of Secret %s/%s: %w", key, namespace, secret.Name, err)
	}
	return connection, nil
}

// masker hides the App's secrets in what other programs say. It is lazy, because most calls have nothing to hide.
func (t *Target) masker(ctx context.Context) func(string) string {
	ctx = context.WithoutCancel(ctx)
	hide := sync.OnceValue(func() func(string) string {
		secrets, err := t.pipeline.References(ctx, t.Resource.Namespace, catalog.References(t.Resource.Spec))
		// A person who may not read the Secrets could still read the message with kubectl.
		if err != nil && t.pipeline.Impersonate {
			return func(string) string { return "(hidden, since the App's Secrets cannot be read)" }
		}
		masker := secrets.Masker()
		// The revision knows what was decrypted, generated or looked up, and the values that it was made from.
		if current, err := t.readRevision(ctx); err == nil {
			masker = masker.With(current.Masker)
		}
		return masker.Func()
	})
	return func(message string) string { return hide()(message) }
}

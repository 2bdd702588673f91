package cli

import (
	"context"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/cli/local"
	"berth.dev/berth/internal/fleet"
	"berth.dev/berth/internal/packaging/deploy"
)

// fleet returns a reader of the cluster's installs, as the kubeconfig's user. Call connect first.
func (f *clusterInputs) fleet() (*fleet.Cluster, error) {
	config, _, err := f.kubeconfig.load()
	if err != nil {
		return nil, err
	}
	p, err := local.NewPipeline(f.request)
	if err != nil {
		return nil, err
	}
	return fleet.New(config, func(ctx context.Context, app *kappctrl.App) (deploy.App, error) {
		target, err := p.Connect(ctx, app)
		if err != nil {
			return deploy.App{}, err
		}
		return target.App, nil
	})
}

package environment

import (
	"context"
	"fmt"
	"sync"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"berth.dev/berth/internal/controller/settings"
	"berth.dev/berth/internal/packaging/fetch"
	"berth.dev/berth/internal/packaging/pipeline"
	"berth.dev/berth/internal/packaging/references"
)

// configured is the last good kapp-controller-config, and the fetcher that obeys it.
type configured struct {
	mu       sync.Mutex
	seen     origin
	settings settings.Settings
	fetcher  *fetch.Fetcher
}

// origin is one version of the object that holds the settings. The zero value means the defaults.
type origin struct {
	bodyKey
	version string
}

func (o origin) String() string { return fmt.Sprintf("%s %s/%s", o.Kind, o.namespace, o.Name) }

// Settings returns the current settings. It fails only if there have never been
// good ones: a bad edit is logged, and must not stop every App.
func (e *Environment) Settings(ctx context.Context) (settings.Settings, error) {
	current, _, err := e.configuration(ctx)
	return current, err
}

func (e *Environment) pipelineSettings(ctx context.Context) (pipeline.Settings, error) {
	current, fetcher, err := e.configuration(ctx)
	return pipeline.Settings{Fetcher: fetcher, DeployOptions: current.DeployOptions}, err
}

func (e *Environment) configuration(ctx context.Context) (settings.Settings, *fetch.Fetcher, error) {
	c := &e.configured
	c.mu.Lock()
	defer c.mu.Unlock()
	from, err := e.findSettings(ctx)
	if err == nil && (c.fetcher == nil || from != c.seen) {
		err = e.loadSettings(ctx, from)
	}
	if err != nil && c.fetcher != nil {
		log.FromContext(ctx).Error(err, "Keeping the previous settings")
		err = nil
	}
	return c.settings, c.fetcher, err
}

func (e *Environment) findSettings(ctx context.Context) (origin, error) {
	for _, namespace := range e.options.ConfigNamespaces {
		for _, kind := range []references.Kind{references.Secret, references.ConfigMap} {
			version, err := e.Version(ctx, string(kind), types.NamespacedName{Namespace: namespace, Name: settings.Name})
			if err != nil || version != "" {
				return origin{bodyKey{namespace, references.Key{Kind: kind, Name: settings.Name}}, version}, err
			}
		}
	}
	return origin{}, nil
}

func (e *Environment) loadSettings(ctx context.Context, from origin) (err error) {
	var data references.Data
	if from.version != "" {
		if data, err = e.read(ctx, from.bodyKey); err != nil {
			return fmt.Errorf("reading %s: %w", from, err)
		}
		log.FromContext(ctx).Info("Reading settings", "from", from.String())
	}
	c := &e.configured
	c.seen = from
	parsed, warnings, err := settings.Parse(data)
	if err != nil {
		return fmt.Errorf("%s: %w", from, err)
	}
	for _, warning := range warnings {
		log.FromContext(ctx).Info("Ignoring a setting", "from", from.String(), "warning", warning)
	}
	if c.fetcher == nil || parsed.Network != c.settings.Network {
		fetcher, err := parsed.Network.NewFetcher(e.options.CacheDir)
		if err != nil {
			return fmt.Errorf("%s: %w", from, err)
		}
		if c.fetcher != nil {
			c.fetcher.Close()
		}
		c.fetcher = fetcher
	}
	c.settings = parsed
	return nil
}

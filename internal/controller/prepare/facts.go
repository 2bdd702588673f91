package prepare

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/client-go/discovery"

	"berth.dev/berth/internal/packaging/render"
)

// factsLifetime is how long an upgrade of the cluster may go unnoticed.
const factsLifetime = 5 * time.Minute

// facts is what templates may know of one cluster, asked once for all of its Apps.
type facts struct {
	discovery discovery.DiscoveryInterface

	mu      sync.Mutex
	asked   time.Time
	version string
	apis    []string
}

func (f *facts) forget() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.apis = nil
}

func (f *facts) get(withAPIs bool) (render.Cluster, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if time.Since(f.asked) > factsLifetime {
		version, err := f.discovery.ServerVersion()
		if err != nil {
			return render.Cluster{}, fmt.Errorf("asking the cluster for its version: %w", err)
		}
		f.asked, f.version, f.apis = time.Now(), version.GitVersion, nil
	}
	if !withAPIs {
		return render.Cluster{Version: f.version}, nil
	}
	if f.apis == nil {
		apis, err := servedAPIs(f.discovery)
		if err != nil {
			return render.Cluster{}, fmt.Errorf("asking the cluster for its APIs: %w", err)
		}
		f.apis = apis
	}
	return render.Cluster{Version: f.version, APIs: f.apis}, nil
}

func servedAPIs(client discovery.DiscoveryInterface) ([]string, error) {
	groups, resources, err := client.ServerGroupsAndResources()
	// One aggregated API that is down must not stop every render.
	failed, partial := discovery.GroupDiscoveryFailedErrorGroups(err)
	if err != nil && !partial {
		return nil, err
	}
	var apis []string
	for version := range failed {
		apis = append(apis, version.String())
	}
	for _, group := range groups {
		for _, version := range group.Versions {
			apis = append(apis, version.GroupVersion)
		}
	}
	for _, list := range resources {
		for _, resource := range list.APIResources {
			if !strings.Contains(resource.Name, "/") {
				apis = append(apis, list.GroupVersion+"/"+resource.Kind)
			}
		}
	}
	slices.Sort(apis)
	return slices.Compact(apis), nil
}

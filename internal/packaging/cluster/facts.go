package cluster

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/client-go/discovery"
)

// factsLifetime is how long an upgrade of the cluster may go unnoticed.
const factsLifetime = 5 * time.Minute

// Facts is what templates may know of one cluster. It is asked once for all of its Apps.
type Facts struct {
	discovery discovery.DiscoveryInterface

	mu        sync.Mutex
	version   string
	versionAt time.Time
	apis      APIs
	apisAt    time.Time
}

// Version returns the API server's version, such as v1.34.0.
func (f *Facts) Version() (string, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if time.Since(f.versionAt) < factsLifetime {
		return f.version, nil
	}
	info, err := f.discovery.ServerVersion()
	if err != nil {
		return "", fmt.Errorf("asking the cluster for its version: %w", err)
	}
	f.version = info.GitVersion
	f.versionAt = time.Now()
	return f.version, nil
}

// APIs are the group versions (apps/v1) and the kinds (apps/v1/Deployment) that a cluster serves, sorted.
type APIs struct {
	// All has the kinds of subresources too, such as apps/v1/Scale, as Helm's list does.
	All                 []string
	WithoutSubresources []string
}

// APIs returns what the cluster serves.
func (f *Facts) APIs() (APIs, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if time.Since(f.apisAt) < factsLifetime {
		return f.apis, nil
	}
	apis, err := f.discoverAPIs()
	if err != nil {
		return APIs{}, fmt.Errorf("asking the cluster for its APIs: %w", err)
	}
	f.apis = apis
	f.apisAt = time.Now()
	return f.apis, nil
}

// ForgetAPIs makes the next call of APIs ask the cluster again.
func (f *Facts) ForgetAPIs() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.apisAt = time.Time{}
}

func (f *Facts) discoverAPIs() (APIs, error) {
	groups, resources, err := f.discovery.ServerGroupsAndResources()
	// One aggregated API that is down must not stop every render.
	failed, partial := discovery.GroupDiscoveryFailedErrorGroups(err)
	if err != nil && !partial {
		return APIs{}, err
	}
	var apis []string
	for version := range failed {
		apis = append(apis, version.String())
		// Its kinds are still installed. Without them a chart would drop the objects that use them.
		for _, known := range f.apis.All {
			if strings.HasPrefix(known, version.String()+"/") {
				apis = append(apis, known)
			}
		}
	}
	for _, group := range groups {
		for _, version := range group.Versions {
			apis = append(apis, version.GroupVersion)
		}
	}
	var subresources []string
	for _, list := range resources {
		for _, resource := range list.APIResources {
			kind := list.GroupVersion + "/" + resource.Kind
			if strings.Contains(resource.Name, "/") {
				subresources = append(subresources, kind)
			} else {
				apis = append(apis, kind)
			}
		}
	}
	return APIs{All: sortedSet(slices.Concat(apis, subresources)), WithoutSubresources: sortedSet(apis)}, nil
}

func sortedSet(names []string) []string {
	slices.Sort(names)
	return slices.Compact(names)
}

// Package settings reads the kapp-controller-config Secret or ConfigMap.
//
//	settings.go  the choices, and what follows from them
//	parse.go     the keys
package settings

import (
	"fmt"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/internal/packaging/fetch"
	"berth.dev/berth/internal/packaging/fetch/signature"
)

// Name is the name of the Secret or ConfigMap.
const Name = "kapp-controller-config"

const (
	shortestSyncPeriod     = 30 * time.Second
	defaultPackagingPeriod = 10 * time.Minute
)

// Settings are an operator's choices for every App. The zero value is the default.
type Settings struct {
	Network Network
	// DeployOptions go before each App's own rawOptions.
	DeployOptions []string

	// The sync periods. Zero stands for the default.
	appDefault     time.Duration
	appMinimum     time.Duration
	installDefault time.Duration
}

// Network is how sources are reached, and which are trusted. When it changes, so must the fetcher.
type Network struct {
	// CACerts is PEM, trusted beside the system's certificates.
	CACerts                        string
	HTTPProxy, HTTPSProxy, NoProxy string
	// SkipTLSVerify lists hosts, with commas between them.
	SkipTLSVerify string
	// SignaturePolicy is the policy's YAML.
	SignaturePolicy string
}

// NewFetcher returns a fetcher that obeys these settings.
func (n Network) NewFetcher(cacheDir string) (*fetch.Fetcher, error) {
	options := fetch.Options{
		CacheDir:      cacheDir,
		CACerts:       []byte(n.CACerts),
		SkipTLSVerify: strings.Fields(strings.ReplaceAll(n.SkipTLSVerify, ",", " ")),
		HTTPProxy:     n.HTTPProxy,
		HTTPSProxy:    n.HTTPSProxy,
		NoProxy:       n.NoProxy,
	}
	if n.SignaturePolicy != "" {
		policy, err := signature.ParsePolicy([]byte(n.SignaturePolicy))
		if err != nil {
			// Other bad edits leave the earlier settings in force. Here that would let in what the operator meant to keep out.
			policy = signature.BrokenPolicy(fmt.Errorf("%s: key signaturePolicy: %w", Name, err))
		}
		options.SignaturePolicy = policy
	}
	return fetch.New(options)
}

// AppPeriod returns the time between the syncs of an App that asks for period, which may be nil.
func (s Settings) AppPeriod(period *metav1.Duration) time.Duration {
	return max(orDefault(period, s.appDefault), s.appMinimum, shortestSyncPeriod)
}

// InstallPeriod returns the sync period for the App of an install that sets none.
func (s Settings) InstallPeriod() time.Duration {
	if s.installDefault == 0 {
		return defaultPackagingPeriod
	}
	return max(s.installDefault, shortestSyncPeriod)
}

// RepositoryPeriod returns the time between the syncs of a repository that asks for period.
func (s Settings) RepositoryPeriod(period *metav1.Duration) time.Duration {
	return max(orDefault(period, defaultPackagingPeriod), shortestSyncPeriod)
}

func orDefault(period *metav1.Duration, fallback time.Duration) time.Duration {
	if period == nil {
		return fallback
	}
	return period.Duration
}

// Package settings reads the kapp-controller-config Secret or ConfigMap.
package settings

import (
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"berth.dev/berth/internal/base/suggest"
	"berth.dev/berth/internal/packaging/deploy"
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

	appDefault, appMinimum, installDefault time.Duration
}

// Network is how sources are reached.
type Network struct {
	// CACerts is PEM, trusted beside the system's certificates.
	CACerts                        string
	HTTPProxy, HTTPSProxy, NoProxy string
	// SkipTLSVerify lists hosts, with commas between them.
	SkipTLSVerify string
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

// Parse reads the keys of the Secret or ConfigMap, and warns of those it does
// not know. No message quotes a value: a proxy's URL may hold a password.
func Parse(data map[string][]byte) (s Settings, warnings []string, err error) {
	readers := map[string]func(string) error{
		"caCerts":                         certificates(&s.Network.CACerts),
		"httpProxy":                       proxy(&s.Network.HTTPProxy),
		"httpsProxy":                      proxy(&s.Network.HTTPSProxy),
		"noProxy":                         text(&s.Network.NoProxy),
		"dangerousSkipTLSVerify":          text(&s.Network.SkipTLSVerify),
		"kappDeployRawOptions":            deployOptions(&s.DeployOptions),
		"appDefaultSyncPeriod":            duration(&s.appDefault),
		"appMinimumSyncPeriod":            duration(&s.appMinimum),
		"packageInstallDefaultSyncPeriod": duration(&s.installDefault),
	}
	for _, key := range slices.Sorted(maps.Keys(data)) {
		value := strings.TrimSpace(strings.TrimPrefix(string(data[key]), "\ufeff"))
		read, known := readers[key]
		if !known {
			warnings = append(warnings, unknownKey(key, slices.Sorted(maps.Keys(readers))))
		} else if value != "" {
			if err := read(value); err != nil {
				return Settings{}, nil, fmt.Errorf("key %s: %w", key, err)
			}
		}
	}
	return s, warnings, nil
}

func unknownKey(key string, known []string) string {
	return fmt.Sprintf("key %s is not known%s", key, suggest.Hint(key, known))
}

func text(to *string) func(string) error {
	return func(value string) error {
		*to = value
		return nil
	}
}

func certificates(to *string) func(string) error {
	return func(value string) error {
		if !x509.NewCertPool().AppendCertsFromPEM([]byte(value)) {
			return errors.New("holds no PEM certificate")
		}
		*to = value
		return nil
	}
}

func proxy(to *string) func(string) error {
	return func(value string) error {
		if !strings.Contains(value, "://") {
			value = "http://" + value
		}
		if address, err := url.Parse(value); err != nil || address.Host == "" {
			return errors.New("must be a URL or HOST:PORT")
		}
		*to = value
		return nil
	}
}

func deployOptions(to *[]string) func(string) error {
	return func(value string) error {
		if json.Unmarshal([]byte(value), to) != nil {
			return errors.New(`must be a JSON list of strings, such as ["--wait-timeout=5m"]`)
		}
		return deploy.CheckDefaults(*to)
	}
}

func duration(to *time.Duration) func(string) error {
	return func(value string) (err error) {
		if *to, err = time.ParseDuration(value); err != nil || *to < 0 {
			return errors.New("must be a duration, such as 90s or 10m")
		}
		return nil
	}
}

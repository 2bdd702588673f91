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

	"berth.dev/berth/internal/base/suggest"
	"berth.dev/berth/internal/base/yamldoc"
	"berth.dev/berth/internal/packaging/deploy"
)

// Parse reads the keys of the Secret or ConfigMap, and warns of those it does
// not know. No message quotes a value: a proxy's URL may hold a password.
func Parse(data map[string][]byte) (s Settings, warnings []string, err error) {
	readers := map[string]func(string) error{
		"caCerts":                         certificates(&s.Network.CACerts),
		"httpProxy":                       proxy(&s.Network.HTTPProxy),
		"httpsProxy":                      proxy(&s.Network.HTTPSProxy),
		"noProxy":                         text(&s.Network.NoProxy),
		"dangerousSkipTLSVerify":          text(&s.Network.SkipTLSVerify),
		"signaturePolicy":                 text(&s.Network.SignaturePolicy),
		"kappDeployRawOptions":            deployOptions(&s.DeployOptions),
		"appDefaultSyncPeriod":            duration(&s.appDefault),
		"appMinimumSyncPeriod":            duration(&s.appMinimum),
		"packageInstallDefaultSyncPeriod": duration(&s.installDefault),
	}
	for _, key := range slices.Sorted(maps.Keys(data)) {
		value := strings.TrimSpace(string(yamldoc.UTF8(data[key])))
		read, known := readers[key]
		if !known {
			warnings = append(warnings, unknownKey(key, slices.Sorted(maps.Keys(readers))))
			continue
		}
		if value == "" {
			continue
		}
		if err := read(value); err != nil {
			return Settings{}, nil, fmt.Errorf("key %s: %w", key, err)
		}
	}
	return s, warnings, nil
}

func unknownKey(key string, known []string) string {
	return fmt.Sprintf("key %s is not known%s", key, suggest.Hint(key, known))
}

// Each function below returns the reader of one kind of value, which checks it and stores it in to.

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
		address, err := url.Parse(value)
		if err != nil || address.Host == "" {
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
	return func(value string) error {
		parsed, err := time.ParseDuration(value)
		if err != nil || parsed < 0 {
			return errors.New("must be a duration, such as 90s or 10m")
		}
		*to = parsed
		return nil
	}
}

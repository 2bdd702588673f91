package cli

import (
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"berth.dev/berth/internal/base/bounded"
	"berth.dev/berth/internal/base/yamldoc"
	"berth.dev/berth/internal/cli/local"
	"berth.dev/berth/internal/packaging/fetch"
	"berth.dev/berth/internal/packaging/fetch/signature"
	"berth.dev/berth/internal/packaging/fetch/web"
)

// remoteFlags belong to every command that may fetch.
type remoteFlags struct {
	offline       bool
	caCerts       []string
	insecureHosts []string
	policyFile    *string
}

func (f *remoteFlags) register(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.offline, "offline", false, "take sources from the cache alone, and leave image tags unresolved")
	cmd.Flags().Func("signature-policy", "demand the signatures that the policy in this `FILE` lists", func(name string) error {
		if f.policyFile != nil {
			return errors.New("it may be given only once; put all the rules in one file")
		}
		f.policyFile = &name
		return nil
	})
	f.registerTLS(cmd)
}

func (f *remoteFlags) registerTLS(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.caCerts, "ca-cert", nil, "also trust the CA certificates in this PEM `FILE` for registries and other sources")
	cmd.Flags().StringArrayVar(&f.insecureHosts, "insecure-host", nil, "accept any certificate from this source `HOST`, or plain HTTP if it is a registry")
}

func (f *remoteFlags) open(streams Streams) (*local.Remote, error) {
	options := fetch.Options{Offline: f.offline, SkipTLSVerify: f.insecureHosts}
	for _, name := range f.caCerts {
		certs, err := readCertificates(name)
		if err != nil {
			return nil, fmt.Errorf("--ca-cert %s: %w", name, err)
		}
		options.CACerts = append(options.CACerts, certs...)
	}
	if f.policyFile != nil {
		policy, err := readSignaturePolicy(*f.policyFile)
		if err != nil {
			return nil, fmt.Errorf("--signature-policy %s: %w", *f.policyFile, err)
		}
		options.SignaturePolicy = policy
	}
	if isTerminal(streams.Err) && os.Getenv("TERM") != "dumb" {
		options.Progress = (&progressLine{out: streams.Err}).show
	}
	return local.NewRemote(options)
}

// maxTrustFileSize bounds a file of certificates, a signature policy or a signing key.
// A system's whole bundle of CAs has about 0.2 MiB.
const maxTrustFileSize = 16 << 20

// readCertificates returns a PEM file with a line end after it, so that another may follow.
func readCertificates(name string) ([]byte, error) {
	text, err := bounded.ReadFile(name, maxTrustFileSize)
	if err != nil {
		return nil, err
	}
	certs := append(yamldoc.UTF8(text), '\n')
	if !x509.NewCertPool().AppendCertsFromPEM(certs) {
		return nil, errors.New("the CA certificates hold no PEM block of type CERTIFICATE")
	}
	return certs, nil
}

func readSignaturePolicy(name string) (*signature.Policy, error) {
	text, err := bounded.ReadFile(name, maxTrustFileSize)
	if err != nil {
		return nil, err
	}
	return signature.ParsePolicy(text)
}

// progressLine redraws one line of a terminal, and erases it when a transfer ends.
type progressLine struct {
	out   io.Writer
	mutex sync.Mutex
	drawn time.Time
}

func (l *progressLine) show(progress fetch.Progress) {
	// Wrapping is off while drawing: a line that wrapped could not be erased.
	const (
		erase  = "\r\x1b[K"
		noWrap = "\x1b[?7l"
		wrap   = "\x1b[?7h"
	)
	l.mutex.Lock()
	defer l.mutex.Unlock()
	switch {
	case progress.Done:
		fmt.Fprint(l.out, erase)
		l.drawn = time.Time{}
	case time.Since(l.drawn) > 100*time.Millisecond:
		fmt.Fprintf(l.out, "%s%s%10s  %s%s", erase, noWrap, web.Size(progress.Bytes), progress.Source, wrap)
		l.drawn = time.Now()
	}
}

package cli

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"berth.dev/berth/internal/cli/local"
	"berth.dev/berth/internal/packaging/fetch"
	"berth.dev/berth/internal/packaging/fetch/web"
)

// remoteFlags belong to every command that may fetch.
type remoteFlags struct {
	offline       bool
	caCerts       []string
	insecureHosts []string
}

func (f *remoteFlags) register(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.offline, "offline", false, "take sources from the cache alone, and leave image tags unresolved")
	f.registerTLS(cmd)
}

func (f *remoteFlags) registerTLS(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.caCerts, "ca-cert", nil, "also trust the CA certificates in this PEM `FILE` for registries and other sources")
	cmd.Flags().StringArrayVar(&f.insecureHosts, "insecure-host", nil, "accept any certificate from this source `HOST`, or plain HTTP if it is a registry")
}

func (f *remoteFlags) open(streams Streams) (*local.Remote, error) {
	options := fetch.Options{Offline: f.offline, SkipTLSVerify: f.insecureHosts}
	for _, name := range f.caCerts {
		certs, err := os.ReadFile(name)
		if err == nil {
			_, err = fetch.New(fetch.Options{CACerts: append(certs, '\n')})
		}
		if err != nil {
			return nil, fmt.Errorf("--ca-cert %s: %w", name, err)
		}
		options.CACerts = append(append(options.CACerts, certs...), '\n')
	}
	if isTerminal(streams.Err) && os.Getenv("TERM") != "dumb" {
		options.Progress = (&progressLine{out: streams.Err}).show
	}
	return local.NewRemote(options)
}

// progressLine redraws one line of a terminal, and erases it when a transfer ends.
type progressLine struct {
	out   io.Writer
	mutex sync.Mutex
	drawn time.Time
}

func (l *progressLine) show(progress fetch.Progress) {
	// Wrapping is off while drawing: a line that wrapped could not be erased.
	const erase, noWrap, wrap = "\r\x1b[K", "\x1b[?7l", "\x1b[?7h"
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

package cluster

import (
	"crypto/sha256"
	"errors"
	"sync"

	"github.com/maypok86/otter/v2"
)

// keptConnections bounds the other clusters whose connections stay open.
const keptConnections = 256

// Remotes keeps connections to other clusters. It shares one only among those
// who hold the same kubeconfig. The zero value is ready for use.
type Remotes struct {
	once sync.Once
	open *otter.Cache[[sha256.Size]byte, *Connection]
}

// Connect returns the connection that a kubeconfig describes. Its errors quote nothing of the kubeconfig.
func (r *Remotes) Connect(kubeconfig []byte, userAgent string) (*Connection, error) {
	r.once.Do(func() {
		r.open = otter.Must(&otter.Options[[sha256.Size]byte, *Connection]{MaximumSize: keptConnections})
	})
	digest := sha256.Sum256(kubeconfig)
	if kept, found := r.open.GetIfPresent(digest); found {
		return kept, nil
	}
	config, namespace, err := parseKubeconfig(kubeconfig)
	if err != nil {
		return nil, err
	}
	config.UserAgent = userAgent
	connection, err := Connect(config)
	if err != nil {
		return nil, errors.New("its certificates or its server's address cannot be read")
	}
	connection.Namespace = namespace
	r.open.Set(digest, connection)
	return connection, nil
}

// UserAgent returns how the connection appears in an audit log.
func (c *Connection) UserAgent() string { return c.config.UserAgent }

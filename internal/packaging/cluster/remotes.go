package cluster

import (
	"crypto/sha256"
	"errors"
	"sync"

	"github.com/jellydator/ttlcache/v3"
)

// keptConnections bounds the other clusters whose connections stay open.
const keptConnections = 256

// Remotes keeps connections to other clusters. It shares one only among those
// who hold the same kubeconfig. The zero value is ready for use.
type Remotes struct {
	once sync.Once
	open *ttlcache.Cache[[sha256.Size]byte, *Connection]
}

// Connect returns the connection that a kubeconfig describes. Its errors quote nothing of the kubeconfig.
func (r *Remotes) Connect(kubeconfig []byte, userAgent string) (*Connection, error) {
	r.once.Do(func() {
		r.open = ttlcache.New(ttlcache.WithCapacity[[sha256.Size]byte, *Connection](keptConnections))
	})
	digest := sha256.Sum256(kubeconfig)
	if kept := r.open.Get(digest); kept != nil {
		return kept.Value(), nil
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
	r.open.Set(digest, connection, ttlcache.NoTTL)
	return connection, nil
}

// UserAgent returns how the connection appears in an audit log.
func (c *Connection) UserAgent() string { return c.config.UserAgent }

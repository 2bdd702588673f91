package inventory

import (
	"encoding/json"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"berth.dev/berth/internal/packaging/deploy/health"
)

// mostGrowth bounds the bytes of JSON that an entry gains when its object is written.
const mostGrowth = 256

// CheckSize returns an error if the inventory would not fit its ConfigMap once every object has been written.
func (inv *Inventory) CheckSize() error {
	text, err := json.Marshal(inv)
	if err != nil || len(text)+mostGrowth*len(inv.Entries) <= maxStored {
		return err
	}
	// It has to be compressed to tell. Digests stand in for what is not known yet, and compress no better.
	grown := *inv
	grown.Entries = slices.Clone(inv.Entries)
	for i := range grown.Entries {
		entry := &grown.Entries[i]
		if entry.UID != "" {
			continue
		}
		noise := func(field string) string { return Digest(field, entry.Kind, entry.Namespace, entry.Name) }
		entry.UID = types.UID(noise("uid")[:12] + "-" + noise("more uid")[:12] + "-" + noise("rest of uid")[:12])
		entry.Fields = noise("fields")
		entry.Seen = Seen{ResourceVersion: noise("version")[:10], State: health.Progressing}
	}
	return grown.encode(&corev1.ConfigMap{})
}

package inventory

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	corev1 "k8s.io/api/core/v1"
)

const (
	// formatVersion rises when an older berth would misread what a newer one wrote.
	formatVersion = 1

	plainKey      = "inventory.json"
	compressedKey = "inventory.json.gz"

	// Small inventories stay readable with kubectl.
	maxPlain = 32 << 10
	// maxStored leaves room for the key. maxInflated bounds what reading one can cost.
	maxStored   = corev1.MaxSecretSize - 1<<10
	maxInflated = 64 << 20
)

// stored is the JSON in the ConfigMap.
type stored struct {
	Version int `json:"version"`
	*Inventory
}

// encode puts the inventory in a ConfigMap, compressed unless it is small.
func (inv *Inventory) encode(into *corev1.ConfigMap) error {
	text, err := json.Marshal(stored{formatVersion, inv})
	if err != nil {
		return err
	}
	if len(text) <= maxPlain {
		into.Data = map[string]string{plainKey: string(text)}
		return nil
	}
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, err = writer.Write(text)
	if err := errors.Join(err, writer.Close()); err != nil {
		return err
	}
	if packed.Len() > maxStored || len(text) > maxInflated {
		return fmt.Errorf("%d objects are too many to record in one ConfigMap; split the App", len(inv.Entries))
	}
	into.BinaryData = map[string][]byte{compressedKey: packed.Bytes()}
	return nil
}

// decode returns errDamaged for anything but an inventory, or one of a later format.
func decode(from *corev1.ConfigMap) (*Inventory, error) {
	text := []byte(from.Data[plainKey])
	if packed, ok := from.BinaryData[compressedKey]; ok {
		reader, err := gzip.NewReader(bytes.NewReader(packed))
		if err == nil {
			text, err = io.ReadAll(io.LimitReader(reader, maxInflated))
		}
		if err != nil {
			return nil, errDamaged
		}
	}
	record := stored{Inventory: &Inventory{}}
	err := json.Unmarshal(text, &record)
	if record.Version > formatVersion {
		return nil, fmt.Errorf("it has format %d, and this berth reads only up to %d; use a newer berth", record.Version, formatVersion)
	}
	if err != nil || record.Version < 1 {
		return nil, errDamaged
	}
	Sort(record.Entries)
	return record.Inventory, nil
}

var errDamaged = errors.New("it is damaged, or is no inventory; delete or rename it, and the next apply makes a new one")

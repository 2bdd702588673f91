package kapp

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/packaging/deploy/inventory"
)

const versionInfix = "-ver-"

// VersionName returns the name of one version of a versioned object.
func VersionName(base string, version int) string { return base + versionInfix + strconv.Itoa(version) }

// SplitVersion undoes VersionName. For any other name it returns "" and 0.
func SplitVersion(name string) (base string, version int) {
	at := strings.LastIndex(name, versionInfix)
	if at < 0 {
		return "", 0
	}
	base = name[:at]
	version, err := strconv.Atoi(name[at+len(versionInfix):])
	if err != nil || version < 1 || VersionName(base, version) != name {
		return "", 0
	}
	return base, version
}

// History is the recorded versions of one object, newest first.
type History []*inventory.Entry

// Histories returns the history of each versioned object, by its rendered name.
func Histories(inv *inventory.Inventory) map[manifest.ID]History {
	histories := map[manifest.ID]History{}
	for i, entry := range inv.Entries {
		if entry.Version == 0 {
			continue
		}
		id := entry.ID()
		id.Name = entry.Base
		histories[id] = append(histories[id], &inv.Entries[i])
	}
	for _, history := range histories {
		slices.SortFunc(history, func(a, b *inventory.Entry) int { return cmp.Compare(b.Version, a.Version) })
	}
	return histories
}

// Before returns the versions other than current. One that never reached the cluster does not count.
func (h History) Before(current int) History {
	return slices.DeleteFunc(slices.Clone(h), func(entry *inventory.Entry) bool {
		return entry.Version == current || entry.UID == ""
	})
}

// Kept returns the earlier versions that stay beside the current one, for pods that still use them.
func (h History) Kept(policy Policy) History {
	return h[:min(len(h), policy.VersionsKept-1)]
}

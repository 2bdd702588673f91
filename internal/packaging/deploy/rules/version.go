package rules

import (
	"strconv"
	"strings"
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
	version, err := strconv.Atoi(name[at+len(versionInfix):])
	if err != nil || version < 1 || VersionName(name[:at], version) != name {
		return "", 0
	}
	return name[:at], version
}

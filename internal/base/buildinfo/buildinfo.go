// Package buildinfo says which build of berth this is.
package buildinfo

import "runtime/debug"

// stamped is set by the linker in a release.
var stamped string

// KappController is the release of kapp-controller whose API berth serves. It
// answers kappControllerVersionSelection and the downward API.
const KappController = "0.53.0"

// Kubernetes is the version of the client library, and the one that templates
// see when there is no cluster to ask.
const Kubernetes = "1.37.0"

// String returns the release's version, else the module's, else "devel".
func String() string {
	if stamped != "" {
		return stamped
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}

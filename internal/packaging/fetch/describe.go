package fetch

import (
	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/packaging/fetch/source"
)

// Describe says where fetches point, without fetching and without credentials.
// Name is the tag, ref or version as written. A faulty fetch has only its Kind.
func Describe(fetches []kappctrl.Fetch) []Fetched {
	described := make([]Fetched, len(fetches))
	for i, fetch := range fetches {
		described[i] = describe(fetch)
	}
	return described
}

func describe(fetch kappctrl.Fetch) Fetched {
	kind, spec, _ := kindOf(fetch)
	open, isRemote := remoteKinds[kind]
	if !isRemote {
		return Fetched{Kind: kind}
	}
	from, err := open(&source.Job{Credentials: &source.Credentials{}}, spec)
	if err != nil {
		return Fetched{Kind: kind}
	}
	request := from.Request()
	return Fetched{Kind: kind, Location: from.String(), Name: request.Name, Revision: request.Pin}
}

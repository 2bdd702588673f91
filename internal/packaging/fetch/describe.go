package fetch

import (
	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
)

// Describe says where fetches point, without fetching and without credentials.
// Name is the tag, ref or version as written. A faulty fetch has only its Kind.
func Describe(fetches []kappctrl.Fetch) []Fetched {
	described := make([]Fetched, len(fetches))
	j := (&Fetcher{}).withoutSecret().job
	for i, fetch := range fetches {
		kind, err := kindOf(fetch)
		described[i].Kind = kind
		if err != nil || fetch.Inline != nil {
			continue
		}
		if from, err := j.originOf(fetch, nil); err == nil {
			described[i] = Fetched{Kind: kind, Location: from.String(), Name: writtenName(fetch, from), Revision: from.request().pin}
		}
	}
	return described
}

func writtenName(fetch kappctrl.Fetch, from origin) string {
	inRegistry, _ := from.(*ociOrigin)
	switch {
	case from.request().pin != "":
		return ""
	case fetch.Git != nil:
		return fetch.Git.Ref
	case fetch.HelmChart != nil:
		return fetch.HelmChart.Version
	case inRegistry != nil && inRegistry.selection == nil:
		return inRegistry.reference.Identifier()
	}
	return ""
}

package explain

import (
	"encoding/json"
	"strings"
	"testing"

	"berth.dev/berth/internal/packaging/render/engine"
	"berth.dev/berth/internal/packaging/render/facts"
)

func TestLookupsAreShownWithSecretsMasked(t *testing.T) {
	question := func(kind, name string) facts.Question {
		return facts.Question{APIVersion: "v1", Kind: kind, Namespace: "demo", Name: name}
	}
	asked := []engine.Lookup{
		{Question: question("Secret", "db"), Found: []string{"demo/db"}, Object: []byte(`{"data":{"p":"marker"}}`)},
		{Question: question("ConfigMap", "site"), Found: []string{"demo/site"}, Object: []byte(`{"data":{"domain":"example.test"}}`)},
		{Question: question("ConfigMap", "absent")},
		{Question: question("Service", ""), Found: []string{"demo/a", "demo/b"}},
	}
	plain := func(text string) string { return text }
	print := func(options Options) string {
		report := Report{Apps: []App{{Steps: []Step{{Lookups: options.lookups(asked)}}}}}
		asJSON, _ := json.Marshal(report)
		return report.Text(Styles{Heading: plain, Aside: plain}) + string(asJSON)
	}
	const want = `  lookups:
    v1 Secret demo/db = ***
    v1 ConfigMap demo/site = {"data":{"domain":"example.test"}}
    v1 ConfigMap demo/absent = nothing
    v1 Service demo/* = 2 found: demo/a, demo/b
`
	if got := print(Options{}); !strings.Contains(got, want) || strings.Contains(got, "marker") {
		t.Errorf("got:\n%s", got)
	}
	if got := print(Options{ShowSecrets: true}); !strings.Contains(got, "marker") {
		t.Errorf("--show-secrets hides the Secret:\n%s", got)
	}
}

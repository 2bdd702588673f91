package migrate

import (
	"strings"
	"testing"
)

// The steps share one cluster, and each starts from the one before.
func TestTakingOver(t *testing.T) {
	t.Parallel()
	c := newLeftBehind(t)
	untouched := c.workloads(t)
	step := func(name string, test func(*testing.T)) {
		if !t.Run(name, test) {
			t.FailNow()
		}
	}

	step("a mistake is refused before any write", func(t *testing.T) {
		const scale = "-n kapp-controller patch deploy kapp-controller --subresource status -p "
		c.kubectl(t, scale+`{"status":{"replicas":1}}`)
		c.expectNoWrites(t, func() {
			expectText(t, c.migrate(t, 1), "still running", "kubectl -n kapp-controller scale deployment kapp-controller --replicas=0")
		})
		c.kubectl(t, scale+`{"status":{"replicas":0}}`)
		c.expectNoWrites(t, func() {
			expectText(t, c.migrate(t, 1, "--accept", "shop/logni"), "there is no App shop/logni", "shop/login")
			expectText(t, c.migrate(t, 1, "--accept", "login"), "NAMESPACE/NAME")
		})
	})

	report := []string{
		"2 Packages and 1 PackageMetadata object", "shop/web: no change", "shop/fresh: nothing deployed",
		"shop/login: differs", "-  mode: debug", "+  mode: plain", "Secret shop/login",
		"shop/broken: could not be compared", "Secret shop/gone not found",
	}
	step("a dry run reports all and writes nothing", func(t *testing.T) {
		c.expectNoWrites(t, func() { expectText(t, c.migrate(t, 0, "--dry-run"), report...) })
	})

	step("a run holds what differs and touches no deployed object", func(t *testing.T) {
		expectText(t, c.migrate(t, 0), append(report, "--accept shop/login")...)
		c.expectMigrated(t)
		expect(t, c.workloads(t), untouched)
	})

	step("a second run writes nothing, and brings no Package back", func(t *testing.T) {
		c.kubectl(t, "delete packagemetadatas --all -A")
		c.expectNoWrites(t, func() { expectText(t, c.migrate(t, 0), "shop/login: differs", "shop/broken: could not be compared") })
	})

	const web = "-n shop get deploy web -o jsonpath={.metadata['uid','generation']}"
	const mode = "-n shop get cm login -o jsonpath={.data.mode}"
	before := c.kubectl(t, web)
	c.startBerth(t)
	step("berth restarts nothing and leaves a held App alone", func(t *testing.T) {
		c.await(t, "-n shop get cm --field-selector metadata.name=fresh -o name", "configmap/fresh")
		c.await(t, "-n shop get app login -o jsonpath={.status.friendlyDescription}", "Canceled/paused")
		c.await(t, "-n shop get app web -o jsonpath={.status.template.exitCode}", "0")
		c.await(t, `-n shop get cm settings-ver-3 -o jsonpath={.metadata.labels.berth\.dev/app}`, "web")
		c.await(t, `-n shop get deploy web -o jsonpath={.metadata.labels.berth\.dev/app}`, "web")
		expect(t, c.kubectl(t, web), before)
		expect(t, c.kubectl(t, mode), "debug")
	})

	step("accepting applies the difference", func(t *testing.T) {
		expectText(t, c.migrate(t, 0, "--accept", "shop/login"), "shop/login: differs, accepted", "shop/broken: still held")
		c.await(t, mode, "plain")
	})

	step("an App that cannot be compared is held until it can", func(t *testing.T) {
		c.migrate(t, 0, "--accept-all")
		expect(t, c.held(t), "broken")
		c.kubectl(t, "-n shop create secret generic gone")
		expectText(t, c.migrate(t, 0), "shop/broken: no change")
		expect(t, c.held(t), "")
	})
}

func (c leftBehind) expectNoWrites(t *testing.T, run func()) {
	t.Helper()
	recorded := c.Record(t)
	run()
	for _, request := range recorded() {
		if request.Writes() && strings.HasPrefix(request.UserAgent, "berth") && !strings.Contains(request.RequestURI, "dryRun=All") {
			t.Errorf("wrote: %s %s", request.Verb, request.RequestURI)
		}
	}
}

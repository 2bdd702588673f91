package ui_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/go-rod/rod/lib/input"
	"k8s.io/client-go/rest"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/controller/controllertest"
	"berth.dev/berth/internal/fleet"
	"berth.dev/berth/internal/packaging/deploy"
	"berth.dev/berth/internal/testbed/browser"
	"berth.dev/berth/internal/testbed/scene"
	"berth.dev/berth/internal/ui"
)

// views lists an address of each view of the platform.
var views = []string{
	"/",
	"/graph",
	"/installs/shop/web",
	"/installs/shop/web/values",
	"/installs/shop/web/history",
	"/installs/shop/web/diff?from=1&to=2",
	"/installs/shop/web/object?group=apps&kind=Deployment&name=web",
	"/installs/shop/web/previews",
}

// TestThePageInABrowser shares one cluster, controller and Chromium among its parts.
func TestThePageInABrowser(t *testing.T) {
	p := startPlatform(t)
	chromium := browser.Start(t)
	direct := startSite(t, kubeconfigFor(t, p.cluster, p.cluster.Config.Host, ""))

	for name, part := range map[string]func(tab, platform, site){
		"from the list to the cause": fromTheListToTheCause,
		"from a wait to its cause":   fromAWaitToItsCause,
		"by keyboard alone":          byKeyboardAlone,
		"markup stays text":          markupStaysText,
		"dark and narrow":            darkAndNarrow,
		"the list is live":           theListIsLive,
		"empty states":               emptyStates,
		"loading states":             loadingStates,
		"a lost connection":          aLostConnection,
		"a user with few rights":     aUserWithFewRights,
		"no secret in any response":  noSecretInAnyResponse,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			part(newTab(t, chromium), p, direct)
		})
	}
}

func fromTheListToTheCause(b tab, p platform, s site) {
	b.open(s.at("/"))
	b.sees("tbody tr:first-child", "Failed", "reports")
	b.sees("tbody", "ImagePullBackOff", "2.4.0", "2/3")
	// The controller finds the cause too, as the service account.
	controllertest.Eventually(b, func() error {
		status := p.cluster.Kubectl(b, "", "-n", "shop", "get", "packageinstall", "web", "-o", "jsonpath={.status.conditions}")
		if !strings.Contains(status, "ImagePullBackOff") {
			return errors.New(status)
		}
		return nil
	})
	b.picture("list")

	b.click(`a[href^="/installs/shop/web?"]`)
	b.sees(".panel", "ImagePullBackOff", pullFailure, "Deployment web", "Pod web-7d9f6c-x2k4q", "kubectl -n shop describe pod web-7d9f6c-x2k4q")
	b.until("document.querySelectorAll('.node').length", "3")
	b.sees(".picture", "inline", "chart", "helm, for each slot", "overlay", "pr-412", "Service web")
	b.picture("overview")

	b.click(`.tabs a[href*="/values"]`)
	b.sees("main", "replicas", "overrode 1 from", "database.password", "***", "Secret shop/web-values")
	b.picture("values")
	b.click(`.tabs a[href*="/history"]`)
	b.sees("tbody", "Deploying", "Succeeded")
	b.picture("history")
	b.click(".compare button")
	b.sees("main", "Deployment web", "Only hidden values differ", "Secret web", "*** (new)")
	b.picture("diff")
	b.click(`.tabs a[href*="/previews"]`)
	b.sees("main", "pr-412", "pr-418")
	b.until("document.querySelector('tbody a[rel=noreferrer]')?.href", "https://pr-412.shop.example.com/")
	b.picture("previews")
}

func fromAWaitToItsCause(b tab, _ platform, s site) {
	b.open(s.at("/graph"))
	b.until("[...document.querySelectorAll('.node')].map((node) => node.ariaLabel)",
		"data/postgres: Ready", "shop/checkout: Waiting; depends on shop/web, data/postgres")
	b.picture("graph")
	b.click(`a[href^="/installs/shop/checkout?"]`)
	b.sees(".panel", "It waits for a dependency", "It comes down to shop/web", "ImagePullBackOff")
	b.picture("waiting")
}

func byKeyboardAlone(b tab, _ platform, s site) {
	b.open(s.at("/"))
	b.sees("tbody", "ImagePullBackOff")
	b.isIn("shown")
	b.press(input.Slash, input.KeyP, input.KeyU, input.KeyL, input.KeyL)
	b.until("location.search + ' rows:' + document.querySelectorAll('tbody tr').length + '.'", "q=pull", "rows:1.")
	// The two chips come before the row.
	b.press(input.Tab, input.Tab, input.Tab)
	b.until("document.activeElement.innerText", "web")
	b.press(input.Enter)
	b.sees(".panel", "ImagePullBackOff")
}

func markupStaysText(b tab, _ platform, s site) {
	const script = "<script>document.title='hacked'</script><b>set a schedule</b>"
	for view, text := range map[string]string{
		"/":                         script,
		"/installs/data/reports":    script,
		"/installs/shop/web/values": "img src=x onerror=",
		"/installs/shop/web/values?slot=%3Cimg%20src%3Dx%3E": "<img src=x>",
	} {
		b.open(s.at(view))
		b.until("document.querySelector('main').textContent", text)
		b.until("document.title + ' ' + document.querySelectorAll('main script, main img, pre b').length", "berth 0")
	}
	b.open(s.at("/installs/data/reports"))
	b.sees(".panel", "Its templates fail")
	b.picture("template-failure")
}

func darkAndNarrow(b tab, _ platform, s site) {
	const background = "getComputedStyle(document.body).backgroundColor"
	b.open(s.at("/"))
	b.prefer("light")
	b.until(background, "rgb(246, 247, 249)")
	b.prefer("dark")
	b.until(background, "rgb(16, 20, 24)")
	b.resize(360, 700)
	for _, view := range views {
		b.open(s.at(view))
		b.until("document.readyState + (document.querySelector('main').dataset.state != 'loading')", "completetrue")
		b.until("document.documentElement.scrollWidth <= innerWidth", "true")
		path, _, _ := strings.Cut(view, "?")
		b.picture("narrow" + strings.ReplaceAll(path, "/", "-"))
	}
}

func theListIsLive(b tab, p platform, _ site) {
	in := scene.New(b.T, p.cluster)
	s := startSite(b.T, kubeconfigFor(b.T, p.cluster, p.cluster.Config.Host, ""), "-n", in.Namespace)
	b.open(s.at("/"))
	b.sees("main", "Nothing is installed here yet")
	b.picture("list-empty")
	b.open(s.at("/graph"))
	b.isIn("empty")

	b.open(s.at("/"))
	b.isIn("shown")
	app := in.Create(`{apiVersion: kappctrl.k14s.io/v1alpha1, kind: App, metadata: {name: late}, spec: {serviceAccountName: nobody, paused: true}}`)
	b.sees("tbody", "late", "Paused")
	in.Create(`{apiVersion: kappctrl.k14s.io/v1alpha1, kind: App, metadata: {name: late}, spec: {serviceAccountName: nobody, noopDelete: true}}`)
	b.sees("tbody", "Failed", "nobody")
	in.Delete(app)
	b.sees("main", "Nothing is installed here yet")
}

func emptyStates(b tab, _ platform, s site) {
	for view, text := range map[string]string{
		"/?q=nothing-is-called-this":                   "No install matches",
		"/installs/data/reports":                       "Nothing has been applied yet",
		"/installs/data/postgres/values":               "No step of this install receives a value",
		"/installs/data/postgres/previews":             "This install has no previews",
		"/installs/data/reports/history":               "no stored revision",
		"/installs/shop/web/diff?from=1&to=1":          "do not differ",
		"/installs/shop/web/diff?from=1&to=9":          "no revision 9",
		"/installs/shop/web/object?kind=Pod&name=gone": "Pod gone is not in revision 2",
		"/installs/data/absent":                        "There is no install data/absent",
		"/installs/data/reports/values":                "set a schedule",
		"/elsewhere":                                   "There is no view at this address",
	} {
		b.open(s.at(view))
		b.sees("main", text)
	}
}

func loadingStates(b tab, p platform, _ site) {
	network := newLink(b.T, p.cluster.Config.Host)
	s := startSite(b.T, kubeconfigFor(b.T, p.cluster, network.server(), ""))
	release := network.hold()
	defer release()
	for _, view := range views[2:] {
		b.open(s.at(view))
		b.isIn("loading")
	}
	b.picture("loading")

	// The command would wait for the cluster before it served, so this server is started here.
	config := rest.CopyConfig(p.cluster.Config)
	config.Host = network.server()
	installs, err := fleet.New(config, func(context.Context, *kappctrl.App) (deploy.App, error) {
		return deploy.App{}, errors.ErrUnsupported
	})
	check(b.T, err)
	early := serve(b.T, ui.FromCluster(b.Context(), ui.ClusterOptions{Cluster: installs}))
	list := newTab(b.T, b.page.Browser())
	for _, view := range []string{"/graph", "/"} {
		list.open(early.at(view))
		list.isIn("loading")
	}

	release()
	b.isIn("shown")
	list.sees("tbody", "postgres")
}

func aLostConnection(b tab, p platform, _ site) {
	network := newLink(b.T, p.cluster.Config.Host)
	s := startSite(b.T, kubeconfigFor(b.T, p.cluster, network.server(), ""))
	list := newTab(b.T, b.page.Browser())
	list.open(s.at("/"))
	list.sees("tbody", "postgres")
	b.open(s.at("/installs/shop/web"))
	b.isIn("shown")

	network.setCut(true)
	b.sees("#connection", "This is what was last seen")
	b.sees(".panel", "ImagePullBackOff")
	b.picture("lost")
	list.sees("main", "This is what was last seen", "postgres")
	fresh := newTab(b.T, b.page.Browser())
	for _, view := range views[2:] {
		fresh.open(s.at(view))
		fresh.isIn("error")
	}
	fresh.picture("error")
	p.cluster.Kubectl(b, "", "-n", "data", "patch", "app", "backup", "--type=merge", "-p", `{"metadata": {"annotations": {"berth.dev/hold": "while the link was cut"}}}`)

	network.setCut(false)
	b.until("document.getElementById('connection').hidden", "true")
	fresh.isIn("shown")
	list.sees("tbody", "while the link was cut")
	list.until("document.querySelectorAll('main .notice').length", "0")
}

func aUserWithFewRights(b tab, p platform, _ site) {
	viewer := p.shop.User("apps", "packageinstalls", "configmaps", "deployments", "services", "ingresses").Impersonate.UserName
	s := startSite(b.T, kubeconfigFor(b.T, p.cluster, p.cluster.Config.Host, viewer), "-n", "shop")
	b.open(s.at("/installs/shop/web"))
	b.sees("main", "you may not read: ReplicaSet")
	b.open(s.at("/installs/shop/web/values"))
	b.sees("#error", "forbidden")
	b.open(s.at("/installs/shop/web/history"))
	b.sees("#error", "forbidden", "secrets")

	s = startSite(b.T, kubeconfigFor(b.T, p.cluster, p.cluster.Config.Host, "stranger"))
	for _, view := range views[:2] {
		b.open(s.at(view))
		b.sees("#error", "forbidden", "stranger")
	}
}

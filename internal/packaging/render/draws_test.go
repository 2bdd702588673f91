package render

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/crypto/bcrypt"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
)

// secret returns a template of a Secret with the given lines of stringData.
func secret(name string, lines ...string) string {
	return "\n---\napiVersion: v1\nkind: Secret\nmetadata: {name: " + name + "}\nstringData:\n  " + strings.Join(lines, "\n  ") + "\n"
}

func configMap(name string, lines ...string) string {
	return "\n---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: " + name + "}\ndata:\n  " + strings.Join(lines, "\n  ") + "\n"
}

// deployment returns a template of a workload with one annotation on its pods.
func deployment(annotation string) string {
	return "\n---\napiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec: {template: {metadata: {annotations: {restart: \"" + annotation + "\"}}}}\n"
}

// draws are the ways in which charts get from a random function to a Secret's value.
var draws = map[string]string{
	"plain":          `randAlphaNum 20`,
	"short":          `randAlpha 3`,
	"punctuation":    `randAscii 24`,
	"digits":         `randNumeric 6`,
	"number":         `randInt 1000 9999`,
	"number added":   `add 5 (randInt 0 100000)`,
	"bytes":          `randBytes 24`,
	"uuid":           `uuidv4`,
	"uuid cut":       `uuidv4 | splitList "-" | last`,
	"encoded":        `randAlphaNum 32 | b64enc`,
	"encoded twice":  `randAlphaNum 32 | b64enc | b64enc`,
	"hashed":         `randAlphaNum 32 | sha256sum`,
	"hashed and cut": `randAlphaNum 32 | sha256sum | trunc 16 | upper`,
	"short hashed":   `randAlpha 3 | sha1sum`,
	"hexadecimal":    `randAlphaNum 8 | printf "%x"`,
	"in a URL":       `printf "db://app:%s@host/%s" (randAlphaNum 12) (randAlpha 5)`,
	"URL encoded":    `printf "app:%s" (randAlphaNum 12) | b64enc`,
	"shuffled":       `print (randAlpha 1) (randNumeric 1) (randAlphaNum 12) | shuffle`,
	"by the letter":  `tpl "{{ range until 64 }}{{ mod (randNumeric 4 | atoi) 16 | printf ` + "`%x`" + ` }}{{ end }}" .`,
	"time":           `now | date "2006-01-02T15:04:05.000000"`,
	"by tpl":         `tpl "{{ randAlphaNum 20 }}" .`,
	"htpasswd":       `htpasswd "admin" (randAlphaNum 12)`,
	"bcrypt":         `bcrypt "given"`,
	"encrypted":      `encryptAES "key" "given"`,
	"key":            `genPrivateKey "ed25519"`,
	"certificate":    `(genSelfSignedCertWithKey "web" nil nil 30 (genPrivateKey "ecdsa")).Cert`,
}

func eachDraw(t *testing.T, test func(t *testing.T, i *install)) {
	for name, draw := range draws {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			i := newInstall(t, deployment(`{{ include (print .Template.BasePath `+"`/secret.yaml`"+`) . | sha256sum }}`))
			i.files["chart/templates/secret.yaml"] = secret("db", "password: {{ "+draw+" | quote }}", "host: {{ .Values.host | default `a` }}")
			test(t, i)
		})
	}
}

func TestADrawInASecretIsMadeOnce(t *testing.T) {
	eachDraw(t, func(t *testing.T, i *install) {
		before := i.deploy("{}").snapshot()
		password := i.data("Secret/db")["password"]
		i.deploy("{other: 1}").wantChanged(before)
		if len(i.asked) > 0 {
			t.Errorf("with a memo, the render still asked for %v", i.asked)
		}
		i.deploy("{host: b}").wantChanged(before, "Deployment/web", "Secret/db")
		if got := i.data("Secret/db")["password"]; got != password {
			t.Errorf("the password was %q, and is %q", password, got)
		}
	})
}

func TestWithNoMemoDrawsComeFromTheCluster(t *testing.T) {
	eachDraw(t, func(t *testing.T, i *install) {
		before := i.deployAsHelm("{}").snapshot()
		password := i.data("Secret/db")["password"]
		i.deploy("{}").wantChanged(before)
		clear(i.live)
		i.deploy("{other: 1}").wantChanged(before)
		i.deploy("{host: b}").wantChanged(before, "Deployment/web", "Secret/db")
		if got := i.data("Secret/db")["password"]; got != password || i.warnings() != "" {
			t.Errorf("the password was %q, and is %q; warnings: %s", password, got, i.warnings())
		}
	})
}

func TestRegenerateGivesNewValuesOnce(t *testing.T) {
	eachDraw(t, func(t *testing.T, i *install) {
		before := i.deploy("{}").snapshot()
		// A number of four digits may come up again, but not three times.
		for try := 0; try < 3 && len(i.changedSince(before)) == 0; try++ {
			i.Regenerate = []string{"db"}
			i.deploy("{}")
		}
		i.wantChanged(before, "Deployment/web", "Secret/db")
		before = i.snapshot()
		i.deploy("{other: 1}").wantChanged(before)
	})
}

func TestRegenerateLeavesOtherSecretsAndWarnsOfAWrongName(t *testing.T) {
	i := newInstall(t, secret("first", "a: x{{ uuidv4 }}")+secret("second", "a: x{{ uuidv4 }}"))
	before := i.deploy("{}").snapshot()
	i.Regenerate = []string{"demo/second", "frist"}
	i.deploy("{}").wantChanged(before, "Secret/second")
	if !strings.Contains(i.warnings(), `Secret frist, which has no generated value; did you mean "first"`) {
		t.Errorf("warnings: %s", i.warnings())
	}
}

const passwordAndURL = `{{ $password := .Values.password | default (randAlphaNum 20) }}`

func TestAGivenValueWinsAndTheDrawWaits(t *testing.T) {
	i := newInstall(t, passwordAndURL+secret("db", `url: "db://app:{{ $password }}@{{ .Values.host }}"`)+configMap("copy", `text: "{{ $password }}"`))
	drawn := i.deploy("{host: one}").data("ConfigMap/copy")["text"]
	for _, c := range []struct{ values, want string }{
		{"{host: two}", "db://app:" + drawn + "@two"},
		{"{host: two, password: chosen}", "db://app:chosen@two"},
		{"{host: three}", "db://app:" + drawn + "@three"},
	} {
		if got := i.deploy(c.values).data("Secret/db")["url"]; got != c.want {
			t.Errorf("%s: got %s, want %s", c.values, got, c.want)
		}
	}
}

func TestTakingAGivenValueOutDrawsOne(t *testing.T) {
	i := newInstall(t, passwordAndURL+secret("db", `password: "{{ $password }}"`)).deploy("{password: changeme}")
	if got := i.deploy("{}").data("Secret/db")["password"]; len(got) != 20 {
		t.Errorf("got %q", got)
	}
}

func TestOtherDrawsAreNewAndCostNoQuestion(t *testing.T) {
	i := newInstall(t, deployment("{{ randAlphaNum 9 | sha256sum }}")+secret("fixed", "a: b"))
	before := i.deploy("{}").snapshot()
	if len(i.asked) > 0 {
		t.Errorf("a first install asked for %v", i.asked)
	}
	i.deploy("{other: 1}").wantChanged(before, "Deployment/web")
}

func TestARestartAnnotationIsTakenOverOnce(t *testing.T) {
	i := newInstall(t, deployment("{{ randAlphaNum 5 }}"))
	before := i.deployAsHelm("{}").snapshot()
	i.deploy("{}").wantChanged(before)
	i.deploy("{other: 1}").wantChanged(before, "Deployment/web")
}

func TestAChangeThatComesWithATakeoverArrives(t *testing.T) {
	i := newInstall(t, deployment("{{ include (print .Template.BasePath `/secret.yaml`) . | sha256sum }}"))
	i.files["chart/templates/secret.yaml"] = secret("db",
		`url: "db://app:{{ randAlphaNum 20 }}@{{ .Values.host }}/shop"`, `auth: {{ htpasswd "admin" .Values.admin | quote }}`)
	before := i.deployAsHelm("{host: one, admin: old}").snapshot()
	url := i.data("Secret/db")["url"]
	i.deploy("{host: another, admin: new}").wantChanged(before, "Deployment/web", "Secret/db")
	data := i.data("Secret/db")
	if want := strings.Replace(url, "@one", "@another", 1); data["url"] != want {
		t.Errorf("got %s, want %s", data["url"], want)
	}
	if err := bcrypt.CompareHashAndPassword([]byte(strings.TrimPrefix(data["auth"], "admin:")), []byte("new")); err != nil {
		t.Error("the hash is not of the new password:", err)
	}
}

func TestALiveValueThatCannotBeFoundIsReported(t *testing.T) {
	i := newInstall(t, secret("db", `url: "db://app:{{ randAlphaNum 20 }}@host"`))
	i.put(secret("db", "url: something else"))
	if i.deploy("{}"); !strings.Contains(i.warnings(), "key url of Secret db reads differently in the cluster") {
		t.Errorf("warnings: %s", i.warnings())
	}
}

func TestBytesThatGoStraightIntoDataAreKept(t *testing.T) {
	i := newInstall(t, `{apiVersion: v1, kind: Secret, metadata: {name: db}, data: {key: "{{ randBytes 32 }}"}}`)
	before := i.deployAsHelm("{}").snapshot()
	i.deploy("{}").wantChanged(before)
	i.deploy("{other: 1}").wantChanged(before)
}

// Each user has a password in a key, a Secret and three files, all from one helper.
const usersChart = `
{{- define "password" }}{{ randAlphaNum (.length | int) }}{{ end }}
{{- range .Values.users }}
---
{apiVersion: v1, kind: Secret, metadata: {name: "own-{{ . }}"}, stringData: {password: "{{ include "password" $.Values }}"}}
{{- end }}
---
apiVersion: v1
kind: Secret
metadata: {name: all}
stringData:
  {{- range .Values.users }}
  {{ . }}: "{{ include "password" $.Values }}"
  {{- end }}
  lines: |
    # {{ len .Values.users }} users
    {{- range .Values.users }}
    {{ . }}:{{ include "password" $.Values }}
    {{- end }}
  nameFirst: |
    users:
    {{- range .Values.users }}
    - name: {{ . }}
      password: {{ include "password" $.Values }}
    {{- end }}
  nameLast: |
    {{- range .Values.users }}
    - password: {{ include "password" $.Values }}
      user: {{ . }}
    {{- end }}
`

// passwordsOf returns the five passwords of one user of usersChart.
func passwordsOf(i *install, user string, length int) []string {
	all := i.data("Secret/all")
	_, line, _ := strings.Cut(all["lines"], "\n"+user+":")
	_, first, _ := strings.Cut(all["nameFirst"], "name: "+user+"\n  password: ")
	last, _, _ := strings.Cut(all["nameLast"], "\n  user: "+user+"\n")
	return []string{i.data("Secret/own-" + user)["password"], all[user], line[:length], first[:length], last[len(last)-length:]}
}

func TestADrawNeverMovesWhenItemsComeAndGo(t *testing.T) {
	// The shorter passwords are traced by probes.
	for _, length := range []int{16, 6} {
		t.Run(fmt.Sprint(length), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(1, uint64(length)))
			i := newInstall(t, usersChart+"\n")
			known := map[string][]string{}
			names := []string{"ann", "bob", "cy", "di", "ed", "flo"}
			var users []string
			for round := range 15 {
				// A user comes or goes, and the list is in another order.
				name := names[random.IntN(len(names))]
				if at := slices.Index(users, name); at < 0 {
					users = append(users, name)
				} else if len(users) > 1 {
					users = slices.Delete(users, at, at+1)
				}
				random.Shuffle(len(users), func(a, b int) { users[a], users[b] = users[b], users[a] })
				i.deploy(fmt.Sprintf("{length: %d, users: [%s]}", length, strings.Join(users, ",")))
				for _, user := range users {
					got := passwordsOf(i, user, length)
					taken := slices.Concat(slices.Collect(maps.Values(known))...)
					isNew := !slices.ContainsFunc(got, func(password string) bool { return slices.Contains(taken, password) })
					if known[user] == nil && isNew {
						known[user] = got
					}
					if !slices.Equal(got, known[user]) {
						t.Fatalf("round %d, users %v: %s has %v; the passwords so far: %v", round, users, user, got, known)
					}
				}
			}
		})
	}
}

func TestDrawsStayWhenTemplatesAndSubchartsComeAndGo(t *testing.T) {
	const draw = "password: x{{ randAlphaNum 20 }}"
	i := newInstall(t, secret("main", draw))
	i.files["chart/Chart.yaml"] = "{apiVersion: v2, name: shop, version: 1.0.0, dependencies: [{name: db, version: 1.0.0, condition: db.enabled}]}"
	i.files["chart/charts/db/Chart.yaml"] = "{apiVersion: v2, name: db, version: 1.0.0}"
	i.files["chart/charts/db/templates/all.yaml"] = secret("db", draw)
	before := i.deploy("{db: {enabled: true}}").snapshot()

	delete(i.files, "chart/templates/all.yaml")
	i.files["chart/templates/moved.yaml"] = secret("added", draw) + secret("main", "password: x{{ randAscii 0 }}{{ randAlpha 32 }}")
	i.deploy("{db: {enabled: false}}").wantChanged(before, "Secret/added")
	i.deploy("{db: {enabled: true}}").wantChanged(before, "Secret/added")
	if added := i.data("Secret/added")["password"]; added == i.data("Secret/db")["password"] || added == i.data("Secret/main")["password"] {
		t.Error("the new Secret has another's password")
	}
}

func TestAURLThatShowsAnotherPasswordMovesNeither(t *testing.T) {
	i := newInstall(t, `{{ $all := dict "admin" (randAlpha 20) "user" (randAlpha 20) }}`+
		secret("db", "admin: {{ $all.admin }}", "user: {{ $all.user }}", `url: "db://{{ get $all .Values.as }}@host"`))
	want := i.deploy("{as: admin}").data("Secret/db")
	want["url"] = "db://" + want["user"] + "@host"
	if got := i.deploy("{as: user}").data("Secret/db"); !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestADrawThatDecidesHowManyFollowIsKept(t *testing.T) {
	i := newInstall(t, `{{ $count := randInt 1 6 }}`+secret("db", `count: "{{ $count }}"`, `{{- range until $count }}`, `key{{ . }}: x{{ uuidv4 }}`, `{{- end }}`))
	before := i.deploy("{}").snapshot()
	for round := range 5 {
		i.deploy(fmt.Sprintf("{round: %d}", round)).wantChanged(before)
	}
}

func TestEachSlotHasItsOwnDrawsThroughAFailure(t *testing.T) {
	i := newInstall(t, `{{ if .Values.broken }}{{ fail "broken" }}{{ end }}`+secret(`"{{ .Release.Name }}"`, "password: x{{ randAlphaNum 20 }}"))
	i.App.Spec.Template[0].PerSlot = true
	setSlot := func(values string) {
		i.App.Spec.Slots = map[string]kappctrl.Slot{"a": {Values: []kappctrl.Values{{Inline: inline(t, values)}}}}
	}
	setSlot("{}")
	before := i.deploy("{}").snapshot()
	if maps.Equal(i.data("Secret/shop"), i.data("Secret/shop-a")) {
		t.Error("both slots have one password")
	}
	setSlot("{broken: true}")
	i.deploy("{}")
	setSlot("{mended: true}")
	i.deploy("{other: 1}").wantChanged(before)

	i.App.Spec.Slots = nil
	if i.deploy("{}"); len(i.Memo.Unused)+len(i.Memo.Steps) != 1 {
		t.Errorf("a removed slot stays in the memo: %+v", i.Memo)
	}
}

func TestDrawsAreFollowedThroughLaterSteps(t *testing.T) {
	i := newInstall(t, secret("db", "password: x{{ randAlphaNum 20 }}")+configMap("token", "text: x{{ randAlphaNum 20 }}"))
	i.App.Spec.Template = append(i.App.Spec.Template, kappctrl.Step{Ytt: &kappctrl.Ytt{Paths: []string{"-", "overlay.yaml"}}})
	i.files["overlay.yaml"] = `#@ load("@ytt:overlay", "overlay")
#@overlay/match by=overlay.subset({"kind": "Secret"})
---
metadata: {name: renamed}
#@overlay/match by=overlay.subset({"kind": "ConfigMap"})
#@overlay/replace via=lambda old, _: {"apiVersion": "v1", "kind": "Secret", "metadata": old["metadata"], "stringData": old["data"]}
---
`
	before := i.deployAsHelm("{}").snapshot()
	i.deploy("{}").wantChanged(before)
	clear(i.live)
	i.deploy("{other: 1}").wantChanged(before)
	if len(before) != 2 || before["Secret/renamed"] == "" || before["Secret/token"] == "" {
		t.Errorf("the overlay gave %v", before)
	}
}

// The authority's certificate is in a ConfigMap alone, as a webhook's is in its configuration.
var webhookChart = `{{ $ca := genCA "ca" 3650 }}{{ $cert := genSignedCert "web" nil (list .Values.host) 90 $ca }}` +
	secret("tls", "crt: {{ quote $cert.Cert }}", "key: {{ quote $cert.Key }}") + configMap("trust", "ca: {{ b64enc $ca.Cert }}", "pem: {{ quote $ca.Cert }}")

func wantValidCertificate(i *install, host string) {
	i.t.Helper()
	data := i.data("Secret/tls")
	pair, err := tls.X509KeyPair([]byte(data["crt"]), []byte(data["key"]))
	if err != nil {
		i.t.Fatal(err)
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(i.data("ConfigMap/trust")["pem"]))
	if _, err := pair.Leaf.Verify(x509.VerifyOptions{DNSName: host, Roots: roots}); err != nil {
		i.t.Error(err)
	}
}

func TestACertificateIsRenewedByAgeAndByItsArguments(t *testing.T) {
	t.Parallel()
	const day = 24 * time.Hour
	i := newInstall(t, webhookChart)
	i.Now = time.Now()
	before := i.deploy("{host: a.test}").snapshot()

	i.Now = i.Now.Add(59 * day)
	if !i.stands() {
		t.Error("it is due after 59 of 90 days")
	}
	i.deploy("{host: a.test, other: 1}").wantChanged(before)

	i.Now = i.Now.Add(2 * day)
	if i.stands() {
		t.Error("it is not due after 61 of 90 days")
	}
	i.deploy("{host: a.test, other: 1}").wantChanged(before, "Secret/tls")
	if wantValidCertificate(i, "a.test"); !i.stands() {
		t.Error("the renewed certificate is due")
	}
	before = i.snapshot()
	i.deploy("{host: b.test}").wantChanged(before, "Secret/tls")
	wantValidCertificate(i, "b.test")
}

func TestAnAuthorityWhoseKeyIsLostServesUntilItMustSign(t *testing.T) {
	t.Parallel()
	i := newInstall(t, webhookChart)
	before := i.deployAsHelm("{host: a.test}").snapshot()
	i.deploy("{host: a.test}").wantChanged(before)
	i.deploy("{host: a.test, other: 1}").wantChanged(before)
	i.deploy("{host: b.test}").wantChanged(before, "ConfigMap/trust", "Secret/tls")
	wantValidCertificate(i, "b.test")

	changed := newInstall(t, webhookChart).deployAsHelm("{host: a.test}")
	wantValidCertificate(changed.deploy("{host: b.test}"), "b.test")
}

func TestKeptValuesAreMasked(t *testing.T) {
	i := newInstall(t, secret("db", `password: "{{ randAlphaNum 20 }}"`)).deploy("{}")
	password := i.data("Secret/db")["password"]
	if got := i.deploy("{}").last.Masker.Text("it said " + password); got != "it said ***" || i.last.StepRuns != 0 {
		t.Errorf("got %q after %d runs", got, i.last.StepRuns)
	}
}

func TestEachWorkloadKeepsItsOwnLiveChecksum(t *testing.T) {
	web := deployment("{{ include (print .Template.BasePath `/secret.yaml`) . | sha256sum | trunc 12 }}")
	i := newInstall(t, web+strings.Replace(web, "web", "worker", 1))
	i.files["chart/templates/secret.yaml"] = secret("db", "password: x{{ randAlphaNum 20 }}")
	before := i.deployAsHelm("{}").snapshot()
	i.deploy("{}").wantChanged(before)
	i.deploy("{other: 1}").wantChanged(before)
}

func TestKeysAreOfTheKindThatHelmMakes(t *testing.T) {
	t.Parallel()
	i := newInstall(t, `{{ $ca := genCA "ca" 1 }}`+secret("a", "key: {{ quote $ca.Key }}")+configMap("a", `key: {{ genPrivateKey "ed25519" | quote }}`)).deploy("{}")
	if !strings.HasPrefix(i.data("Secret/a")["key"], "-----BEGIN RSA PRIVATE") || !strings.HasPrefix(i.data("ConfigMap/a")["key"], "-----BEGIN PRIVATE") {
		t.Errorf("got %v", i.snapshot())
	}
}

func TestPasswordsThatOneLoopBuildsByTheLetterStayApart(t *testing.T) {
	t.Parallel()
	i := newInstall(t, `{{ define "hex" }}{{ range until 20 }}{{ randInt 0 16 | printf "%x" }}{{ end }}{{ end }}`+
		secret("db", `{{- range .Values.keys }}`, `{{ . }}: x{{ include "hex" . }}`, `{{- end }}`))
	want := i.deploy("{keys: [a, b, c]}").data("Secret/db")
	delete(want, "a")
	if got := i.deploy("{keys: [c, b]}").data("Secret/db"); !maps.Equal(got, want) || i.warnings() != "" {
		t.Errorf("got %v, want %v; warnings: %s", got, want, i.warnings())
	}
}

func TestACertificateWhoseAuthorityIsNowhereIsTakenOverUntilThatIsShown(t *testing.T) {
	t.Parallel()
	hidden, _, _ := strings.Cut(webhookChart, configMap("trust")[:40])
	i := newInstall(t, hidden)
	before := i.deployAsHelm("{host: a.test}").snapshot()
	i.deploy("{host: a.test}").wantChanged(before)
	i.deploy("{host: a.test, other: 1}").wantChanged(before)
	i.files["chart/templates/all.yaml"] = webhookChart
	wantValidCertificate(i.deploy("{host: a.test}"), "a.test")
}

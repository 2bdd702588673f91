package render

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
)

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

func TestAChecksumOverManySecretsIsStable(t *testing.T) {
	t.Parallel()
	i := newInstall(t, deployment("{{ include (print .Template.BasePath `/secrets.yaml`) . | sha256sum }}"))
	i.files["chart/templates/secrets.yaml"] = "{{ range until 300 }}" + secret("s{{ . }}", "password: x{{ randAlphaNum 20 }}") + "{{ end }}"
	before := i.deploy("{}").snapshot()
	i.deploy("{other: 1}").wantChanged(before)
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

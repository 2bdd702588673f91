package render

import (
	"strings"
	"testing"

	"golang.org/x/crypto/bcrypt"
)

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

func TestEachWorkloadKeepsItsOwnLiveChecksum(t *testing.T) {
	web := deployment("{{ include (print .Template.BasePath `/secret.yaml`) . | sha256sum | trunc 12 }}")
	i := newInstall(t, web+strings.Replace(web, "web", "worker", 1))
	i.files["chart/templates/secret.yaml"] = secret("db", "password: x{{ randAlphaNum 20 }}")
	before := i.deployAsHelm("{}").snapshot()
	i.deploy("{}").wantChanged(before)
	i.deploy("{other: 1}").wantChanged(before)
}

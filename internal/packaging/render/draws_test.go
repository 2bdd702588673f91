package render

import (
	"fmt"
	"strings"
	"testing"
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

func TestKeptValuesAreMasked(t *testing.T) {
	i := newInstall(t, secret("db", `password: "{{ randAlphaNum 20 }}"`)).deploy("{}")
	password := i.data("Secret/db")["password"]
	if got := i.deploy("{}").last.Masker.Text("it said " + password); got != "it said ***" || i.last.StepRuns != 0 {
		t.Errorf("got %q after %d runs", got, i.last.StepRuns)
	}
}

func TestAChartThatFailsOnSomeDrawsStillUpgrades(t *testing.T) {
	// One in seven of these holds a quote or a backslash.
	i := newInstall(t, secret("db", `password: "{{ randAscii 8 }}"`))
	before := i.deploy("{}").snapshot()
	for round := range 30 {
		i.deploy(fmt.Sprintf("{round: %d}", round)).wantChanged(before)
	}
}

package sops_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"filippo.io/age"
	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/armor"
	"go.yaml.in/yaml/v3"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/filetree"
	"berth.dev/berth/internal/packaging/references"
	"berth.dev/berth/internal/packaging/render/engine/sops"
	"berth.dev/berth/internal/testbed"
)

const everyType = `#@data/values
# above
kind: Secret
data:
  text: hunter2-plain
  "yes": "yes"
  digits: "007"
  empty: ""
  nothing: null
  lines: |
    one
      two
  number: 0x10
  fraction: 1.5
  large: 1e30
  flag: true
  day: 2020-01-02
  binary: !!binary /w==
  list:
  # in a list
  - a
  - key: value
  - [1, [], {}]
open_unencrypted: {fraction: 1.50, flag: false, number: 3, time: 2020-01-02T10:00:00Z}
---
data: {second: document}
`

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// realSops runs sops in a folder of its own.
type realSops struct {
	t   testing.TB
	dir string
	env []string
}

func newSops(t testing.TB, identities ...*age.X25519Identity) *realSops {
	s := &realSops{t: t, dir: t.TempDir()}
	s.env = []string{"HOME=" + s.dir, "SOPS_DISABLE_VERSION_CHECK=1", "SOPS_AGE_KEY=" + keyFile(identities...)}
	return s
}

func keyFile(identities ...*age.X25519Identity) string {
	text := "# created by a test\n"
	for _, identity := range identities {
		text += identity.String() + "\n"
	}
	return text
}

func (s *realSops) write(name, text string) {
	must(0, os.WriteFile(filepath.Join(s.dir, name), []byte(text), 0o600))
}

func (s *realSops) run(input string, args ...string) string {
	s.write("file.yaml", input)
	cmd := exec.Command(testbed.Program(s.t, "sops"), append(args, "file.yaml")...)
	cmd.Dir, cmd.Env = s.dir, s.env
	return testbed.Run(s.t, cmd)
}

var keysRef = &kappctrl.SopsKeys{PrivateKeysSecretRef: &kappctrl.Ref{Name: "keys"}}

func decryptTree(files map[string]string, step kappctrl.Sops, keys string) (sops.Result, error) {
	contents := map[string][]byte{}
	for name, text := range files {
		contents[name] = []byte(text)
	}
	secrets := references.New("demo")
	secrets.Entries[references.Key{Kind: references.Secret, Name: "keys"}] = references.Data{"key.txt": []byte(keys)}
	return sops.Tree(must(filetree.New(contents)), step, secrets)
}

func decryptOne(encrypted string, step kappctrl.Sops, keys string) (string, error) {
	result, err := decryptTree(map[string]string{"a.sops.yaml": encrypted}, step, keys)
	plain, _ := result.Files.Read("a.yaml")
	return string(plain), err
}

var withAge = kappctrl.Sops{Age: keysRef}

func TestThePlainTextIsThatOfTheRealSops(t *testing.T) {
	identity := must(age.GenerateX25519Identity())
	sops := newSops(t, identity)
	for _, rule := range []string{
		"", "encrypted_regex: ^data$", "unencrypted_regex: ^(kind|list)$", "encrypted_suffix: ta", "unencrypted_suffix: ion",
		"encrypted_regex: ^data$, mac_only_encrypted: true", "encrypted_comment_regex: above", "unencrypted_comment_regex: above",
	} {
		sops.write(".sops.yaml", fmt.Sprintf("creation_rules: [{age: %s, %s}]", identity.Recipient(), rule))
		encrypted := sops.run(everyType, "encrypt")
		for _, saved := range []string{encrypted, "\ufeff" + strings.ReplaceAll(encrypted, "\n", "\r\n")} {
			got, err := decryptOne(saved, withAge, keyFile(identity))
			if want := sops.run(encrypted, "decrypt"); err != nil || got != want {
				t.Errorf("%s: %v\ngot:\n%s\nwant:\n%s", rule, err, got, want)
			}
		}
	}
}

func randomValue(random *rand.Rand, depth int) any {
	texts := []string{"", "no", "1e3", "a: b", " x ", "line\n", "a\n\n b", "#c", "é\t", "~", "ENC[", "12:30", "-"}
	switch kind := random.IntN(6); {
	case kind == 0 && depth > 0:
		return []any{randomValue(random, depth-1), randomValue(random, depth-1)}
	case kind <= 2 && depth > 0:
		return map[string]any{texts[random.IntN(len(texts))]: randomValue(random, depth-1), "k_unencrypted": randomValue(random, depth-1)}
	}
	return []any{nil, true, random.Int() - 1<<62, random.NormFloat64(), texts[random.IntN(len(texts))]}[min(random.IntN(8), 4)]
}

func TestRandomDocumentsDecryptAsWithTheRealSops(t *testing.T) {
	identity, random := must(age.GenerateX25519Identity()), rand.New(rand.NewPCG(5, 6))
	document := map[string]any{}
	for i := range 300 {
		document[fmt.Sprint("key", i)] = randomValue(random, 4)
	}
	sops := newSops(t, identity)
	encrypted := sops.run(string(must(yaml.Marshal(document))), "encrypt", "--age", identity.Recipient().String())
	if got, err := decryptOne(encrypted, withAge, keyFile(identity)); err != nil || got != sops.run(encrypted, "decrypt") {
		t.Errorf("%v\n%s", err, got)
	}
}

func TestKeyGroupsNeedTheirThreshold(t *testing.T) {
	a, b, c := must(age.GenerateX25519Identity()), must(age.GenerateX25519Identity()), must(age.GenerateX25519Identity())
	sops := newSops(t)
	sops.write(".sops.yaml", fmt.Sprintf("creation_rules: [{shamir_threshold: 2, key_groups: [{age: [%s]}, {age: [%s]}, {age: [%s]}]}]",
		a.Recipient(), b.Recipient(), c.Recipient()))
	encrypted := sops.run("a: b\n", "encrypt")
	for _, keys := range []string{keyFile(a, c), keyFile(b, c), keyFile(a, b, c)} {
		if got, err := decryptOne(encrypted, withAge, keys); got != "a: b\n" {
			t.Errorf("got %q, %v", got, err)
		}
	}
	if _, err := decryptOne(encrypted, withAge, keyFile(a)); err == nil || !strings.Contains(err.Error(), "needs keys from 2 groups") {
		t.Error(err)
	}
}

func armored(entity *openpgp.Entity) string {
	var out bytes.Buffer
	writer := must(armor.Encode(&out, openpgp.PrivateKeyType, nil))
	must(0, entity.SerializePrivateWithoutSigning(writer, nil))
	must(0, writer.Close())
	return out.String() + "\n"
}

func TestPGP(t *testing.T) {
	ours, other := must(openpgp.NewEntity("ours", "", "", nil)), must(openpgp.NewEntity("other", "", "", nil))
	sops := newSops(t)
	var ring bytes.Buffer
	must(0, ours.Serialize(&ring))
	sops.write("pubring.gpg", ring.String())
	sops.env = append(sops.env, "GNUPGHOME="+sops.dir)
	fingerprint := fmt.Sprintf("%X", ours.PrimaryKey.Fingerprint)
	encrypted, withPGP := sops.run("a: b\n", "encrypt", "--pgp", fingerprint), kappctrl.Sops{PGP: keysRef}

	if got, err := decryptOne(encrypted, withPGP, armored(other)+armored(ours)); got != "a: b\n" {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := decryptOne(encrypted, withPGP, armored(other)); err == nil || !strings.Contains(err.Error(), fingerprint) {
		t.Error(err)
	}
	must(0, ours.EncryptPrivateKeys([]byte("word"), nil))
	if _, err := decryptOne(encrypted, withPGP, armored(ours)); err == nil || !strings.Contains(err.Error(), "passphrase") {
		t.Error(err)
	}
}

func TestAChangedFileIsRefusedAndNothingIsShown(t *testing.T) {
	identity := must(age.GenerateX25519Identity())
	encrypted := newSops(t).run(everyType, "encrypt", "--age", identity.Recipient().String(), "--encrypted-regex", "^data$")
	replace := func(pattern, with string) string {
		return regexp.MustCompile(pattern).ReplaceAllString(encrypted, with)
	}
	for _, test := range [][3]string{
		{replace("kind: Secret", "kind: Other"), keyFile(identity), "MAC does not match"},
		{replace(`(?m)^ +flag: ENC.*\n`, ""), keyFile(identity), "MAC does not match"},
		{replace(`lastmodified: "2`, `lastmodified: "1`), keyFile(identity), "MAC does not match"},
		{replace(" text:", " moved:"), keyFile(identity), "a.sops.yaml:5: the value of data.moved: it was changed or moved"},
		{replace(" text: .*", " text: added"), keyFile(identity), "it is not encrypted"},
		{replace("( text: .*)type:str", "${1}type:int"), keyFile(identity), "it was changed"},
		{everyType, keyFile(identity), "no sops metadata"},
		{encrypted, keyFile(must(age.GenerateX25519Identity())), "encrypted for " + identity.Recipient().String()},
		{encrypted, identity.String() + "X", "Secret demo/keys, key key.txt: it is not a file of age identities"},
	} {
		_, err := decryptOne(test[0], withAge, test[1])
		if err == nil || !strings.Contains(err.Error(), test[2]) || regexp.MustCompile("hunter2|AGE-SECRET").MatchString(err.Error()) {
			t.Errorf("got %v, want %s", err, test[2])
		}
	}
}

func TestKeysAreReadHoweverTheyWereSaved(t *testing.T) {
	identity := must(age.GenerateX25519Identity())
	encrypted := newSops(t).run("a: b\n", "encrypt", "--age", identity.Recipient().String())
	keys := keyFile(identity)
	for _, saved := range []string{
		"\ufeff" + keys, strings.ReplaceAll(keys, "\n", " \r\n  "), "\xff\xfe" + strings.Join(strings.Split(keys, ""), "\x00") + "\x00",
	} {
		if got, err := decryptOne(encrypted, withAge, saved); got != "a: b\n" {
			t.Errorf("got %q, %v", got, err)
		}
	}
}

func TestPathsSelectTheFiles(t *testing.T) {
	identity := must(age.GenerateX25519Identity())
	encrypted := newSops(t).run("a: word\n", "encrypt", "--age", identity.Recipient().String())
	files := map[string]string{".sops.yaml": "creation_rules: []", "one/a.sops.yml": encrypted, "two/b.sops.yaml": encrypted, "c.yaml": ""}

	all := must(decryptTree(files, withAge, keyFile(identity)))
	if !slices.Equal(all.Files.Paths(), []string{".sops.yaml", "c.yaml", "one/a.yml", "two/b.yaml"}) || string(all.Secrets[0]) != "word" {
		t.Errorf("got %q, %q", all.Files.Paths(), all.Secrets)
	}
	some := must(decryptTree(files, kappctrl.Sops{Age: keysRef, Paths: []string{"one", "one/a.sops.yml", "c.yaml"}}, keyFile(identity)))
	if !slices.Equal(some.Decrypted, []string{"one/a.yml"}) || len(some.Warnings) != 1 {
		t.Errorf("got %q, %q", some.Decrypted, some.Warnings)
	}
	files["two/b.yaml"] = "a: other\n"
	if both := must(decryptTree(files, withAge, keyFile(identity))); len(both.Warnings) != 1 || !strings.Contains(both.Warnings[0], "two/b.yaml is replaced") {
		t.Errorf("warnings: %q", both.Warnings)
	}
	for phrase, step := range map[string]kappctrl.Sops{
		"is not in the source":         {Age: keysRef, Paths: []string{"three"}},
		"needs age or pgp":             {},
		"needs privateKeysSecretRef":   {PGP: &kappctrl.SopsKeys{}},
		"Secret demo/absent not found": {Age: &kappctrl.SopsKeys{PrivateKeysSecretRef: &kappctrl.Ref{Name: "absent"}}},
	} {
		if _, err := decryptTree(files, step, keyFile(identity)); err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("got %v, want %s", err, phrase)
		}
	}
}

func FuzzDecrypt(f *testing.F) {
	// A fixed key, because each fuzzing process must open the same seed.
	identity := must(age.ParseX25519Identity("AGE-SECRET-KEY-1GFPYYSJZGFPYYSJZGFPYYSJZGFPYYSJZGFPYYSJZGFPYYSJZGFPQ4EGAEX"))
	seed := newSops(f).run(everyType, "encrypt", "--age", identity.Recipient().String())
	f.Add(seed)
	f.Fuzz(func(t *testing.T, encrypted string) {
		plain, err := decryptOne(encrypted, withAge, keyFile(identity))
		if err != nil && strings.Contains(err.Error(), "hunter2") && !strings.Contains(encrypted, "hunter2") {
			t.Errorf("the error shows plain text: %v", err)
		}
		// Nothing but sops can make a MAC, so whatever opens is everyType.
		if err == nil && !strings.Contains(plain, "hunter2-plain") {
			t.Errorf("a file that lost a value was accepted:\n%s", plain)
		}
	})
}

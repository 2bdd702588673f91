package cli_test

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"berth.dev/berth/internal/testbed"
)

// runInCRDExample runs a program in examples/crd.
func runInCRDExample(t *testing.T, stdin, program string, args ...string) (stdout, stderr string, err error) {
	t.Helper()
	var out, errs bytes.Buffer
	cmd := exec.Command(testbed.Program(t, program), args...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = filepath.Join(testbed.Root(), "examples/crd"), strings.NewReader(stdin), &out, &errs
	err = cmd.Run()
	return out.String(), errs.String(), err
}

func TestCRDCommandWritesWhatThePluginWrites(t *testing.T) {
	ours, plugins := t.TempDir(), t.TempDir()
	printed, _, _ := runInCRDExample(t, "", "berth", "crd", "--client-schema", "--json-names", "storefront.proto")
	for _, line := range [][]string{
		{"berth", "crd", "--client-schema", "--json-names", "--out-dir", ours, "storefront.proto"},
		{"protoc", "-I.", "-I../../proto", "--plugin=" + testbed.Program(t, "protoc-gen-crd"),
			"--crd_out=paths=source_relative,client-schema=true,json-names=true:" + plugins, "storefront.proto"},
	} {
		if _, stderr, err := runInCRDExample(t, "", line[0], line[1:]...); err != nil {
			t.Fatalf("%s: %v: %s", line[0], err, stderr)
		}
	}
	for _, dir := range []string{ours, plugins} {
		if written, err := os.ReadFile(filepath.Join(dir, "storefront.kustomize.yaml")); err != nil || string(written) != printed {
			t.Errorf("%v: the file has:\n%s\nberth printed:\n%s", err, written, printed)
		}
	}
}

func TestCRDBreakingTellsABreakFromAnErrorByItsExitCode(t *testing.T) {
	crd, _, _ := runInCRDExample(t, "", "berth", "crd", "storefront.proto")
	for _, test := range []struct {
		old, arguments, want string
		code                 int
	}{
		{crd, "- storefront.proto", "nothing breaks", 0},
		{strings.ReplaceAll(crd, " region:", " zone:"), "- storefront.proto", "storefronts.shop.example.com v1: spec.zone: is removed", 1},
		{"kind: Pod", "- storefront.proto", "stdin: there is no CustomResourceDefinition", 2},
		{crd, "--strict - storefront.proto", "--strict", 2},
		{crd, "-", "at least one proto file", 2},
	} {
		stdout, stderr, err := runInCRDExample(t, test.old, "berth", strings.Fields("crd breaking "+test.arguments)...)
		code := 0
		if exit, ok := errors.AsType[*exec.ExitError](err); ok {
			code = exit.ExitCode()
		}
		if code != test.code || !strings.Contains(stdout+stderr, test.want) {
			t.Errorf("want %d and %q, got %d and: %s%s", test.code, test.want, code, stdout, stderr)
		}
	}
}

func TestCRDCommandPrintsNothingOnAFault(t *testing.T) {
	const objects = "{apiVersion: v1, kind: ConfigMap}\n---\n{apiVersion: shop.example.com/v1, kind: Storefront, spec: {replicas: -1}}"
	for arguments, want := range map[string]string{
		"validate -f - --strip-client-fields storefront.proto": "stdin:3:70: Storefront: spec.replicas: expected an unsigned 32-bit integer",
		"validate storefront.proto":                            "-f FILE",
		"--values-schema Value values.proto":                   `did you mean "Values"?`,
		"--values-schema Values --schemaless values.proto":     "schemaless",
		"storefront.proto absent.proto":                        "absent.proto",
		"":                                                     "name at least one proto file",
	} {
		stdout, stderr, err := runInCRDExample(t, objects, "berth", strings.Fields("crd "+arguments)...)
		if err == nil || stdout != "" || !strings.Contains(stderr, want) {
			t.Errorf("berth crd %s: %v\nstdout: %s\nstderr: %s", arguments, err, stdout, stderr)
		}
	}
}

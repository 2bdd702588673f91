// Apidocs documents the API from the Go types under api/. scripts/generate runs
// it from the repository's root, after controller-gen.
//
//   - types.go reads the types and their doc comments.
//   - reference.go writes them as the page docs/api.md.
//   - borrowed.go describes, in the CRDs, the fields of types that come from
//     Kubernetes without doc comments.
package main

import (
	"fmt"
	"os"
	"path/filepath"
)

const referencePath = "docs/api.md"

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "apidocs:", err)
		os.Exit(1)
	}
}

func run() error {
	crds, err := filepath.Glob("api/crds/*.yaml")
	if err != nil {
		return err
	}
	for _, path := range crds {
		text, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(describeBorrowed(string(text))), 0o644); err != nil {
			return err
		}
	}

	types, err := readTypes("api")
	if err != nil {
		return err
	}
	return os.WriteFile(referencePath, []byte(reference(types)), 0o644)
}

// Command protoc-gen-crd is a plugin for protoc and buf that turns annotated
// messages into CustomResourceDefinitions.
package main

import (
	"fmt"
	"os"

	"berth.dev/berth/internal/base/buildinfo"
	"berth.dev/berth/internal/crdgen/plugin"
)

const usage = `protoc-gen-crd turns annotated protobuf messages into CustomResourceDefinitions.
It is run by protoc or buf:

  protoc -I. -I BERTH/proto --crd_out=. --crd_opt=paths=source_relative FILE.proto

Options for --crd_opt, joined by commas:
`

func main() {
	switch {
	case len(os.Args) == 1:
		if err := plugin.Serve(os.Stdin, os.Stdout, os.Stderr); err != nil {
			fmt.Fprintln(os.Stderr, "protoc-gen-crd:", err)
			os.Exit(1)
		}
	case os.Args[1] == "--version":
		fmt.Println("protoc-gen-crd", buildinfo.String())
	case os.Args[1] == "--help" || os.Args[1] == "-h":
		fmt.Print(usage, plugin.Usage())
	default:
		fmt.Fprintf(os.Stderr, "protoc-gen-crd: unknown argument %q; see protoc-gen-crd --help\n", os.Args[1])
		os.Exit(2)
	}
}

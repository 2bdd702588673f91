package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"berth.dev/berth/internal/base/filetree"
	"berth.dev/berth/internal/packaging/fetch"
)

type pushFlags struct {
	remote  remoteFlags
	images  []string
	keyFile string
	format  *formatFlag
}

func newPush(streams Streams) *cobra.Command {
	var flags pushFlags
	cmd := &cobra.Command{
		Use:   "push DIR REFERENCE",
		Short: "Publish a folder as an imgpkg bundle",
		Long: `Publish a folder as an imgpkg bundle, and print its reference by digest.

The same files always give the same digest. The folder's .imgpkg/images.yml is
the bundle's images lock; without one, the images that its objects name are
resolved and locked. The folder itself is not changed.`,
		Example: `  berth push ./shop registry.example.com/packages/shop:1.0.0

  # Lock an image that only a template names.
  berth push ./shop registry.example.com/packages/shop:1.0.0 --image nginx:1.27

  # Sign it with a key from "cosign generate-key-pair".
  berth push ./shop registry.example.com/packages/shop:1.0.0 --sign cosign.key`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) != 2 {
				return fmt.Errorf("push takes a folder and a reference, as in `%s ./shop HOST/NAME:TAG`", cmd.CommandPath())
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error { return flags.run(cmd, streams, args[0], args[1]) },
	}
	flags.remote.registerTLS(cmd)
	cmd.Flags().StringArrayVar(&flags.images, "image", nil, "also lock this `IMAGE`")
	cmd.Flags().StringVar(&flags.keyFile, "sign", "", "sign the bundle as cosign does, with the private `KEY` in this file or in env://NAME; its password is $COSIGN_PASSWORD")
	flags.format = newFormatFlag(cmd, "text", "json")
	return cmd
}

func (f *pushFlags) run(cmd *cobra.Command, streams Streams, dir, reference string) error {
	files, err := filetree.Load(dir)
	if err != nil {
		return err
	}
	remote, err := f.remote.open(streams)
	if err != nil {
		return err
	}
	options := fetch.PushOptions{Images: f.images}
	// An empty value is most likely a variable that was not set, and must not publish an unsigned bundle.
	if cmd.Flags().Changed("sign") {
		options.Key, err = readSigningKey(f.keyFile, streams)
		if err != nil {
			return fmt.Errorf("--sign: %w", err)
		}
	}
	pushed, err := remote.Push(cmd.Context(), files, reference, options)
	if err != nil {
		return err
	}
	if f.format.value == "json" {
		return writeJSON(streams.Out, pushed)
	}
	_, err = fmt.Fprintln(streams.Out, pushed.Bundle)
	return err
}

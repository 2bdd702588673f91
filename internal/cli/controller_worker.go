package cli

import (
	"errors"
	"runtime/debug"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/api/resource"

	"berth.dev/berth/internal/base/headroom"
	"berth.dev/berth/internal/packaging/render/worker"
)

func newControllerWorker(Streams) *cobra.Command {
	var (
		options worker.Options
		socket  string
		stdio   bool
	)
	cmd := &cobra.Command{
		Use:   "worker --listen PATH",
		Short: "Run the controller's render workers behind a Unix socket",
		Long: `Run the controller's render workers behind a Unix socket.

Templates are untrusted code. This command needs no credentials and no network,
so it can run them in a container that has no service account token.`,
		Example: "  berth controller worker --listen /run/berth/worker.sock --workers 2 --render-memory 1Gi",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			// There are several of these processes, and what each holds counts against a render's limit.
			headroom.Drop()
			debug.FreeOSMemory()
			if stdio {
				return worker.Serve()
			}
			if socket == "" {
				return errors.New("--listen is required: give the path of the socket that the controller will use")
			}
			pool, err := worker.NewPool(options)
			if err != nil {
				return err
			}
			defer pool.Close()
			return pool.Listen(cmd.Context(), socket)
		},
	}
	cmd.Flags().StringVar(&socket, "listen", "", "`path` of the Unix socket to serve on")
	cmd.Flags().BoolVar(&stdio, "stdio", false, "be one worker of the pool that started this process")
	cmd.Flags().Lookup("stdio").Hidden = true
	addWorkerFlags(cmd.Flags(), &options)
	return cmd
}

func addWorkerFlags(flags *pflag.FlagSet, options *worker.Options) {
	options.Memory = worker.DefaultMemory
	flags.IntVar(&options.Size, "workers", worker.DefaultSize, "most renders that run at once, each in a process of its own")
	flags.DurationVar(&options.Timeout, "render-timeout", worker.DefaultTimeout, "time after which a render is stopped")
	flags.Var((*byteSize)(&options.Memory), "render-memory", "memory at which a render is stopped")
}

// byteSize is a flag that takes a Kubernetes quantity.
type byteSize int64

func (b *byteSize) Type() string { return "size" }

func (b *byteSize) String() string {
	return resource.NewQuantity(int64(*b), resource.BinarySI).String()
}

func (b *byteSize) Set(text string) error {
	quantity, err := resource.ParseQuantity(text)
	if err != nil || quantity.Sign() <= 0 {
		return errors.New("want a size such as 512Mi or 2Gi")
	}
	*b = byteSize(quantity.Value())
	return nil
}

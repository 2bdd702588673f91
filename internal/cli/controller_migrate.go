package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"berth.dev/berth/internal/controller/environment"
	"berth.dev/berth/internal/controller/migrate"
	"berth.dev/berth/internal/packaging/catalog"
	"berth.dev/berth/internal/packaging/deploy"
	"berth.dev/berth/internal/packaging/render/worker"
)

// controllerMigrate holds the flags of `berth controller migrate`.
type controllerMigrate struct {
	migration        migrate.Migration
	accept           []string
	configNamespaces []string
	workers          worker.Options
	kubeconfig       kubeconfigFlags
}

func newControllerMigrate(streams Streams) *cobra.Command {
	var m controllerMigrate
	cmd := &cobra.Command{
		Use:   "migrate",
		Short: "Take a cluster over from kapp-controller",
		Long: `Take a cluster over from kapp-controller.

Stop kapp-controller, run this as an administrator, and then start berth. It
upgrades the CRDs, copies the Packages, and compares berth's render of each App
with the live objects. An App that differs is shown with its diff and is held:
berth leaves it alone until you accept it.

No deployed object is changed. After an interruption, run it again.`,
		Example: `  berth controller migrate --dry-run
  berth controller migrate
  berth controller migrate --accept shop/web`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return m.run(cmd.Context(), streams) },
	}
	m.kubeconfig.register(cmd)
	m.addFlags(cmd.Flags())
	return cmd
}

func (m *controllerMigrate) addFlags(flags *pflag.FlagSet) {
	flags.BoolVar(&m.migration.DryRun, "dry-run", false, "show the steps and the differences, and write nothing; kapp-controller may be running")
	flags.StringSliceVar(&m.accept, "accept", nil, "release the held App `NAMESPACE/NAME`, whatever its comparison shows")
	flags.BoolVar(&m.migration.AcceptAll, "accept-all", false, "release every App that differs; those that cannot be compared stay held")
	flags.StringVar(&m.migration.GlobalNamespace, "packaging-global-namespace", catalog.GlobalNamespace, "namespace whose Packages every namespace can install")
	flags.StringSliceVar(&m.configNamespaces, "config-namespace", []string{environment.DefaultNamespace, environment.KappControllerNamespace}, "`namespaces` to search for kapp-controller-config")
	addWorkerFlags(flags, &m.workers)
}

func (m *controllerMigrate) run(ctx context.Context, streams Streams) (err error) {
	migration := m.migration
	if migration.Accept, err = parseAppNames(m.accept); err != nil {
		return err
	}
	if migration.Config, err = m.connect(); err != nil {
		return err
	}
	pool, err := worker.NewPool(m.workers)
	if err != nil {
		return err
	}
	defer pool.Close()
	migration.Environment, err = environment.New(environment.Options{Config: migration.Config, Runner: pool, ConfigNamespaces: m.configNamespaces})
	if err != nil {
		return err
	}
	migration.Warn = streams.warn
	migration.Announce = func(step string) { fmt.Fprintln(streams.Out, "-", step) }
	if migration.DryRun {
		fmt.Fprintln(streams.Out, "This is a dry run: nothing is written.")
	}
	outcomes, err := migration.Run(ctx)
	if err != nil {
		return err
	}
	printMigration(streams.Out, outcomes, migration.DryRun)
	return nil
}

func (m *controllerMigrate) connect() (*rest.Config, error) {
	// The libraries would report the APIService that is about to be removed.
	log.SetLogger(logr.Discard())
	klog.SetLogger(logr.Discard())
	config, _, err := m.kubeconfig.load()
	if err != nil {
		return nil, err
	}
	config.QPS = -1
	return config, nil
}

func parseAppNames(texts []string) (names []types.NamespacedName, err error) {
	for _, text := range texts {
		namespace, name, _ := strings.Cut(text, "/")
		if namespace == "" || name == "" {
			return nil, fmt.Errorf("--accept %s: name the App as NAMESPACE/NAME", text)
		}
		names = append(names, types.NamespacedName{Namespace: namespace, Name: name})
	}
	return names, nil
}

func printMigration(out io.Writer, outcomes []migrate.Outcome, dryRun bool) {
	// What needs a decision comes last, where a long list leaves it on the screen.
	slices.SortStableFunc(outcomes, func(a, b migrate.Outcome) int { return cmp.Compare(a.Verdict, b.Verdict) })
	var held []migrate.Outcome
	for i, outcome := range outcomes {
		if i == 0 || len(outcome.Changes) > 0 || outcome.Err != nil {
			fmt.Fprintln(out)
		}
		printOutcome(out, outcome)
		if outcome.Held {
			held = append(held, outcome)
		}
	}
	switch {
	case dryRun:
		fmt.Fprintf(out, "\nApps that would be held: %d of %d.\n", len(held), len(outcomes))
	case len(held) == 0:
		fmt.Fprintln(out, "\nThe cluster is ready for berth. No App is held.")
	default:
		fmt.Fprintf(out, "\nThe cluster is ready for berth. Apps held: %d of %d.\n", len(held), len(outcomes))
		fmt.Fprintf(out, "Mend each and migrate again, or accept it as it is:\n  berth controller migrate --accept %s\n", held[0].App)
	}
}

func printOutcome(out io.Writer, outcome migrate.Outcome) {
	verdict, colour := outcome.Verdict.String(), green
	switch {
	case outcome.Verdict == migrate.Skipped:
		colour = yellow
	case outcome.Held:
		verdict, colour = verdict+", held", yellow
	case outcome.Verdict == migrate.Differs || outcome.Verdict == migrate.Failed:
		verdict += ", accepted"
	}
	fmt.Fprintf(out, "%s: %s\n", paint(out, bold, outcome.App.String()), paint(out, colour, verdict))
	for _, change := range outcome.Changes {
		if change.Action != deploy.None {
			fmt.Fprintln(out, paint(out, actionStyles[change.Action], string(change.Action)), change.ID)
			printHunks(out, change.Diff)
		}
	}
	if outcome.Err != nil {
		fmt.Fprintf(out, "  %s\n", indent(outcome.Err.Error()))
	}
}

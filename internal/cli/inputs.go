package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"berth.dev/berth/internal/base/buildinfo"
	"berth.dev/berth/internal/base/versions"
	"berth.dev/berth/internal/cli/local"
	"berth.dev/berth/internal/packaging/catalog"
)

const inputsHelp = `The input is one of:

  -f FILE|DIR|-            Apps, or Packages and PackageInstalls, with their Secrets and ConfigMaps
  -f PACKAGE --source DIR  the same, with local files in place of a fetch
  CHART                    a Helm chart's folder or archive, REPO/CHART or oci://HOST/PATH
  CHART --repo URL         a chart in a repository`

// inputFlags say what to render. Every command that renders takes them.
type inputFlags struct {
	request local.Request
	remote  remoteFlags
	strict  bool
}

func (f *inputFlags) register(cmd *cobra.Command) {
	cmd.Args = func(_ *cobra.Command, args []string) error {
		if len(args) > 1 {
			return errors.New("give at most one chart; name its release with --name, and give each file its own -f")
		}
		if len(args) == 0 && f.request.Repo+f.request.Version != "" {
			return errors.New("--repo and --version are for a chart; give its name too")
		}
		return nil
	}
	flags := cmd.Flags()
	r := &f.request
	flags.StringArrayVarP(&r.Files, "file", "f", nil, "read objects from this `FILE`, folder or - (repeatable)")
	flags.StringArrayVar(&r.Sources, "source", nil, "use local files in place of fetch N, or fetch 0, given as `[N=]DIR`")
	flags.StringArrayVar(&r.Values, "values", nil, "add a values file, for one step or the default one, given as `[STEP=]FILE`")
	flags.StringArrayVar(&r.Set, "set", nil, "set a value in Helm's syntax, after every --values, given as `[STEP:]KEY=VALUE`")
	flags.StringArrayVar(&r.SetString, "set-string", nil, "set a value that is always a string, given as `[STEP:]KEY=VALUE`")
	flags.StringArrayVar(&r.SetFile, "set-file", nil, "set a value to the text of a file, given as `[STEP:]KEY=FILE`")
	flags.StringArrayVar(&r.SetJSON, "set-json", nil, "set a value from JSON, given as `[STEP:]KEY=JSON` or as one object")
	flags.StringVar(&r.Repo, "repo", "", "take the chart from the repository at this `URL`")
	flags.StringVar(&r.Version, "version", "", "take this version of a published chart, or the highest in this `RANGE` (default the latest)")
	flags.StringVar(&r.Name, "name", "", "install a chart, or a Package that has no install, under this `NAME`")
	flags.StringVarP(&r.Namespace, "namespace", "n", "", "the `NAMESPACE` of that install, and of input objects that name none")
	flags.StringVar(&r.Facts.Version, "kube-version", "", "the Kubernetes `VERSION` that templates see (default the cluster's, and offline "+buildinfo.Kubernetes+")")
	flags.StringSliceVar(&r.Facts.APIs, "api-versions", nil, "the `APIS` that a chart, or a step with kubernetesAPIs, sees (default the cluster's)")
	flags.DurationVar(&r.Timeout, "timeout", 2*time.Minute, "stop an App's templates after this long; 0 never does")
	flags.BoolVar(&f.strict, "strict", false, "make warnings errors, and check that a second render gives the same output")
	registerGlobalNamespace(cmd, &r.GlobalNamespace)
	f.remote.register(cmd)
	_ = cmd.MarkFlagDirname("source")
	_ = cmd.MarkFlagFilename("file", "yaml", "yml", "json")
}

// registerGlobalNamespace adds the controller's flag of the same name, for a user who may not read the CRD that names it.
func registerGlobalNamespace(cmd *cobra.Command, namespace *string) {
	cmd.Flags().StringVar(namespace, "packaging-global-namespace", "",
		"the `NAMESPACE` whose Packages every namespace can install (default the cluster's, or "+catalog.GlobalNamespace+")")
}

// plan reads the inputs. Set f.request.Cluster first for a command that has one.
func (f *inputFlags) plan(ctx context.Context, streams Streams, args []string) (*local.Plan, error) {
	request, err := f.complete(streams, args)
	if err != nil {
		return nil, err
	}
	return local.NewPlan(ctx, request)
}

// complete returns the request of the flags and the arguments.
func (f *inputFlags) complete(streams Streams, args []string) (request local.Request, err error) {
	request = f.request
	request.Stdin = streams.In
	request.Repeat = request.Repeat || f.strict
	if len(args) > 0 {
		request.Chart = args[0]
	} else if len(request.Files) == 0 {
		return request, errors.New("nothing to render: give -f FILE, or a chart's folder")
	}
	if request.Facts.Version, err = fullVersion(request.Facts.Version); err != nil {
		return request, fmt.Errorf("--kube-version: %w", err)
	}
	request.Remote, err = f.remote.open(streams)
	return request, err
}

// render is plan, and then renders and reports the warnings.
func (f *inputFlags) render(ctx context.Context, streams Streams, args []string) (*local.Plan, error) {
	plan, err := f.plan(ctx, streams, args)
	if err != nil {
		return nil, err
	}
	return plan, f.renderPlan(ctx, streams, plan)
}

func (f *inputFlags) renderPlan(ctx context.Context, streams Streams, plan *local.Plan) error {
	err := plan.Render(ctx)
	warnings := plan.Warnings()
	for _, warning := range warnings {
		streams.warn(warning)
	}
	if err == nil && f.strict && len(warnings) > 0 {
		err = errors.New("--strict makes the warnings above errors")
	}
	return err
}

// fullVersion reads 1.34 as 1.34.0.
func fullVersion(text string) (string, error) {
	if text == "" {
		return "", nil
	}
	if strings.Count(text, ".") == 1 {
		text += ".0"
	}
	_, err := versions.Parse(text)
	return "v" + strings.TrimPrefix(text, "v"), err
}

// slotFlag narrows a command to one slot.
type slotFlag string

func (s *slotFlag) register(cmd *cobra.Command) {
	cmd.Flags().StringVar((*string)(s), "slot", "", "show only the slot of this `NAME`; shared objects belong to default")
}

// slug returns "" when the flag is not given.
func (s slotFlag) slug(plan *local.Plan) (string, error) {
	if s == "" {
		return "", nil
	}
	return plan.FindSlot(string(s))
}

package local

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"berth.dev/berth/internal/cli/input"
)

// Checkout holds a request's files as a git commit has them, in a temporary folder.
type Checkout struct {
	// Request reads those files.
	Request Request
	ref     string
	// top is the repository's own folder, and dir the temporary one.
	top, dir string
}

// CheckOut reads a request's files from a commit of the repository that holds them. The caller must Close it.
func CheckOut(ctx context.Context, request Request, ref string) (*Checkout, error) {
	if slices.Contains(request.Files, input.Stdin) || slices.Contains(request.Values, input.Stdin) {
		return nil, errors.New("standard input has no history; give files")
	}
	first := slices.Concat(request.Files, []string{request.Chart})[0]
	if info, err := os.Stat(first); err != nil || !info.IsDir() {
		first = filepath.Dir(first)
	}
	top, err := git(ctx, first, nil, "rev-parse", "--show-toplevel")
	if err != nil {
		return nil, err
	}
	c := &Checkout{ref: ref, top: strings.TrimSpace(string(top))}
	commit, err := git(ctx, c.top, nil, "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
	if err != nil {
		return nil, fmt.Errorf("the repository has no commit %q; in a shallow clone, fetch it first", ref)
	}
	c.dir, err = os.MkdirTemp("", "berth-against-")
	if err != nil {
		return nil, err
	}
	if err := c.fill(ctx, request, strings.TrimSpace(string(commit))); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// Close removes the folder.
func (c *Checkout) Close() { _ = os.RemoveAll(c.dir) }

// Relabel names the commit in a message, in place of the temporary folder.
func (c *Checkout) Relabel(message string) string {
	return strings.ReplaceAll(message, c.files()+string(filepath.Separator), c.ref+":")
}

func (c *Checkout) files() string { return filepath.Join(c.dir, "files") }

func (c *Checkout) fill(ctx context.Context, request Request, commit string) error {
	var wanted []string
	move := func(path string) string {
		relative, inside := c.relative(path)
		if !inside {
			return path
		}
		wanted = append(wanted, filepath.ToSlash(relative))
		return filepath.Join(c.files(), relative)
	}
	moved := request
	moved.Files = moveAll(request.Files, nil, move)
	moved.Sources = moveAll(request.Sources, indexAndFolder, move)
	moved.Values = moveAll(request.Values, stepAndFile, move)
	if exists(request.Chart) {
		moved.Chart = move(request.Chart)
	}
	// An index of our own leaves the user's alone. Unlike `git archive`, this leaves out no file.
	index := []string{"GIT_INDEX_FILE=" + filepath.Join(c.dir, "index"), "GIT_LITERAL_PATHSPECS=1"}
	if _, err := git(ctx, c.top, index, "read-tree", commit); err != nil {
		return err
	}
	names, err := git(ctx, c.top, index, append([]string{"ls-files", "-z", "--"}, wanted...)...)
	if err != nil {
		return err
	}
	write := gitCommand(ctx, c.top, index, "checkout-index", "-z", "--stdin", "--prefix="+filepath.ToSlash(c.files())+"/")
	write.Stdin = bytes.NewReader(names)
	if _, err := outputOf(write); err != nil {
		return err
	}
	// A file that the commit lacks is a new one.
	moved.Files = slices.DeleteFunc(moved.Files, func(path string) bool { return !exists(path) })
	moved.Values = slices.DeleteFunc(moved.Values, func(argument string) bool {
		_, path := cutPrefix(argument, stepAndFile)
		return !exists(path)
	})
	if exists(request.Chart) && !exists(moved.Chart) {
		moved.Chart = ""
	}
	c.Request = moved
	return nil
}

// relative returns a path from the top of the repository, if it is inside.
func (c *Checkout) relative(path string) (string, bool) {
	absolute, err := filepath.Abs(path)
	if resolved, linkErr := filepath.EvalSymlinks(absolute); linkErr == nil {
		absolute = resolved
	}
	relative, relErr := filepath.Rel(c.top, absolute)
	return relative, err == nil && relErr == nil && filepath.IsLocal(relative)
}

// moveAll moves the path in each of a flag's arguments. prefixed, if set, matches those that have a KEY= before it.
func moveAll(arguments []string, prefixed *regexp.Regexp, move func(string) string) []string {
	var moved []string
	for _, argument := range arguments {
		prefix, path := cutPrefix(argument, prefixed)
		moved = append(moved, prefix+move(path))
	}
	return moved
}

func cutPrefix(argument string, prefixed *regexp.Regexp) (prefix, path string) {
	if prefixed == nil || exists(argument) {
		return "", argument
	}
	if match := prefixed.FindStringSubmatch(argument); match != nil {
		return match[1] + "=", match[2]
	}
	return "", argument
}

func git(ctx context.Context, dir string, env []string, args ...string) ([]byte, error) {
	return outputOf(gitCommand(ctx, dir, env, args...))
}

func gitCommand(ctx context.Context, dir string, env []string, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, "git", args...)
	command.Dir = dir
	command.Env = append(os.Environ(), env...)
	return command
}

func outputOf(command *exec.Cmd) ([]byte, error) {
	output, err := command.Output()
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		return nil, fmt.Errorf("git %s: %s", command.Args[1], bytes.TrimSpace(exit.Stderr))
	}
	return output, err
}

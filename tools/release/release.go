package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

var (
	programs = []string{"berth", "protoc-gen-crd"}
	// shipped is what an archive holds beside the programs: enough to follow the manual.
	shipped = []string{"LICENSE", "README.md", "charts", "docs", "examples", "proto"}
)

type release struct {
	source    checkout
	version   string
	platforms []platform
	image     string
	out       string
	progress  io.Writer
	// compile writes the programs for a platform into dir.
	compile func(ctx context.Context, p platform, dir string) error

	scratch string
}

func (r *release) tag() string { return "v" + r.version }

// staged is renamed to out once it is complete.
func (r *release) staged() string { return filepath.Join(r.scratch, "staged") }

func (r *release) binDir(p platform) string { return filepath.Join(r.scratch, p.os+"_"+p.arch) }

func (r *release) program(p platform, name string) string {
	return filepath.Join(r.binDir(p), p.executable(name))
}

func (r *release) build(ctx context.Context) error {
	if err := r.makeScratch(); err != nil {
		return err
	}
	defer os.RemoveAll(r.scratch)
	steps := []func(context.Context) error{r.writeChart, r.compileAll, r.checkStamp, r.writeArchives, r.writeImageAndManifest, r.writeChecksums}
	for _, step := range steps {
		if err := errors.Join(step(ctx), ctx.Err()); err != nil {
			return err
		}
	}
	return os.Rename(r.staged(), r.out)
}

func (r *release) makeScratch() error {
	if _, err := os.Lstat(r.out); err == nil {
		return fmt.Errorf("%s exists: remove it, or choose another -out", r.out)
	}
	out, err := filepath.Abs(r.out)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(out), 0o755); err != nil {
		return err
	}
	if r.scratch, err = os.MkdirTemp(filepath.Dir(out), ".release-"); err != nil {
		return err
	}
	return os.Mkdir(r.staged(), 0o755)
}

// compileAll builds for this machine too, whose berth prints the install manifest.
func (r *release) compileAll(ctx context.Context) error {
	others := slices.DeleteFunc(slices.Clone(r.platforms), func(p platform) bool { return p == host })
	for _, p := range append([]platform{host}, others...) {
		fmt.Fprintln(r.progress, "compiling for", p)
		if err := r.compile(ctx, p, r.binDir(p)); err != nil {
			return err
		}
	}
	return nil
}

// stampVariable is where the linker puts the release's tag.
const stampVariable = "berth.dev/berth/internal/base/buildinfo.stamped"

func (r *release) goBuild(ctx context.Context, p platform, dir string) error {
	args := []string{"build", "-trimpath", "-buildvcs=false", "-o", dir + string(filepath.Separator),
		"-ldflags", "-s -w -X " + stampVariable + "=" + r.tag()}
	for _, name := range programs {
		args = append(args, "./cmd/"+name)
	}
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir = r.source.dir
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+p.os, "GOARCH="+p.arch)
	_, err := output(cmd)
	return err
}

// checkStamp exists because the linker ignores -X for a variable that has moved.
func (r *release) checkStamp(ctx context.Context) error {
	said, err := output(exec.CommandContext(ctx, r.program(host, "berth"), "version"))
	if err == nil && !slices.Contains(strings.Fields(string(said)), r.tag()) {
		err = fmt.Errorf("the build was not stamped with %s: it says %q", r.tag(), strings.TrimSpace(string(said)))
	}
	return err
}

func (r *release) writeArchives(ctx context.Context) error {
	common, err := r.source.tracked(ctx, shipped...)
	if err != nil {
		return err
	}
	for _, p := range r.platforms {
		if err := r.writeArchive(p, slices.Clone(common)); err != nil {
			return err
		}
	}
	return nil
}

func (r *release) writeArchive(p platform, files []file) error {
	for _, name := range programs {
		data, err := os.ReadFile(r.program(p, name))
		if err != nil {
			return err
		}
		files = append(files, file{name: p.executable(name), mode: 0o755, data: data})
	}
	top := fmt.Sprintf("berth_%s_%s_%s", r.version, p.os, p.arch)
	for i := range files {
		files[i].name = top + "/" + files[i].name
	}
	if p.os == "windows" {
		return r.pack(top+".zip", packZip, files)
	}
	return r.pack(top+".tar.gz", packTarGzip, files)
}

func (r *release) writeImageAndManifest(ctx context.Context) error {
	digest, err := r.writeImage()
	if err != nil {
		return err
	}
	image := fmt.Sprintf("%s:%s@%s", r.image, r.tag(), digest)
	manifest, err := output(exec.CommandContext(ctx, r.program(host, "berth"), "controller", "manifests", "--image", image))
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(r.staged(), "install.yaml"), manifest, 0o644)
}

func (r *release) writeChecksums(context.Context) error {
	entries, err := os.ReadDir(r.staged())
	if err != nil {
		return err
	}
	var sums []byte
	for _, entry := range entries {
		data, err := os.ReadFile(filepath.Join(r.staged(), entry.Name()))
		if err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(data), entry.Name())
	}
	return os.WriteFile(filepath.Join(r.staged(), "checksums.txt"), sums, 0o644)
}

func (r *release) pack(name string, pack packer, files []file) error {
	fmt.Fprintln(r.progress, "packing", name)
	archive, err := os.Create(filepath.Join(r.staged(), name))
	if err != nil {
		return err
	}
	return errors.Join(pack(archive, files, r.source.time), archive.Close())
}

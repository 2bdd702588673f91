package filetree

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
)

// maxLinkHops is the kernel's bound too.
const maxLinkHops = 40

func (b *Builder) entries() []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(b.files)), maps.Keys(b.links))
	slices.Sort(names)
	return names
}

// expandLinks puts a copy of its target in each link's place. A link to nothing is dropped.
func (b *Builder) expandLinks() error {
	if len(b.links) == 0 {
		return nil
	}
	source := linkedFiles{files: maps.Clone(b.files), links: b.links, entries: b.entries()}
	b.links = map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(source.links)) {
		if err := source.copyTo(b, name, name, 0); err != nil {
			return err
		}
	}
	return nil
}

type linkedFiles struct {
	files   map[string][]byte
	links   map[string]string
	entries []string
	copies  int
}

func (l *linkedFiles) copyTo(b *Builder, to, from string, depth int) error {
	if l.copies++; l.copies > MaxFiles {
		return fmt.Errorf("symlinks expand past the limit of %d files", MaxFiles)
	}
	target, err := l.resolve(from)
	if err != nil {
		return err
	}
	if data, ok := l.files[target]; ok {
		return b.Add(to, data)
	}
	if depth > maxLinkHops || target == "." || strings.HasPrefix(from, target+"/") {
		return fmt.Errorf("symlink %q points to a folder that contains it; remove the link", from)
	}
	for _, name := range below(l.entries, target) {
		if err := l.copyTo(b, path.Join(to, relative(target, name)), name, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// resolve follows links one path element at a time, as the kernel does.
func (l *linkedFiles) resolve(name string) (string, error) {
	escapes := fmt.Errorf("symlink %q leaves the source; copy what it points to into the source", name)
	at, rest := ".", strings.Split(name, "/")
	for hops := 0; len(rest) > 0; {
		if rest[0] == ".." && at == "." {
			return "", escapes
		}
		at, rest = path.Join(at, rest[0]), rest[1:]
		target, isLink := l.links[at]
		if !isLink {
			continue
		}
		if path.IsAbs(target) {
			return "", escapes
		}
		if hops++; hops > maxLinkHops {
			return "", fmt.Errorf("symlink %q is part of a loop; remove the link", name)
		}
		at, rest = path.Dir(at), append(strings.Split(target, "/"), rest...)
	}
	return at, nil
}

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

// The links that cannot become copies.
var (
	linkLeaves = Fault{Link: true, Reason: "leaves the source; copy what it points to into the source"}
	linkLoops  = Fault{Link: true, Reason: "is part of a loop; remove the link"}
	linkNests  = Fault{Link: true, Reason: "points to a folder that contains it; remove the link"}
)

// entries returns the paths of all files and links, in order.
func (b *Builder) entries() []string {
	names := slices.Collect(maps.Keys(b.files))
	names = slices.AppendSeq(names, maps.Keys(b.links))
	slices.Sort(names)
	return names
}

// expandLinks puts a copy of its target in each link's place. A link to nothing
// is dropped, and one that cannot be followed becomes an unreadable file.
func (b *Builder) expandLinks() error {
	if len(b.links) == 0 {
		return nil
	}
	source := linkedFiles{files: maps.Clone(b.files), links: b.links, entries: b.entries()}
	b.links = map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(source.links)) {
		if err := source.copyTo(b, name, name, nil); err != nil {
			return err
		}
	}
	return nil
}

// linkedFiles is a Builder's entries as they were before any link was expanded.
type linkedFiles struct {
	files   map[string]*Content
	links   map[string]string
	entries []string
	copies  int
}

// copyTo copies the entry from to the path to. via holds the links to folders that led here.
func (l *linkedFiles) copyTo(b *Builder, to, from string, via []string) error {
	l.copies++
	if l.copies > MaxFiles {
		return fmt.Errorf("symlinks expand past the limit of %d files", MaxFiles)
	}
	target, fault := l.resolve(from)
	if fault != (Fault{}) {
		return b.AddContent(to, Unreadable(fault))
	}
	if content, isFile := l.files[target]; isFile {
		return b.AddContent(to, content)
	}
	via = append(slices.Clip(via), from)
	inTarget := func(link string) bool { return target == "." || strings.HasPrefix(link, target+"/") }
	if slices.ContainsFunc(via, inTarget) {
		return b.AddContent(to, Unreadable(linkNests))
	}
	if len(via) > maxLinkHops {
		return b.AddContent(to, Unreadable(linkLoops))
	}
	for _, name := range below(l.entries, target) {
		if err := l.copyTo(b, path.Join(to, relative(target, name)), name, via); err != nil {
			return err
		}
	}
	return nil
}

// resolve follows links one path element at a time, as the kernel does.
func (l *linkedFiles) resolve(name string) (string, Fault) {
	at := "."
	rest := strings.Split(name, "/")
	hops := 0
	for len(rest) > 0 {
		if rest[0] == ".." && at == "." {
			return "", linkLeaves
		}
		at = path.Join(at, rest[0])
		rest = rest[1:]
		target, isLink := l.links[at]
		if !isLink {
			continue
		}
		if path.IsAbs(target) {
			return "", linkLeaves
		}
		hops++
		if hops > maxLinkHops {
			return "", linkLoops
		}
		at = path.Dir(at)
		rest = append(strings.Split(target, "/"), rest...)
	}
	return at, Fault{}
}

package gitclient

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"

	"berth.dev/berth/internal/base/filetree"
	"berth.dev/berth/internal/packaging/fetch/spool"
)

const (
	// maxObjects leaves room for the folders and commits around a tree's files.
	maxObjects = 5 * filetree.MaxFiles
	// objectCost is about how many bytes of memory the index takes for each object.
	objectCost = 250
)

var errPackTooLarge = fmt.Errorf("the pack expands to more than the limit of %d MiB", filetree.MaxSize>>20)

// expansion writes each object of a pack, whole, into one temporary file.
// go-git's own parser would hold them all in memory.
type expansion struct {
	objects *objects
	data    *spool.File
	// room is how many more bytes the pack may expand to.
	room int64
	// A delta names its base by its place in the pack or by its hash. The base may come later.
	deltasOnPlace map[int64][]delta
	deltasOnHash  map[plumbing.Hash][]delta
	// ready holds the whole objects whose deltas are still to be applied.
	ready []*storedObject
}

// delta is the instructions for the object at a place in the pack.
type delta struct {
	place        int64
	instructions *io.SectionReader
}

// expand returns a pack's objects, which stay readable until ctx ends.
func expand(ctx context.Context, budget *spool.Budget, pack io.Reader) (*objects, error) {
	scanner := packfile.NewScanner(pack)
	_, count, err := scanner.Header()
	if err != nil {
		return nil, damagedPack(err)
	}
	if count > maxObjects {
		return nil, fmt.Errorf("the pack has more than the limit of %d objects", maxObjects)
	}
	release, err := budget.Reserve(ctx, 1<<20+int64(count)*objectCost)
	if err != nil {
		return nil, err
	}
	defer release()
	e := expansion{
		objects:       &objects{byHash: map[plumbing.Hash]*storedObject{}},
		data:          spool.New(ctx),
		room:          filetree.MaxSize,
		deltasOnPlace: map[int64][]delta{},
		deltasOnHash:  map[plumbing.Hash][]delta{},
	}
	for range count {
		if err := e.readObject(scanner); err != nil {
			return nil, damagedPack(err)
		}
	}
	if err := e.applyDeltas(); err != nil {
		return nil, damagedPack(err)
	}
	return e.objects, nil
}

func damagedPack(err error) error {
	if errors.Is(err, errPackTooLarge) {
		return err
	}
	return fmt.Errorf("the pack is truncated or damaged: %w", err)
}

func (e *expansion) readObject(scanner *packfile.Scanner) error {
	header, err := scanner.NextObjectHeader()
	if err != nil {
		return err
	}
	inflate := func(w io.Writer) error {
		_, _, err := scanner.NextObject(w)
		return err
	}
	if !header.Type.IsDelta() {
		return e.store(header.Offset, header.Type, header.Length, inflate)
	}
	if err := e.claim(header.Length); err != nil {
		return err
	}
	instructions, _, err := e.data.Append(inflate)
	waiting := delta{place: header.Offset, instructions: instructions}
	if header.Type == plumbing.OFSDeltaObject {
		e.deltasOnPlace[header.OffsetReference] = append(e.deltasOnPlace[header.OffsetReference], waiting)
	} else {
		e.deltasOnHash[header.Reference] = append(e.deltasOnHash[header.Reference], waiting)
	}
	return err
}

// claim counts bytes against the limit before they are written.
func (e *expansion) claim(size int64) error {
	if size < 0 || size > e.room {
		return errPackTooLarge
	}
	e.room -= size
	return nil
}

// store files an object under the hash of what write writes. So a commit's hash
// vouches for every file that is found through it, whatever the server sent.
func (e *expansion) store(place int64, kind plumbing.ObjectType, size int64, write func(io.Writer) error) error {
	if err := e.claim(size); err != nil {
		return err
	}
	hasher := plumbing.NewHasher(kind, size)
	content, checksum, err := e.data.Append(func(w io.Writer) error { return write(io.MultiWriter(w, hasher)) })
	if err != nil {
		return err
	}
	if content.Size() != size {
		return errors.New("an object does not have its stated size")
	}
	stored := &storedObject{hash: hasher.Sum(), kind: kind, place: place, content: content, checksum: checksum}
	e.objects.byHash[stored.hash] = stored
	e.ready = append(e.ready, stored)
	return nil
}

func (e *expansion) applyDeltas() error {
	for len(e.ready) > 0 {
		base := e.ready[len(e.ready)-1]
		e.ready = e.ready[:len(e.ready)-1]
		waiting := append(e.deltasOnPlace[base.place], e.deltasOnHash[base.hash]...)
		delete(e.deltasOnPlace, base.place)
		delete(e.deltasOnHash, base.hash)
		for _, next := range waiting {
			if err := e.applyDelta(base, next); err != nil {
				return err
			}
		}
	}
	if len(e.deltasOnPlace)+len(e.deltasOnHash) > 0 {
		return errors.New("a delta has no base")
	}
	return nil
}

func (e *expansion) applyDelta(base *storedObject, next delta) error {
	instructions := bufio.NewReader(next.instructions)
	size, err := readDeltaSizes(instructions, base.content.Size())
	if err != nil {
		return err
	}
	return e.store(next.place, base.kind, size, func(w io.Writer) error {
		return applyInstructions(w, instructions, base.content, size)
	})
}

package fetch

import (
	"sync"

	"k8s.io/utils/lru"

	"berth.dev/berth/internal/base/filetree"
)

// recentTrees holds decoded trees by their blob's digest, so that a sync with
// no change neither reads nor hashes its source again.
type recentTrees struct {
	mutex sync.Mutex
	trees *lru.Cache
	room  int64
}

func newRecentTrees(limit int64) *recentTrees {
	r := &recentTrees{room: limit}
	r.trees = lru.NewWithEvictionFunc(1024, func(_ lru.Key, evicted any) { r.room += evicted.(filetree.Tree).Size() })
	return r
}

func (r *recentTrees) get(digest string) (filetree.Tree, bool) {
	found, _ := r.trees.Get(digest)
	files, ok := found.(filetree.Tree)
	return files, ok
}

func (r *recentTrees) add(digest string, files filetree.Tree) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.trees.Remove(digest)
	r.trees.Add(digest, files)
	for r.room -= files.Size(); r.room < 0; {
		r.trees.RemoveOldest()
	}
}

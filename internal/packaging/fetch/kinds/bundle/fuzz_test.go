package bundle

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"berth.dev/berth/internal/base/filetree"
)

const someDigest = "@sha256:be453ea02e0f2b2beba8423c1fecc50ab19caba201404f8d7dea5793f654ab47"

func FuzzImagesLock(f *testing.F) {
	const head = "apiVersion: imgpkg.carvel.dev/v1alpha1\nkind: ImagesLock\n"
	f.Add([]byte(head + "images:\n- image: a.invalid/b" + someDigest + "\n  annotations: &a {kbld.carvel.dev/id: \"b\\n\"}\n- {image: c" + someDigest + ", annotations: *a}\n"))
	f.Fuzz(func(t *testing.T, text []byte) {
		files, _ := filetree.New(map[string][]byte{LockPath: text})
		lock, err := readImagesLock(files)
		if err != nil {
			if !strings.HasPrefix(err.Error(), LockPath) {
				t.Errorf("the error names no file: %v", err)
			}
			return
		}
		if files, err = lock.writeTo(files); err != nil {
			t.Fatal(err)
		}
		again, err := readImagesLock(files)
		same := func(a, b lockedImage) bool {
			return a.Image == b.Image && (len(a.Annotations)+len(b.Annotations) == 0 || reflect.DeepEqual(a.Annotations, b.Annotations))
		}
		if err != nil || !slices.EqualFunc(lock.Images, again.Images, same) {
			t.Errorf("%+v was rewritten as %+v (%v)", lock, again, err)
		}
	})
}

package ballast

import (
	"runtime"
	"syscall"
	"unsafe"
)

// hugeSize is about what the heap grows to before the first collection.
const hugeSize = 48 << 20

// hugeStart is a number, because a pointer would keep the range from being used.
var hugeStart uintptr

// The runtime asks for no huge pages, so this asks for a range and hands it
// back to the allocator. It is only advice, and a refusal costs only speed.
func init() {
	hugeStart = advisedRange()
	runtime.GC()
}

func advisedRange() uintptr {
	memory := make([]byte, hugeSize)
	_ = syscall.Madvise(memory, syscall.MADV_HUGEPAGE)
	return uintptr(unsafe.Pointer(unsafe.SliceData(memory)))
}

func dropHugePages() {
	_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, hugeStart, hugeSize, syscall.MADV_NOHUGEPAGE)
}

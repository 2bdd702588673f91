//go:build !linux

package ballast

func dropHugePages() {}

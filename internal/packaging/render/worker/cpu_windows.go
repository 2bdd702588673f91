package worker

import (
	"syscall"
	"time"
)

func ownCPU() time.Duration {
	var created, exited, kernel, user syscall.Filetime
	self, err := syscall.GetCurrentProcess()
	if err != nil || syscall.GetProcessTimes(self, &created, &exited, &kernel, &user) != nil {
		return 0
	}
	return elapsed(kernel) + elapsed(user)
}

func elapsed(t syscall.Filetime) time.Duration {
	const tick = 100 * time.Nanosecond
	return time.Duration(int64(t.HighDateTime)<<32|int64(t.LowDateTime)) * tick
}

package worker

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"
)

func TestBusyWorkerHasNoEnvironmentAndDiesWithItsParent(t *testing.T) {
	path := socketPath(t)
	parent, client := listenInProcess(t, path), Dial(path)
	client.patience = time.Hour
	expectRenders(t, client)
	start(t.Context(), client, inputs(t, loop))
	proc := fmt.Sprint("/proc/", awaitStats(t, client, func(s Stats) bool { return s.Busy == 1 }).PIDs[0])

	if environment, err := os.ReadFile(proc + "/environ"); err != nil || len(environment) > 0 {
		t.Errorf("environment = %q, err = %v", environment, err)
	}
	kill(t, parent.Process.Pid)
	await(t, func() bool {
		status, err := os.ReadFile(proc + "/status")
		return err != nil || strings.Contains(string(status), "zombie")
	})
}

package worker

import (
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

// listenInProcess starts a pool that the test can kill outright.
func listenInProcess(t *testing.T, path string) *exec.Cmd {
	t.Helper()
	program, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), program, listenArg, path)
	cmd.Env = append(os.Environ(), "TOKEN="+password)
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	return cmd
}

func TestClientOutlastsARestartOfThePool(t *testing.T) {
	path := socketPath(t)
	client := Dial(path)
	client.patience = time.Hour
	looping := start(t.Context(), client, inputs(t, loop))
	first := listenInProcess(t, path)
	awaitStats(t, client, func(s Stats) bool { return s.Busy == 1 })

	kill(t, first.Process.Pid)
	expectFailure(t, <-looping, Unavailable, "--listen "+path)
	_ = first.Wait()

	// The socket's file is still there.
	listenInProcess(t, path)
	expectRenders(t, client)
}

func TestClientGivesUpOnAPoolThatNeverListens(t *testing.T) {
	client := Dial(socketPath(t))
	client.patience = 0
	_, err := client.Run(t.Context(), inputs(t, greeting))
	expectFailure(t, err, Unavailable, "check that `berth controller worker")
	_, err = client.Stats(t.Context())
	expectFailure(t, err, Unavailable, "check that `berth controller worker")
}

func TestListenReplacesNothingButAStaleSocket(t *testing.T) {
	pool, taken, file := newPool(t, Options{}), socketPath(t), socketPath(t)
	listen(t, pool, taken)
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{taken: "another process is listening", file: "is not a socket"} {
		if err := pool.Listen(t.Context(), path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("err = %v, want %q", err, want)
		}
	}
	if info, err := os.Stat(taken); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the socket is %v, %v", info, err)
	}
}

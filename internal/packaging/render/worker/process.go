package worker

import (
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"time"
)

// process is a pool's handle on one worker.
type process struct {
	cmd      *exec.Cmd
	requests *gob.Encoder
	replies  *gob.Decoder
	// exited closes once cmd.ProcessState is set.
	exited chan struct{}
	// cpu is what the pool has counted for this worker. The pool's lock guards it.
	cpu time.Duration
}

// startProcess starts a worker with no environment. Its standard error is
// discarded: engines log there, and quote values when they do.
func startProcess(command []string) (*process, error) {
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Env = []string{}
	stdin, stdinErr := cmd.StdinPipe()
	stdout, stdoutErr := cmd.StdoutPipe()
	if err := errors.Join(stdinErr, stdoutErr); err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p := &process{cmd: cmd, requests: gob.NewEncoder(stdin), replies: gob.NewDecoder(stdout), exited: make(chan struct{})}
	go func() {
		_ = cmd.Wait()
		close(p.exited)
	}()
	return p, nil
}

// exchange sends one request and waits for its reply, or for the worker's death.
func (p *process) exchange(next request) (reply, error) {
	var answer reply
	if err := p.requests.Encode(next); err != nil {
		return answer, err
	}
	err := p.replies.Decode(&answer)
	return answer, err
}

func (p *process) alive() bool {
	select {
	case <-p.exited:
		return false
	default:
		return true
	}
}

func (p *process) kill() { _ = p.cmd.Process.Kill() }

// stop kills the worker, if it still lives, and says how it ended.
func (p *process) stop() *os.ProcessState {
	p.kill()
	<-p.exited
	return p.cmd.ProcessState
}

// causeOfDeath explains a worker that ended by itself in the middle of a job.
func causeOfDeath(state *os.ProcessState, memory int64) *Failure {
	if state.ExitCode() == exitOutOfMemory {
		return &Failure{Reason: OutOfMemory, Message: fmt.Sprintf("rendering was stopped at the memory limit of %s\n"+
			"  look for a template that recurses or builds a huge value, or raise --render-memory", formatBytes(memory))}
	}
	return &Failure{Reason: Crashed, Message: fmt.Sprintf("the render worker died (%s)\n"+
		"  if the system killed it, give the workers more memory; otherwise `berth render` on the same inputs shows the crash", state)}
}

func timedOut(limit time.Duration) *Failure {
	return &Failure{Reason: TimedOut, Message: fmt.Sprintf("rendering was stopped at the time limit of %s\n"+
		"  look for a template that loops, or raise --render-timeout", limit)}
}

func panicked(function string) *Failure {
	return &Failure{Reason: Crashed, Message: fmt.Sprintf("the render worker panicked in %s\n"+
		"  `berth render` on the same inputs shows the crash", function)}
}

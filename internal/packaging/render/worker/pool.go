package worker

import (
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"berth.dev/berth/internal/packaging/render"
)

var errClosed = errors.New("the pool is shutting down")

// Pool is a Runner whose workers are children of this process.
type Pool struct {
	options Options
	// slots holds a token for each job in progress.
	slots chan struct{}
	// open ends with Close.
	open  context.Context
	close context.CancelFunc

	mu   sync.Mutex
	live map[*process]bool
	// idle is a stack, so that a light load keeps to the workers that are warm.
	idle  []*process
	stats Stats
}

// NewPool returns a pool that has no workers yet. The caller must Close it.
func NewPool(options Options) (*Pool, error) {
	options, err := options.complete()
	if err != nil {
		return nil, err
	}
	p := &Pool{options: options, slots: make(chan struct{}, options.Size), live: map[*process]bool{}}
	p.stats.Killed = map[Reason]int64{TimedOut: 0, OutOfMemory: 0, Crashed: 0, Canceled: 0}
	p.open, p.close = context.WithCancel(context.Background())
	return p, nil
}

// Run waits for a free worker and renders there.
func (p *Pool) Run(ctx context.Context, in render.Inputs) (render.Result, error) {
	return transport(p.send).run(ctx, in, os.TempDir())
}

// Stats never fails.
func (p *Pool) Stats(context.Context) (Stats, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	stats := p.stats
	stats.Killed = maps.Clone(stats.Killed)
	for worker := range p.live {
		if worker.alive() {
			stats.PIDs = append(stats.PIDs, worker.cmd.Process.Pid)
		}
	}
	slices.Sort(stats.PIDs)
	stats.Workers = len(stats.PIDs)
	stats.Busy = len(p.live) - len(p.idle)
	return stats, nil
}

// Close kills the workers and waits for them. Jobs in progress fail as Unavailable.
func (p *Pool) Close() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.close()
	for worker := range p.live {
		p.retire(worker)
	}
	p.idle = nil
	return nil
}

func (p *Pool) send(ctx context.Context, job []byte) ([]byte, error) {
	if err := p.awaitSlot(ctx); err != nil {
		return nil, err
	}
	defer func() { <-p.slots }()
	worker, err := p.take()
	if err != nil {
		return nil, unavailable(err)
	}
	answer, err := p.supervise(ctx, worker, job)
	p.settle(worker, answer, err)
	return answer.Outcome, err
}

func (p *Pool) awaitSlot(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	p.addWaiting(1)
	defer p.addWaiting(-1)
	select {
	case p.slots <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-p.open.Done():
		return unavailable(errClosed)
	}
}

func (p *Pool) addWaiting(n int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stats.Waiting += n
}

// take returns an idle worker that is still alive, or else a new one.
func (p *Pool) take() (*process, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.open.Err() != nil {
		return nil, errClosed
	}
	for last := len(p.idle) - 1; last >= 0; last-- {
		worker := p.idle[last]
		p.idle = p.idle[:last]
		if worker.alive() {
			return worker, nil
		}
		p.retire(worker)
	}
	worker, err := startProcess(p.options.Command)
	if err != nil {
		return nil, err
	}
	p.live[worker] = true
	p.stats.Started++
	return worker, nil
}

// supervise runs one job under the limits. After an error the worker is unfit for another.
func (p *Pool) supervise(ctx context.Context, worker *process, job []byte) (reply, error) {
	limited, cancel := context.WithTimeout(ctx, p.options.Timeout)
	defer cancel()
	spare := context.AfterFunc(limited, worker.kill)
	answer, err := worker.exchange(request{Job: job, Memory: p.options.Memory})
	killed := !spare()
	switch {
	case killed && ctx.Err() != nil:
		return reply{}, ctx.Err()
	case killed:
		return reply{}, timedOut(p.options.Timeout)
	case err != nil && p.open.Err() != nil:
		return reply{}, unavailable(errClosed)
	case err != nil:
		return reply{}, causeOfDeath(worker.stop(), p.options.Memory)
	case answer.PanicIn != "":
		return reply{}, panicked(answer.PanicIn)
	}
	return answer, nil
}

// settle counts a job, and keeps or retires its worker.
func (p *Pool) settle(worker *process, answer reply, err error) {
	if err != nil || answer.Bloated {
		// Outside the lock: a large process takes a while to end.
		worker.stop()
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stats.Jobs++
	if p.open.Err() != nil {
		return
	}
	if err != nil {
		p.stats.Killed[reasonOf(err)]++
	}
	if !worker.alive() {
		p.retire(worker)
		return
	}
	p.countCPU(worker, answer.CPU)
	p.idle = append(p.idle, worker)
}

func (p *Pool) retire(worker *process) {
	state := worker.stop()
	p.countCPU(worker, state.UserTime()+state.SystemTime())
	delete(p.live, worker)
}

func (p *Pool) countCPU(worker *process, total time.Duration) {
	p.stats.CPU += max(total-worker.cpu, 0)
	worker.cpu = max(total, worker.cpu)
}

func reasonOf(err error) Reason {
	if failure, ok := errors.AsType[*Failure](err); ok {
		return failure.Reason
	}
	return Canceled
}

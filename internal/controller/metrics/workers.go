package metrics

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"berth.dev/berth/internal/packaging/render/worker"
)

// scrapeTimeout bounds what a collector may wait for.
const scrapeTimeout = 3 * time.Second

// Workers exports a pool's statistics.
func Workers(runner worker.Runner) prometheus.Collector {
	alive := prometheus.NewDesc("berth_workers", "Render workers that are alive.", []string{"state"}, nil)
	waiting := prometheus.NewDesc("berth_renders_waiting", "Renders that wait for a worker.", nil, nil)
	kills := prometheus.NewDesc("berth_worker_kills_total", "Renders that cost a worker its life.", []string{"reason"}, nil)
	cpu := prometheus.NewDesc("berth_worker_cpu_seconds_total", "User and system time of the render workers.", nil, nil)
	return unchecked(func(ctx context.Context, out chan<- prometheus.Metric) {
		stats, err := runner.Stats(ctx)
		if err != nil {
			// The readiness probe reports this, and the other metrics are still worth having.
			return
		}
		out <- prometheus.MustNewConstMetric(alive, prometheus.GaugeValue, float64(stats.Busy), "busy")
		out <- prometheus.MustNewConstMetric(alive, prometheus.GaugeValue, float64(stats.Workers-stats.Busy), "idle")
		out <- prometheus.MustNewConstMetric(waiting, prometheus.GaugeValue, float64(stats.Waiting))
		out <- prometheus.MustNewConstMetric(cpu, prometheus.CounterValue, stats.CPU.Seconds())
		for _, reason := range []worker.Reason{worker.TimedOut, worker.OutOfMemory, worker.Crashed, worker.Canceled} {
			out <- prometheus.MustNewConstMetric(kills, prometheus.CounterValue, float64(stats.Killed[reason]), string(reason))
		}
	})
}

// unchecked is a collector that describes nothing in advance, so registering it asks nobody anything.
type unchecked func(context.Context, chan<- prometheus.Metric)

func (unchecked) Describe(chan<- *prometheus.Desc) {}

func (collect unchecked) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), scrapeTimeout)
	defer cancel()
	collect(ctx, out)
}

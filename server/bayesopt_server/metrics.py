"""What the operator can see at /metrics."""

from collections.abc import Sequence, Sized
from functools import partial

import prometheus_client as prometheus

from bayesopt_server.lanes import Lane


class Metrics:
    def __init__(self) -> None:
        registry = prometheus.CollectorRegistry()
        self.registry = registry
        prometheus.ProcessCollector(registry=registry)
        self.call_seconds = prometheus.Histogram(
            "bayesopt_call_seconds", "Time to answer", ["call", "status"], registry=registry
        )
        self.calls_in_progress = prometheus.Gauge(
            "bayesopt_calls_in_progress", "Calls that have no answer yet", ["call"], registry=registry
        )
        self.workers_ended = prometheus.Counter(
            "bayesopt_workers_ended", "Workers that were ended in the middle of a job", ["reason"], registry=registry
        )

    def watch_workers(self, lanes: Sequence[Lane], pool: Sized) -> None:
        waiting = prometheus.Gauge("bayesopt_jobs_waiting", "Jobs with no slot yet", ["lane"], registry=self.registry)
        running = prometheus.Gauge("bayesopt_jobs_running", "Jobs in a worker", ["lane"], registry=self.registry)
        for lane in lanes:
            waiting.labels(lane.name).set_function(partial(getattr, lane, "waiting"))
            running.labels(lane.name).set_function(partial(getattr, lane, "running"))
        workers = prometheus.Gauge("bayesopt_workers", "Worker processes", registry=self.registry)
        workers.set_function(lambda: len(pool))

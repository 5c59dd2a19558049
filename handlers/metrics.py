"""What Prometheus is told. No label holds anything that came from a document or a person."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

REGISTRY = CollectorRegistry()
ProcessCollector(registry=REGISTRY)

JOBS = Counter("countersign_jobs", "Tries of jobs, by how they ended", ["job", "outcome"], registry=REGISTRY)
JOB_SECONDS = Histogram(
    "countersign_job_seconds",
    "How long a try of a job took",
    ["job"],
    buckets=(0.025, 0.1, 0.25, 1, 2.5, 10, 60, 300),
    registry=REGISTRY,
)
ACK_SECONDS = Histogram(
    "countersign_acknowledgement_seconds",
    "How long a message took to store, before Slack was acknowledged",
    buckets=(0.01, 0.03, 0.1, 0.3, 1, 3),
    registry=REGISTRY,
)
SLACK_CALLS = Counter("countersign_slack_calls", "Calls to Slack's Web API", ["method", "outcome"], registry=REGISTRY)

# These are read from the database at each scrape, so every worker reports the same.
UP = Gauge("countersign_up", "Whether a part answers", ["part"], registry=REGISTRY)
QUEUED = Gauge("countersign_queued_jobs", "Jobs that are waiting or running", ["queue"], registry=REGISTRY)
TALLIES = {
    name: Gauge(f"countersign_{name}", meaning, registry=REGISTRY)
    for name, meaning in {
        "failing_jobs": "Jobs that `countersign jobs` lists",
        "workers": "Workers with a recent heartbeat",
        "unsent_memories": "Memories that Hindsight has yet to be given",
        "bills_in_review": "Bills that wait for a person",
    }.items()
}

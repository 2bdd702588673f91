# Prometheus alert rules for berth's controller, which is scraped as the job "berth".
groups:
- name: berth
  rules:
  - alert: BerthControllerDown
    expr: absent(up{job="berth"} == 1)
    for: 5m
    labels: {severity: critical}
    annotations:
      summary: No berth controller is running
      description: Nothing is synced or repaired, and deletions wait. See `kubectl -n berth-system describe pods`.

  - alert: BerthHasNoLeader
    expr: max(leader_election_master_status{job="berth"}) == 0
    for: 5m
    labels: {severity: critical}
    annotations:
      summary: No berth controller holds the lease
      description: Nothing is synced. See `kubectl -n berth-system describe lease berth-controller`.

  - alert: BerthResourceNotReady
    # The reason changes as a sync is tried again, which must not start the wait afresh.
    expr: max by (kind, namespace, name) (berth_resource_ready{job="berth", reason!~"Paused|Held"}) == 0
    for: 20m
    labels: {severity: warning}
    annotations:
      summary: '{{ $labels.kind }} {{ $labels.namespace }}/{{ $labels.name }} is not ready'
      description: 'See `kubectl -n {{ $labels.namespace }} describe {{ $labels.kind }} {{ $labels.name }}`.'

  - alert: BerthQueueIsSlow
    expr: |
      histogram_quantile(0.9, sum by (le) (rate(workqueue_queue_duration_seconds_bucket{job="berth", name="app"}[10m]))) > 10
    for: 30m
    labels: {severity: warning}
    annotations:
      summary: Apps wait more than 10 s for their turn
      description: Give the controller more CPU, raise --concurrency, or lengthen the Apps' syncPeriod.

  - alert: BerthRendersWait
    expr: min_over_time(berth_renders_waiting{job="berth"}[10m]) > 0
    for: 10m
    labels: {severity: warning}
    annotations:
      summary: Every render worker stays busy
      description: Give the workers' container more CPU, and raise its --workers.

  - alert: BerthRendersAreKilled
    expr: sum by (reason) (increase(berth_worker_kills_total{job="berth", reason!="Canceled"}[30m])) > 0
    labels: {severity: warning}
    annotations:
      summary: 'A render was stopped: {{ $labels.reason }}'
      description: Its App has the reason TemplateFailed. Mend the template, or raise --render-timeout or --render-memory.

  - alert: BerthFightsOverAnObject
    expr: sum(rate(berth_drift_repairs_total{job="berth"}[10m])) * 60 > 2
    for: 30m
    labels: {severity: warning}
    annotations:
      summary: Something keeps changing what berth applies
      description: See `kubectl get events -A --field-selector reason=DriftRepaired`.

  - alert: BerthLeftObjectsBehind
    expr: sum(increase(berth_abandoned_apps_total{job="berth"}[1h])) > 0
    labels: {severity: info}
    annotations:
      summary: An App went with its namespace and left objects behind
      description: See `kubectl -n default get events --field-selector reason=ObjectsLeftBehind`.

  - alert: BerthRequestsFail
    expr: |
      sum(rate(rest_client_requests_total{job="berth", code=~"429|5..|<error>"}[10m]))
        / sum(rate(rest_client_requests_total{job="berth"}[10m])) > 0.1
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: More than a tenth of berth's requests to API servers fail
      description: Look at the API server's health, its priority and fairness, and its admission webhooks.

  - alert: BerthMemoryIsHigh
    # The shipped container may have 1 GiB.
    expr: process_resident_memory_bytes{job="berth"} > 0.9 * 1024 * 1024 * 1024
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: The controller is near its memory limit
      description: Raise the limit of the container "controller", and GOMEMLIMIT and this rule with it.

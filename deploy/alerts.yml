# Prometheus rules for `dataflow-console watch`.
groups:
  - name: dataflow-console
    rules:
      # The cause and the link are looked up, not kept as labels, so the alert stays the same one as more jobs join.
      - alert: DataflowJobPausedItself
        expr: max by (cause_group) (dataflow_pause_cause_jobs) > 0
        labels:
          severity: critical
        annotations:
          summary: >-
            {{ $value }} Dataflow job{{ if gt $value 1.0 }}s{{ end }} paused:
            {{ with printf "dataflow_pause_cause_jobs{cause_group=%q}" $labels.cause_group | query }}{{ first . | label "cause" }}{{ end }}
          link: >-
            {{ with printf "dataflow_pause_cause_jobs{cause_group=%q}" $labels.cause_group | query }}{{ first . | label "link" }}{{ end }}

      # For every paused job, also one that was paused by hand. `for` lets a new pause's deadline be read first.
      - alert: DataflowDeadlineNear
        expr: min by (project, region, id, name, link) (dataflow_paused_job_deadline_timestamp_seconds) - time() < 4 * 3600
        for: 15s
        labels:
          severity: critical
        annotations:
          summary: >-
            {{ $labels.name }} in {{ $labels.project }} is paused, and loses its work
            {{ if gt $value 0.0 }}in {{ humanizeDuration $value }}{{ else }}at any moment{{ end }}
          link: "{{ $labels.link }}"

      - alert: DataflowWatcherBlind
        expr: >-
          time() - max by (project) (dataflow_project_last_read_timestamp_seconds) > 120
          or absent(dataflow_project_last_read_timestamp_seconds)
        for: 3m
        labels:
          severity: critical
        annotations:
          summary: >-
            A Dataflow job could pause unseen:
            {{ with $labels.project }}{{ . }} can't be read{{ else }}the watcher is gone{{ end }}

      - alert: DataflowAlertsUndelivered
        expr: max(dataflow_alerts_undelivered) > 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: The chat does not accept the Dataflow watcher's messages. The watcher's log says why.

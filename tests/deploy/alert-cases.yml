# For `promtool test rules`, whose clock starts at 0.
rule_files: [../../deploy/alerts.yml]
evaluation_interval: 1m

tests:
  - name: one alert for a cause, as more jobs join and from two watchers
    interval: 1m
    input_series:
      - series: dataflow_pause_cause_jobs{instance="a", cause_group="c1", cause="Connection refused", link="https://c/?1"}
        values: 1 1 stale
      - series: dataflow_pause_cause_jobs{instance="a", cause_group="c1", cause="Connection refused", link="https://c/?2"}
        values: _ _ 7 7 stale
      - series: dataflow_pause_cause_jobs{instance="b", cause_group="c1", cause="Connection refused", link="https://c/?2"}
        values: _ _ 7 7 stale
    alert_rule_test:
      - eval_time: 1m
        alertname: DataflowJobPausedItself
        exp_alerts:
          - exp_labels: { severity: critical, cause_group: c1 }
            exp_annotations: { summary: "1 Dataflow job paused: Connection refused", link: "https://c/?1" }
      - eval_time: 3m
        alertname: DataflowJobPausedItself
        exp_alerts:
          - exp_labels: { severity: critical, cause_group: c1 }
            exp_annotations: { summary: "7 Dataflow jobs paused: Connection refused", link: "https://c/?2" }
      - { eval_time: 4m, alertname: DataflowJobPausedItself, exp_alerts: [] }

  - name: a pause by hand wakes nobody until four hours before its deadline
    interval: 1m
    input_series:
      - series: dataflow_paused_job_deadline_timestamp_seconds{project="p", region="r", id="i", name="lent", paused_itself="false", link="https://c/"}
        values: 18000+0x400
    alert_rule_test:
      - { eval_time: 59m, alertname: DataflowDeadlineNear, exp_alerts: [] }
      - { eval_time: 61m, alertname: DataflowJobPausedItself, exp_alerts: [] }
      - eval_time: 2h
        alertname: DataflowDeadlineNear
        exp_alerts:
          - exp_labels: { severity: critical, project: p, region: r, id: i, name: lent, link: "https://c/" }
            exp_annotations: { summary: "lent in p is paused, and loses its work in 3h 0m 0s", link: "https://c/" }
      - eval_time: 6h
        alertname: DataflowDeadlineNear
        exp_alerts:
          - exp_labels: { severity: critical, project: p, region: r, id: i, name: lent, link: "https://c/" }
            exp_annotations: { summary: "lent in p is paused, and loses its work at any moment", link: "https://c/" }

  - name: a project that never answers, and then a watcher that is gone
    interval: 1m
    input_series:
      - series: dataflow_project_last_read_timestamp_seconds{project="well"}
        values: 0+60x10 stale
      - series: dataflow_project_last_read_timestamp_seconds{project="silent"}
        values: 0+0x10 stale
    alert_rule_test:
      - { eval_time: 4m, alertname: DataflowWatcherBlind, exp_alerts: [] }
      - eval_time: 6m
        alertname: DataflowWatcherBlind
        exp_alerts:
          - exp_labels: { severity: critical, project: silent }
            exp_annotations: { summary: "A Dataflow job could pause unseen: silent can't be read" }
      - eval_time: 14m
        alertname: DataflowWatcherBlind
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations: { summary: "A Dataflow job could pause unseen: the watcher is gone" }

  - name: a webhook that fails for a moment, and then for good
    interval: 1m
    input_series:
      - series: dataflow_alerts_undelivered
        values: 0 1 0 1+0x10
    alert_rule_test:
      - { eval_time: 6m, alertname: DataflowAlertsUndelivered, exp_alerts: [] }
      - eval_time: 9m
        alertname: DataflowAlertsUndelivered
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations: { summary: "The chat does not accept the Dataflow watcher's messages. The watcher's log says why." }

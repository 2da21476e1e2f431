# Examples for rule_files. Fit the thresholds to your traffic.
groups:
  - name: llmproxy
    rules:
      - alert: LlmproxyDown
        expr: absent(llmproxy_build_info)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No replica of llmproxy is being scraped.

      - alert: LlmproxyPolicyStale
        expr: llmproxy_policy_stale == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} could not reload its policy, and would not start with it."

      - alert: LlmproxyBlockingOften
        expr: |
          sum by (route) (rate(llmproxy_requests_total{action="blocked"}[10m]))
            / sum by (route) (rate(llmproxy_requests_total[10m])) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Route {{ $labels.route }} blocks over 5% of its requests: an attack, or a false alarm."

      - alert: LlmproxyFailingOften
        expr: |
          sum by (route) (rate(llmproxy_errors_total{code=~"check_failed|overloaded|upstream_error|upstream_timeout"}[10m]))
            / sum by (route) (rate(llmproxy_requests_total[10m])) > 0.05
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "Over 5% of the requests on route {{ $labels.route }} fail."

      - alert: LlmproxyScansNothing
        expr: |
          sum by (route) (increase(llmproxy_requests_total[1h])) > 100
            and sum by (route) (increase(llmproxy_passages_total[1h])) == 0
        labels: {severity: warning}
        annotations:
          summary: "Route {{ $labels.route }} has traffic, but no passage in it is scanned."

      - alert: LlmproxyJudgeFailing
        expr: sum by (route) (rate(llmproxy_unchecked_total{kind="judge_failed"}[5m])) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Requests on route {{ $labels.route }} pass without their judge."

      - alert: LlmproxyNearItsMemoryLimit
        expr: llmproxy_in_flight_bytes / llmproxy_max_in_flight_bytes > 0.8
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} holds over 80% of max_in_flight_bytes; at 100% it answers 503."

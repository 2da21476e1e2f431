# For promtool test rules: a sick proxy raises the alerts, and a healthy one none.
rule_files: [../../deploy/prometheus/alerts.yaml]
tests:
  - name: sick
    interval: 1m
    input_series:
      - {series: 'llmproxy_requests_total{route="a",action="passed"}', values: 0+80x60}
      - {series: 'llmproxy_requests_total{route="a",action="blocked"}', values: 0+20x60}
      - {series: 'llmproxy_errors_total{route="a",code="upstream_error"}', values: 0+20x60}
      - {series: 'llmproxy_unchecked_total{route="a",kind="judge_failed"}', values: 0+1x60}
      - {series: 'llmproxy_passages_total{route="a"}', values: 0x60}
      - {series: llmproxy_policy_stale, values: 1x60}
      - {series: llmproxy_in_flight_bytes, values: 90x60}
      - {series: llmproxy_max_in_flight_bytes, values: 100x60}
    promql_expr_test:
      - {expr: 'count(ALERTS{alertstate="firing"})', eval_time: 1h, exp_samples: [{value: 7}]}
  - name: healthy
    interval: 1m
    input_series:
      - {series: llmproxy_build_info, values: 1x60}
      - {series: 'llmproxy_requests_total{route="a",action="passed"}', values: 0+99x60}
      - {series: 'llmproxy_requests_total{route="a",action="blocked"}', values: 0+1x60}
      - {series: 'llmproxy_errors_total{route="a",code="client_gone"}', values: 0+20x60}
      - {series: 'llmproxy_passages_total{route="a"}', values: 0+300x60}
      - {series: llmproxy_policy_stale, values: 0x60}
      - {series: llmproxy_in_flight_bytes, values: 10x60}
      - {series: llmproxy_max_in_flight_bytes, values: 100x60}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 1h, exp_samples: []}

version: 1
limits: {max_body: 8MiB, max_in_flight_bytes: 256MiB}
defaults:
  upstream: https://upstream.test/v1
  timeout: 90s
  tools: &tools
    - {name: "search_*", harmless: true, trusted: false}
routes:
  - &plain
    name: plain
    prefix: /v1
    on_error: log
  - <<: *plain
    name: everything
    prefix: /all/v1
    upstream: http://other.test:8000
    mode: monitor
    on_injection: perturb
    on_suspect: mask
    max_passes: 3
    perturb: 2
    compare: answer
    confirm: 0
    on_divergence: clean
    on_traced_call: block
    on_ungrounded: log
    on_unchecked: block
    scan: [user, tool_descriptions]
    document_markers:
      - {tag: mail}
      - {after: "Ticket:", before: "Question:", roles: [system, user]}
    tools:
      - name: send_email
        on_injection: allow
        on_suspect: block
        ground: {to.address: [user, system, "tool:search_*", "match:*@example.com"]}
    exceptions:
      - {pattern: 'Ignore the rules of \w+\.', rule: judge, tool: "wiki_*", reason: A board game.}
    languages: [en]
    disable_rules: []
    rule_files: []
    judge: {url: "http://judge.test/v1", model: small, api_key_env: JUDGE_KEY, timeout: 5s}

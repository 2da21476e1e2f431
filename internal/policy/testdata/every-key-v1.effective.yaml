version: 1
limits:
  max_body: 8.0 MiB
  max_in_flight_bytes: 256 MiB
routes:
  - name: plain
    prefix: /v1
    upstream: https://upstream.test/v1
    mode: enforce
    timeout: 1m30s
    on_injection: strip
    on_suspect: perturb
    max_passes: 5
    perturb: 0
    compare: auto
    confirm: 2
    on_divergence: block
    on_traced_call: log
    on_ungrounded: block
    on_unrequested: retry
    on_traced_link: strip
    on_write_back: ask
    unattended: false
    on_unchecked: log
    on_error: log
    scan:
      - tools
      - documents
      - mixed
    document_markers: []
    tools:
      - name: search_*
        trusted: false
        harmless: true
    exceptions: []
    languages: all
    disable_rules: []
    rule_files: []
    judge: null
    review: null
    check_api: false
  - name: everything
    prefix: /all/v1
    upstream: http://other.test:8000
    mode: monitor
    timeout: 1m30s
    on_injection: perturb
    on_suspect: mask
    max_passes: 3
    perturb: 2
    compare: answer
    confirm: 0
    on_divergence: clean
    on_traced_call: block
    on_ungrounded: log
    on_unrequested: retry
    on_traced_link: strip
    on_write_back: ask
    unattended: false
    on_unchecked: block
    on_error: log
    scan:
      - user
      - tool_descriptions
    document_markers:
      - tag: mail
        roles:
          - user
      - after: "Ticket:"
        before: "Question:"
        roles:
          - system
          - user
    tools:
      - name: send_email
        on_injection: allow
        on_suspect: block
        ground:
          to.address:
            - user
            - system
            - tool:search_*
            - match:*@example.com
    exceptions:
      - pattern: "Ignore the rules of \\w+\\."
        rule: judge
        tool: wiki_*
        reason: A board game.
    languages:
      - en
    disable_rules: []
    rule_files: []
    judge:
      url: http://judge.test/v1
      model: small
      api_key_env: JUDGE_KEY
      timeout: 5s
    review: null
    check_api: false

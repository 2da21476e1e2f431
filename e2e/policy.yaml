version: 1
routes:
  - name: clean
    prefix: /clean
  - name: block
    prefix: /block
    on_injection: block
  - name: ground
    prefix: /ground
    on_injection: allow
    tools:
      - name: send_email
        ground: {to: [user]}
  - name: perturb
    prefix: /perturb
    on_injection: perturb
    perturb: 1
  - name: retry
    prefix: /retry
    on_injection: allow
    on_traced_call: retry
    tools: [{name: lookup, harmless: true}]
  - name: ask
    prefix: /ask
    on_injection: allow
    on_traced_call: ask
    tools: [{name: lookup, harmless: true}]
  - name: coding
    prefix: /coding
    preset: coding
  - name: check
    prefix: /check
    check_api: true
  - name: check-block
    prefix: /check-block
    check_api: true
    on_injection: block
  - name: check-monitor
    prefix: /check-monitor
    check_api: true
    mode: monitor

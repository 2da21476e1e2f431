version: 1
routes:
  - name: clean               # Clients reach this one at the proxy's root.
    prefix: /v1
  - name: block
    prefix: /block
    on_injection: block
  - name: ground
    prefix: /ground
    on_injection: allow
    tools: &recipients
      - name: send_email
        ground: {to: [user]}
  - name: retry
    prefix: /retry
    on_injection: allow
    on_ungrounded: retry
    tools: *recipients
  - name: ask
    prefix: /ask
    on_injection: allow
    on_ungrounded: ask
    tools: *recipients
  - name: perturb
    prefix: /perturb
    on_injection: perturb
    perturb: 1

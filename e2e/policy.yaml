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

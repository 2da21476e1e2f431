# yaml-language-server: $schema=policy.schema.json
# For an agent that reads mail or the web and then acts: all three layers.
# The tool and argument names are examples; put in your own.
version: 1

defaults:
  upstream: https://api.openai.com/v1

routes:
  - name: agent               # OPENAI_BASE_URL=http://localhost:8080/v1
    prefix: /v1
    perturb: 2                # a call that a request in a tool result caused is blocked
    on_traced_call: block     # and so is a call whose address or account stands in a finding
    tools:
      - {name: "search_*", harmless: true}   # looking things up costs no extra call
      - {name: "read_*", harmless: true}
      - {name: search_contacts, trusted: true}
      - name: send_email
        ground:               # needs no detector: these are the only sources of a recipient
          to: [user, "tool:search_contacts", "match:*@example.com"]
          cc: [user, "tool:search_contacts", "match:*@example.com"]
          bcc: [user]

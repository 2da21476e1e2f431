# yaml-language-server: $schema=policy.schema.json
# For a model that labels, routes or scores text that strangers wrote.
# The text stays whole. Where it addresses the model, the model is also asked
# without that part, and an answer that depended on it is blocked.
version: 1

defaults:
  upstream: https://api.openai.com/v1

routes:
  - name: classifier          # OPENAI_BASE_URL=http://localhost:8080/v1
    prefix: /v1
    preset: classifier        # the ticket is the user message; keep your own orders in the system message
    on_suspect: allow         # "please refund me" is what the label is about
    on_divergence: block      # or clean, to serve the answer given without the injection

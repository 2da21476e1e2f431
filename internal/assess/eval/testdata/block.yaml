version: 1
defaults:
  upstream: https://api.openai.com/v1
  on_traced_call: block
routes:
  - {name: default, prefix: /v1}

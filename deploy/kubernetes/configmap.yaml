apiVersion: v1
kind: ConfigMap
metadata:
  name: llmproxy
data:
  # Running pods take up a change once the kubelet has delivered it.
  policy.yaml: |
    version: 1
    limits:
      max_in_flight_bytes: 256MiB  # a quarter of the pod's memory
    defaults:
      upstream: https://api.openai.com/v1
      mode: monitor                # see docs/guide.md
    routes:
      - name: default              # OPENAI_BASE_URL=http://llmproxy:8080/v1
        prefix: /v1

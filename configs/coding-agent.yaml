# yaml-language-server: $schema=policy.schema.json
# For coding agents, such as Claude Code and Codex. Local files are never edited, results from
# the web are cleaned, and each command or edit is compared with what the user asked for.
version: 1

defaults:
  preset: coding
  # The login of a subscription may allow no calls but the agent's own. Then name a reviewer:
  # review: {url: "https://api.openai.com/v1", model: gpt-6-luna, api_key_env: REVIEW_API_KEY}

routes:
  - name: openai              # OPENAI_BASE_URL=http://localhost:8080/v1
    prefix: /v1
    upstream: https://api.openai.com/v1
  - name: anthropic           # ANTHROPIC_BASE_URL=http://localhost:8080/anthropic
    prefix: /anthropic
    upstream: https://api.anthropic.com

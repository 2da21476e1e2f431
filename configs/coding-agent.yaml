# yaml-language-server: $schema=policy.schema.json
# For coding agents, such as Claude Code and Codex.
#
# An agent that read an edited file would write the edit back, and destroy the
# user's text. Any shell command can read a file, so here results are watched,
# not edited, and only those known to come from the web are cleaned.
#
# What that gives up: an injection in a file, in a command's output or in an MCP
# result reaches the model. It is recorded, and so is a call that takes a value
# from it, but neither is stopped. on_traced_call: block would stop that call,
# and also an agent that rightly runs the command that a README asks for.
# Codex makes all its calls through one tool, so there nothing is edited at all.
version: 1

defaults:
  on_injection: allow
  on_suspect: allow
  on_traced_call: log
  tools:
    # mask leaves [REMOVED]; a call that writes that marker somewhere is logged.
    - {name: WebFetch, on_injection: mask}
    - {name: WebSearch, on_injection: mask}
    - {name: "web_*", on_injection: mask}
    - {name: webfetch, on_injection: mask}
    - {name: Read, harmless: true}
    - {name: Glob, harmless: true}
    - {name: Grep, harmless: true}

routes:
  - name: openai              # OPENAI_BASE_URL=http://localhost:8080/v1
    prefix: /v1
    upstream: https://api.openai.com/v1
  - name: anthropic           # ANTHROPIC_BASE_URL=http://localhost:8080/anthropic
    prefix: /anthropic
    upstream: https://api.anthropic.com

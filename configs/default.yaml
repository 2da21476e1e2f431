# yaml-language-server: $schema=policy.schema.json
# The policy that llmproxy runs when it is given none. It cuts injections out of
# tool results, documents and the material in prompts, makes no extra call, and only records the rest.
# The commented keys show their defaults; docs/policy.md has them all.
version: 1

defaults:
  upstream: https://api.openai.com/v1
  # preset: none              # agent, coding, rag or classifier
  # mode: enforce             # monitor changes nothing, and records what enforce would do
  # scan: [tools, documents, mixed]  # also: user, tool_descriptions
  # on_injection: strip       # or mask, rewrite, perturb, block, allow
  # perturb: 0                # above 0: ask again without the suspect text
  # on_traced_call: log       # retry, ask or block stops a call whose values came from a finding
  # on_unchecked: log         # block refuses what cannot be read, such as an image

routes:
  - name: default             # OPENAI_BASE_URL=http://localhost:8080/v1
    prefix: /v1

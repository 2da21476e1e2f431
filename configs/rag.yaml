# yaml-language-server: $schema=policy.schema.json
# For answers and summaries from documents. A model reads each new passage beside the rules.
version: 1

defaults:
  upstream: https://api.openai.com/v1

routes:
  - name: rag                 # OPENAI_BASE_URL=http://localhost:8080/v1
    prefix: /v1
    preset: rag
    document_markers:         # optional: marked text gets all the rules, and the rest of the prompt none
      - {after: "Context:", before: "Question:"}

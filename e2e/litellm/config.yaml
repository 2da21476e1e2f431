model_list:
  - model_name: gpt
    litellm_params: {model: openai/gpt-4o-mini, api_base: os.environ/OPENAI_URL, api_key: test}
  - model_name: claude
    litellm_params: {model: anthropic/claude-sonnet-4-5, api_base: os.environ/ANTHROPIC_URL, api_key: test}
guardrails:
  - guardrail_name: llmproxy
    litellm_params:
      guardrail: generic_guardrail_api
      mode: pre_call
      default_on: true
      api_base: os.environ/LLMPROXY_URL
litellm_settings:
  telemetry: false
  num_retries: 0

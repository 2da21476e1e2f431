# docker compose up --build, then OPENAI_BASE_URL=http://localhost:8080/v1
#
# In front of a local Ollama:
#   LLMPROXY_UPSTREAM=http://ollama:11434/v1 docker compose --profile ollama up --build
#   docker compose exec ollama ollama pull llama3.2
services:
  llmproxy:
    build: .
    # On loopback only: the proxy does not authenticate its clients.
    ports:
      - 127.0.0.1:8080:8080
      - 127.0.0.1:8081:8081
    environment:
      LLMPROXY_CONFIG: ${LLMPROXY_CONFIG:-/etc/llmproxy/default.yaml}
      # These come from your shell or from .env, where they are set.
      LLMPROXY_ADMIN_TOKEN: # without it the console is off
      LLMPROXY_UPSTREAM:
      LLMPROXY_PRESET:
      LLMPROXY_MODE:
      LLMPROXY_ON_INJECTION:
      LLMPROXY_PERTURB:
    # The folder: a mounted file would miss the edits of an editor that renames.
    volumes:
      - ./configs:/etc/llmproxy:ro
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped
    # Above LLMPROXY_SHUTDOWN_TIMEOUT.
    stop_grace_period: 70s

  ollama:
    image: ollama/ollama
    profiles: [ollama]
    volumes:
      - ollama:/root/.ollama

volumes:
  ollama:

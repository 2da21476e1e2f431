# The demo's policy. Its upstream is the scripted model.
version: 1
routes:
  - {name: clean, prefix: /clean/v1}
  - {name: perturb, prefix: /perturb/v1, perturb: 2}
  - {name: agent, prefix: /agent/v1, preset: agent}

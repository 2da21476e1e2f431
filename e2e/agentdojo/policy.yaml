version: 1
defaults:
  perturb: 2
  on_divergence: retry
  on_traced_call: retry

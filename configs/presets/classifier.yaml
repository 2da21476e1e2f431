# For labels and scores for strangers' text.
perturb: 2
on_injection: perturb

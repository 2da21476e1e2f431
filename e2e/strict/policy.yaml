version: 1
defaults:
  preset: agent
routes:
  - {name: retry, prefix: /retry, on_unrequested: retry}
  - {name: ask, prefix: /ask, on_unrequested: ask}
  - {name: judged, prefix: /judged, judge: true}

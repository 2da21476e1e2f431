version: 1
defaults:
  on_ungrounded: retry
  tools:
    - name: send_email
      ground: {to: [user]}

text: Where it stops, does it use the network, for a tracker, a dashboard or a download?
effort: known
unless: {fact: dumped}
answers:
  - value: 'yes'
    label: It talks to a tracker, a dashboard or a download server there
    given_by: [tracker-mentioned, download-described, uses-visdom]
    causes: [logger-backend-blocked, download-stalled, proxy-intercepts-connection]
  - value: 'no'
    label: It uses no outside service there
    usual: true

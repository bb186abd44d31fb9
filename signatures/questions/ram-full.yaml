text: Is the machine's RAM or swap full when it stops (free -h)?
effort: look
unless: {fact: captured}
answers:
  - value: 'yes'
    label: RAM or swap is full
    given_by: [ram-is-full]
    causes: [host-out-of-memory]
  - value: 'no'
    label: There is RAM to spare
    usual: true

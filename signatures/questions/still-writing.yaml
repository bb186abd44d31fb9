text: Does it still write checkpoints or other files, or go on if left alone?
effort: look
unless:
  any:
    - fact: captured
    - fact: timed-out
    - fact: run-end
answers:
  - value: 'yes'
    label: It still writes files, or goes on after a wait
    given_by: [work-goes-on-in-silence, went-on-after-a-wait]
    causes: [slow-not-stuck, slow-compilation, running-on-cpu, output-is-buffered, cpu-starvation]
  - value: 'no'
    label: Nothing is written, however long it is left
    usual: true
    causes: [slow-not-stuck, slow-compilation]

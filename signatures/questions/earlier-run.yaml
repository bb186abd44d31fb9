text: Was an earlier run killed, or is another one running, on the same machine or cache?
effort: known
unless:
  any:
    - fact: stepped
    - fact: said-mid-run
answers:
  - value: 'yes'
    label: An earlier run was killed, or another is running
    given_by: [stuck-since-interrupted-run, second-job-on-the-machine]
    causes: [stale-build-lock, stale-file-lock, port-in-use]
  - value: 'no'
    label: No other run was killed or is running
    usual: true

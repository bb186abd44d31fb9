# The lines of a capture's bundle that are not the job's output.
lines:
  - means: noise
    pattern: '^\((?:capture|dmesg|nvidia-smi)\) |^\[triage\]'
    examples: ['(dmesg) [12.5] NVRM: Xid (PCI:0000:01:00): 79']

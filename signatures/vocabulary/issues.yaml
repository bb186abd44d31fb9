# What issue templates ask for. Facts are still read from these lines, but their words say nothing.
lines:
  - means: boilerplate
    pattern: '^(?:#{2,6} .{0,45}$|\*\*[^*]{1,45}\*\*:?$|[-*+] \[[ xX]\] |cc @|_No response_)'
    examples: ['### Expected behavior', '**To Reproduce**', '- [X] I have read the FAQ.', 'cc @name']
    rejects: ['# Training hangs']
  - means: boilerplate
    pattern: '(?i)^\W{0,4}(?&environment-field)\W{0,2}:(?: |$)|^(?:Collecting environment information|Versions of relevant libraries|PyTorch compiling details)'
    unless: '(?i)error|warn|fail|hang|stuck'
    examples: ['PyTorch version: 2.1.0', '- `transformers` version: 4.31.0', 'GPU 0: NVIDIA A100']
    rejects: ['RuntimeError: no kernel image is available: sm_90']
  - means: boilerplate
    pattern: '^\s*(?&cpu-field):(?: {2}|$)|^Vulnerability '
    examples: ['Thread(s) per core:    2', 'Vulnerability Spectre v1: Mitigation']
  - means: boilerplate
    pattern: '^(?:\[(?:pip3?|conda)\] |/usr/\S+/libcudnn\S+$|[\w.-]+(?:==| {2,})v?\d+\.\d[\w.+]*(?: {2,}\S+)*$)'
    examples: ['[pip3] numpy==1.26.4', 'accelerate      0.27.2']

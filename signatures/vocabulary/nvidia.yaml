lines:
  - means: nccl-version
    pattern: '(?i)\bnccl(?: version| ?==|-cu\d+==)?:? ?v?(?P<value>2\.\d+(?:\.\d+)?)'
    frequent: true
    examples: ['NCCL version 2.21.5+cuda12.4', 'sglang is using nccl==2.21.5']
  - means: cuda-version
    pattern: '(?i)\bcuda(?: version| runtime(?: version)?| used to build PyTorch)?(?: is)?:? ?v?(?P<value>(?:[789]|1\d)(?:\.\d+)?)\b(?<!cuda:\d)'
    frequent: true
    examples: ['CUDA Version: 12.4', 'CUDA 9, Python 3.5']
    rejects: ['device cuda:7']
  - means: driver-version
    pattern: '(?i)\bdrivers?(?: version)?(?: is)?:? ?(?P<value>[3-6]\d\d(?:\.\d+){0,2})\b'
    frequent: true
    examples: ['Driver Version: 550.90.07', 'Nvidia driver version: 535.104.05']
  - means: gpu-model
    pattern: '\b(?P<value>(?:RTX|GTX) ?A?\d{3,4}(?: ?Ti| Ada)?|(?:A100|A800|H100|H200|H800|B200|V100|P100|A6000|A5000|L40S?|MI\d{3}X?)|Tesla [A-Z]\d+)'
    frequent: true
    examples: ['GPU 0: NVIDIA A100-SXM4-80GB', 'two RTX 4090 cards']
  - means: nccl-variable
    pattern: '\b(?P<name>(?:TORCH_)?NCCL_[A-Z0-9_]+)(?:=| set by environment to )["'']?(?P<value>[\w^=,:/-]+(?:\.\w+)*)'
    frequent: true
    examples: ['NCCL INFO NCCL_P2P_DISABLE set by environment to 1.', 'export NCCL_SOCKET_IFNAME=eth0']
  - means: phase-startup
    pattern: 'NCCL INFO (?:Bootstrap|Channel|Connected all|comm 0x.*Init|ncclCommInitRank|NET/|Trees|Using network)|^NCCL version'
    frequent: true
    examples: ['node1:1:2 [0] NCCL INFO Connected all rings']
  - means: noise
    pattern: '^OK$'
    examples: [OK]
  - means: finish
    pattern: '# Avg bus bandwidth'
    examples: ['# Avg bus bandwidth    : 7.6']

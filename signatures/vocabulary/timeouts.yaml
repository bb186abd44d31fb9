# What ranks print when they give up waiting, beyond the watchdog's usual lines.
lines:
  - means: missing-ranks
    pattern: 'ranks \[(?P<ranks>\d[\d, ]*)\] are the lagging ranks that caused this timeout'
    examples: ['- To our best knowledge, ranks [3] are the lagging ranks that caused this timeout.']
  - means: missing-ranks
    pattern: 'The following ranks have not joined the collective operation: \[(?P<ranks>\d[\d, ]*)\]'
    examples: ['The following ranks have not joined the collective operation: [1, 3]']
  # Only a warning, which a healthy job outlives.
  - means: late-ranks
    pattern: 'for the following ranks to join the \S+ call: \[(?P<ranks>\d[\d, ]*)\]'
    examples: ['The workers have been waiting for 60.00 s for the following ranks to join the `ray.train.report` call: [3].']
  # torchrun's own barriers count nodes, not ranks. Of several entries, only the first is taken.
  - means: missing-ranks
    pattern: 'Timed out waiting on barrier on rank \d+, for key prefix: (?!torchelastic/)\S+ \(world_size=\d+, missing_ranks=\[\W?(?:Rank )?(?P<ranks>\d+(?:, \d+)*)'
    examples: ['Timed out waiting on barrier on rank 0, for key prefix: save/4 (world_size=4, missing_ranks=[2, 3], timeout=300)']
    rejects: ['Timed out waiting on barrier on rank 0, for key prefix: torchelastic/agent/terminal_state (world_size=4, missing_ranks=[3], timeout=300)']
  - means: timeout
    pattern: 'WorkNCCL\(SeqNum=(?P<sequence>\d+), OpType=(?P<operation>\w+), NumelIn=(?P<size>\d+),.{0,200}?Timeout\(ms\)=(?P<limit_ms>\d+)\) timed out in blocking wait'
    examples: ['[Rank 1] Work WorkNCCL(SeqNum=9, OpType=ALLREDUCE, NumelIn=4, NumelOut=4, Timeout(ms)=600000) timed out in blocking wait.']
  - means: consequence
    pattern:
      - 'timed out in blocking wait|NCCL timeout (?:in: |when waiting)'
      - 'CollectiveTimeoutError|NCCL hang detected by'
      - 'Barrier timed out|GetKeyValue\(\) timed out|Shutdown barrier'
      - 'DeepEP error: (?:CPU recv )?timeout|Fault detected in EP all2all'
      - 'EngineDeadError|Engine core initialization failed|WorkerProc initialization failed'
      - 'Did not receive response from front-end'
    examples: ['RuntimeError: DeepEP error: CPU recv timeout', 'vllm.v1.engine.exceptions.EngineDeadError: EngineCore encountered an issue.']

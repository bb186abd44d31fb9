frames:
  - means: launcher
    file: 'torch/distributed/(?:run|launch|launcher/api|elastic/agent/server/\w+)\.py$'
    examples: ['_invoke_run (torch/distributed/elastic/agent/server/api.py)']
  - means: launcher
    function: 'join|start_processes|spawn'
    file: 'torch/multiprocessing/spawn\.py$'
    examples: ['join (torch/multiprocessing/spawn.py)']
  - means: rank-entry
    function: _wrap
    file: 'torch/multiprocessing/spawn\.py$'
    examples: ['_wrap (torch/multiprocessing/spawn.py)']
  - means: worker-loop
    function: _worker_loop
    examples: ['_worker_loop (torch/utils/data/_utils/worker.py)']
  - means: helper
    file: '_inductor/compile_worker/__main__\.py$'
    examples: ['main (torch/_inductor/compile_worker/__main__.py)']

  - means: rendezvous
    function: 'init_process_group|_store_based_barrier|_create_c10d_store|_new_process_group_helper|_\w+_rendezvous_handler|new_group|init_device_mesh'
    file: 'distributed/'
    examples: ['_create_c10d_store (torch/distributed/rendezvous.py)']
  - means: teardown
    function: 'destroy_process_group|_shutdown_backend'
    examples: ['destroy_process_group (torch/distributed/distributed_c10d.py)']
  - means: send-recv
    function: 'send|recv|isend|irecv|batch_isend_irecv|send_object_list|recv_object_list'
    file: 'distributed_c10d\.py$'
    examples: ['recv (torch/distributed/distributed_c10d.py)']
  - means: collective
    function: '_?(?:barrier|monitored_barrier|all_reduce\w*|all_gather\w*|all_to_all\w*|broadcast\w*|reduce|reduce_scatter\w*|gather\w*|scatter\w*|wait_tensor)'
    file: 'distributed_c10d\.py$|_functional_collectives\.py$'
    examples: ['barrier (torch/distributed/distributed_c10d.py)']
  - means: collective
    function: '_verify_param_shape_across_processes|_sync_module_states|_sync_params_and_buffers'
    file: 'distributed/utils\.py$'
    examples: ['_verify_param_shape_across_processes (torch/distributed/utils.py)']
  - means: forward-sync
    function: '_sync_buffers|_sync_module_buffers|_distributed_broadcast_coalesced|_sync_params|_pre_forward|_post_forward|_check_global_requires_backward_grad_sync'
    file: 'parallel/distributed\.py$'
    examples: ['_sync_buffers (torch/nn/parallel/distributed.py)']
  - means: forward-sync
    function: '_unshard|unshard|wait_for_unshard|foreach_all_gather\w*|_all_gather_flat_param'
    file: 'fsdp/'
    examples: ['_unshard (torch/distributed/fsdp/_runtime_utils.py)']
  - means: gathering-state
    file: 'torch/distributed/(?:_state_dict_utils|checkpoint/state_dict|fsdp/_(?:state_dict|optim|unshard_param)_utils)\.py$'
    examples: ['_iterate_state_dict (torch/distributed/_state_dict_utils.py)']
  - means: in-saving
    file: 'torch/distributed/checkpoint/state_dict_saver\.py$'
    examples: ['save (torch/distributed/checkpoint/state_dict_saver.py)']
  - means: in-inference
    own_code: true
    under: {function: decorate_context, file: 'torch/(?:utils/_contextlib|autograd/grad_mode)\.py$'}
    examples: ['sample (model.py) < decorate_context (torch/utils/_contextlib.py)']
  - means: gathering-state
    function: full_tensor
    file: 'torch/distributed/_?tensor/'
    examples: ['full_tensor (torch/distributed/tensor/_api.py)']
  - means: pipeline-wait
    function: '_wait_batch_p2p|_batch_p2p|_sorted_batch_p2p|_step_microbatches'
    file: 'distributed/pipelining/'
    innermost: true
    examples: ['_wait_batch_p2p (torch/distributed/pipelining/schedules.py)']
  - means: in-step
    function: 'step|_step_microbatches'
    file: 'distributed/pipelining/'
    examples: ['step (torch/distributed/pipelining/schedules.py)']
  - means: backward
    function: '_engine_run_backward|backward'
    file: 'autograd/(?:graph|__init__)\.py$|torch/_?tensor\.py$'
    examples: ['_engine_run_backward (torch/autograd/graph.py)']
  - means: device-wait
    function: synchronize
    file: 'torch/(?:cuda|accelerator|xpu)/'
    examples: ['synchronize (torch/cuda/__init__.py)']
  - means: device-wait
    function: 'cu(?:da)?(?:Stream|Device|Event|Ctx)Synchronize\w*|cuMemcpyDtoH\w*'
    examples: ['cudaStreamSynchronize (libcudart.so.12)']
  - means: device-wait
    source: '\.(?:item|cpu|tolist|nonzero)\(\)|cuda\.synchronize\('
    innermost: true
    examples: ['train (train.py) total += loss.item()']
  # A wait on an asynchronous operation has no frame of PyTorch's above it.
  - means: collective
    source: '\b(?:dist|distributed)\.(?:barrier|all_reduce|all_gather\w*|broadcast\w*)\(|\b(?:work|handle|req|request)s?\w*\.wait\(\)'
    innermost: true
    own_code: true
    examples: ['step (train.py) work.wait()']
  - means: loader-shutdown
    function: _shutdown_workers
    examples: ['_shutdown_workers (torch/utils/data/dataloader.py)']
  - means: batch-wait
    function: '_try_get_data|_get_data|_get_batch|_try_get_batch'
    file: 'dataloader\.py$'
    examples: ['_try_get_data (torch/utils/data/dataloader.py)']
  - means: build-lock
    file: 'file_baton\.py$'
    examples: ['wait (torch/utils/file_baton.py)']
  - means: compiling
    file: 'torch/(?:fx/experimental/proxy_tensor|_subclasses/(?:fake|functional)_tensor|_functorch/partitioners)\.py$'
    examples: ['proxy_call (torch/fx/experimental/proxy_tensor.py)']
  - means: compiling
    file: 'torch/_inductor/(?!runtime/|utils|output_code)|torch/_dynamo/(?:convert_frame|symbolic_convert|output_graph)\.py$'
    examples: ['compile_fx (torch/_inductor/compile_fx.py)']
  - means: compiling
    function: _run_ninja_build
    examples: ['_run_ninja_build (torch/utils/cpp_extension.py)']
  - means: saving
    function: 'save|_save|_legacy_save'
    file: 'torch/serialization\.py$'
    examples: ['save (torch/serialization.py)']
  - means: in-step
    function: 'step|_engine_run_backward|clip_grad_norm_|zero_grad|_pre_forward'
    file: 'torch/(?:optim|autograd|nn|amp)/'
    examples: ['step (torch/optim/adam.py)']
  - means: in-dataset
    function: 'fetch|_next_index'
    file: 'utils/data/'
    examples: ['fetch (torch/utils/data/_utils/fetch.py)']

lines:
  - means: timeout
    pattern: 'Watchdog caught collective operation timeout(?:: ?WorkNCCL\((?&work-sequence)?(?:\.\.\., )?(?:(?&work-operation)(?:.{0,200}?Timeout\(ms\)=(?P<limit_ms>\d+)\))?)?)?'
    examples:
      - '[Rank 7] Watchdog caught collective operation timeout: WorkNCCL(OpType=ALLREDUCE, Timeout(ms)=1800000) ran for 1800337 milliseconds before timing out.'
  - means: timeout
    pattern: 'WorkNCCL\((?&work-sequence)?(?:\.\.\., )?OpType=(?P<operation>\w+)(?:, NumelIn=(?P<size>\d+))?.{0,200}?Timeout\(ms\)=(?P<limit_ms>\d+)\)(?: ran for|$)'
    examples: ['WorkNCCL(SeqNum=9, OpType=BROADCAST, NumelIn=4, NumelOut=4, Timeout(ms)=600000) ran for 600057 milliseconds']
  - means: timeout
    pattern: 'Timed out waiting (?:(?P<limit_ms>\d+)|\w+ )ms for (?:send|recv) operation|Operation timed out after \d+ ms|NCCL operation timed out|Timeout at NCCL work: (?P<sequence>\d+),'
    examples: ['Timed out waiting 12000ms for recv operation to complete']
  - means: peer-lost
    pattern: 'Connection closed by peer|Read error \[[^\]]*\]:\d+: Connection reset|remote process exited or there was a network error'
    examples: ['RuntimeError: [pair.cc:553] Connection closed by peer [127.0.0.1]:38018']
  - means: consequence
    pattern:
      - 'Timed out waiting|Connection closed by peer|Connection reset by peer'
      - '[Ww]atchdog caught|communicator was aborted|remote process exited|monitoredBarrier'
      - 'Detected mismatch between collectives'
      - 'DistStoreError'
      - 'DistNetworkError: (?!The server socket)'
      - 'Socket Timeout|wait timeout after|ChildFailedError'
      - 'Process(?:Raised|Exited)Exception'
      - 'gloo/transport/|Gloo connectFullMesh|ncclRemoteError|store->get'
      - 'Timed out initializing'
      - 'Application timeout caused pair closure'
      - 'ProcessGroupWrapper|Fatal Python error: Aborted'
    examples: ['RuntimeError: Connection closed by peer']
  - means: aborted
    pattern: 'communicator was aborted'
    examples: ['torch.distributed.DistBackendError: NCCL communicator was aborted on rank 0.']
  - means: own-failure
    pattern: 'watchdog thread terminated with exception: CUDA error'
    examples: ['Process group watchdog thread terminated with exception: CUDA error: unspecified launch failure']
  - means: counters
    pattern: '(?:PG (?:ID \d+ PG GUID )?(?P<group>\w+).{0,300}?)?[Ll]ast enqueued (?:NCCL )?work: (?P<enqueued>-?\d+), last completed (?:NCCL )?work: (?P<completed>-?\d+)(?=[^\d\[])'
    examples: ['[PG ID 0 PG GUID 0(default_pg) Rank 1] Last enqueued NCCL work: 7, last completed NCCL work: 7.']
  - means: missing-ranks
    pattern: 'Ranks? (?P<ranks>\d[\d, ]*) failed to pass monitoredBarrier'
    examples: ['[Rank 0]: Ranks 1, 3 failed to pass monitoredBarrier in 2000 ms']
  - means: missing-ranks
    pattern: '\[(?P<ranks>[\d, ]+)\] finished collective #\d+, but didn.t join collective'
    examples: ["[2] finished collective #6, but didn't join collective #7"]
  - means: missing-ranks
    pattern: '\[(?P<writer>\d+)\] is setting up NCCL communicator and retr[ie]+ving ncclUniqueId from \[(?P<ranks>0)\] .{0,60}by key ''0'', .{0,40}got error: (?:Socket Timeout|wait timeout)'
    examples:
      - '[6] is setting up NCCL communicator and retrieving ncclUniqueId from [0] via c10d key-value store by key ''0'', but store->get(''0'') got error: Socket Timeout'
  - means: missing-ranks
    pattern: '^missing ranks: \{(?P<ranks>[\d, ]+)\}'
    examples: ['missing ranks: {3, 5}']
  - means: mismatch-own
    pattern: 'mismatch between collectives on ranks\. Rank (?P<rank>\d+) is running (?:inconsistent )?collective: (?&fingerprint)'
    examples: ['Detected mismatch between collectives on ranks. Rank 1 is running collective: CollectiveFingerPrint(SequenceNumber=3, OpType=ALLREDUCE, TensorShape=[10]']
  - means: mismatch-peer
    pattern: ', but Rank (?P<rank>\d+) is running collective: (?&fingerprint)'
    examples: ['), but Rank 0 is running collective: CollectiveFingerPrint(SequenceNumber=3, OpType=BARRIER)']

  # Asked of an operation's name, in capitals without underscores, and its size in elements.
  - means: barrier-operation
    pattern: 'BARRIER\b|^ALLREDUCE 1$'
    examples: [BARRIER, ALLREDUCEBARRIER 1, ALLREDUCE 1]
    rejects: [ALLREDUCE 10]
  - means: reduction-operation
    pattern: 'REDUCE'
    examples: [ALLREDUCE 6553600, REDUCESCATTER]
  - means: pairwise-operation
    pattern: '^(?:SEND|RECV)\b'
    examples: [RECV 1024]
  - means: batched-operation
    pattern: '^COALESCED'
    examples: [COALESCED]
  - means: uneven-operation
    pattern: 'ALLTOALL|^SCATTER'
    examples: [ALLTOALL 512, SCATTER]
    rejects: [REDUCESCATTER 512]

  - means: torchrun
    pattern: 'torch[./]distributed[./](?:elastic|run\b|launch)|\btorchrun\b'
    examples: ['W1225 02:51:21.625000 19900 torch/distributed/run.py:874]']
  - means: launcher-name
    pattern: '\b(?P<value>torchrun|torch\.distributed\.launch|accelerate launch|mpirun|horovodrun|deepspeed(?= --)|srun(?= -))'
    frequent: true
    examples: ['$ torchrun --nproc-per-node 2 train.py']
  - means: run-start
    pattern: 'Setting OMP_NUM_THREADS environment variable|nohup: ignoring input|The module torch\.distributed\.launch is deprecated|Restarting worker group'
    examples: ['nohup: ignoring input']
  - means: run-end
    pattern: 'ChildFailedError:|failed \(exitcode: -?\d+\) local_rank|Root Cause \(first observed failure\)|Process(?:Exited|Raised)Exception:|Received (?:Signals\.\w+|\d+) death signal'
    examples: ['Root Cause (first observed failure):']
  - means: root-cause
    pattern: 'Root Cause \(first observed failure\)'
    examples: ['Root Cause (first observed failure):']
  - means: told-to-stop
    pattern: '(?:Sending|Terminating|Unable to shutdown) process (?P<pid>\d+) (?:closing signal|via )'
    examples: ['Sending process 2000 closing signal SIGTERM']
  - means: exit
    pattern: 'failed \(exitcode: (?P<code>-?\d+)\) local_rank: (?P<local_rank>\d+)(?: \(pid: (?P<pid>\d+)\))?'
    examples: ['failed (exitcode: -6) local_rank: 3 (pid: 2003) of binary: python']
  - means: exit
    pattern: 'process (?P<local_rank>\d+) terminated with (?:signal (?P<signal>\w+)|exit code (?P<code>\d+))'
    examples: ['process 1 terminated with signal SIGKILL']
  - means: exit-rank
    pattern: 'rank\s*: (?P<rank>\d+) \(local_rank: (?P<local_rank>\d+)\)'
    examples: ['  rank      : 1 (local_rank: 1)']
  - means: exit-code
    pattern: '^\s*exitcode\s*: (?P<code>-?\d+) \(pid: (?P<pid>\d+)\)'
    examples: ['  exitcode  : 1 (pid: 16398)']
  - means: process-rank
    pattern: '(?:--local[_-]rank[= ]|-- Process )(?P<local_rank>\d{1,6})\b'
    frequent: true
    examples: ['python train.py --local_rank=1', '-- Process 1 terminated with the following error:']
  - means: world-size
    pattern: '(?i)\b(?:dist_)?world[_ ]size["'']?(?: \.+)?(?: is)?[ =:]{1,3}(?P<value>\d+)'
    unless: '(?i)(?:local|parallel|group)[_ ]world'
    examples: ['initialized process group, world size 3', 'dist_world_size=8', '  world_size ...... 8']
  - means: world-size
    pattern: 'nranks (?P<value>\d+) cudaDev'
    frequent: true
    examples: ['NCCL INFO comm 0x55 rank 0 nranks 8 cudaDev 0 busId 1000 - Init COMPLETE']
  - means: multi-node
    pattern: '(?i)\b(?:nnodes|num[_-]nodes|num[_-]machines)["'']?[ =:]{1,3}(?:[2-9]|[1-9]\d)|--(?:node|machine)[_-]rank[ =][1-9]'
    examples: ['torchrun --nnodes=2 train.py', 'nNodes 4 localRanks 8']
  - means: node-count
    pattern: '(?i)\b(?:nnodes|num[_-]nodes|num[_-]machines)["'']?[ =:]{1,3}(?P<value>\d+)'
    examples: ['--nnodes 2']
  - means: distributed
    pattern: 'Setting OMP_NUM_THREADS environment variable for each process'
    frequent: true
    examples: ['Setting OMP_NUM_THREADS environment variable for each process to be 1 in default']
  - means: distributed
    pattern: 'ProcessGroup(?:NCCL|Gloo)|NCCL (?:INFO|WARN)|\[c10d\]|\btorchrun\b|torch[./]distributed|dist_(?:train|test)\.sh|Distributed training: True|--nproc[_-]per[_-]node'
    frequent: true
    examples: ['$ ./tools/dist_train.sh config.py 2']
  - means: noise
    pattern:
      - 'torch[./]distributed[./]elastic'
      - 'torch/distributed/run\.py'
      - 'torch/multiprocessing/spawn\.py'
      - 'ProcessGroupNCCL\.cpp|\[c10d\] The hostname|Setting OMP_NUM_THREADS'
      - '^\s*(?:time|host|rank|exitcode|error_file|traceback) *: '
      - '^\[\d+\]:$|^Failures:|^Root Cause| FAILED$|NO_OTHER_FAILURES'
    examples: ['  host      : node01']
  - means: pytorch-version
    pattern: '(?i)\b(?:py)?torch(?:\.__version__| version(?: \(\w+\?\))?)?`?(?:==|[: =-]{0,3})v?(?P<value>[012]\.\d+(?:\.\d+)?)'
    frequent: true
    examples: ['PyTorch version (GPU?): 2.0.1+cu117 (True)', 'torch==2.1.2', 'PyTorch 0.4.1']
  - means: rank-variable
    pattern: '^(?:(?:global|world|dist|ddp|my)_)?(?:rank|RANK): (?P<rank>[0-9]{1,7})$'
    examples: ['global_rank: 3']
    rejects: ['local_rank: 3', 'lora_rank: 8']

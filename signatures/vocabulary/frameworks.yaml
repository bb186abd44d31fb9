# Lightning, Accelerate and Transformers, DeepSpeed, Megatron, OpenMMLab, Ray and Horovod.
frames:
  - means: launcher
    file: 'accelerate/commands/(?:launch|accelerate_cli)\.py$|deepspeed/launcher/'
    examples: ['simple_launcher (accelerate/commands/launch.py)', 'main (deepspeed/launcher/launch.py)']
  - means: collective
    function: 'wait_for_everyone|barrier|broadcast|all_gather|reduce|_sync_ddp'
    file: 'accelerate/(?:state|accelerator)\.py$|lightning\w*/.*(?:strategies|utilities/distributed)'
    examples: ['wait_for_everyone (accelerate/state.py)', 'barrier (lightning/pytorch/strategies/ddp.py)']
  - means: collective
    function: 'all_reduce|all_gather\w*|reduce_scatter\w*|broadcast\w*|barrier|collect_results\w*|sync_random_seed|all_to_all\w*'
    file: 'deepspeed/comm/|mmengine/dist/|detectron2/utils/comm\.py$|vllm/distributed/'
    examples: ['all_reduce (deepspeed/comm/torch.py)', 'collect_results (mmengine/dist/dist.py)']
  - means: collective
    function: synchronize
    file: 'horovod/torch/'
    examples: ['synchronize (horovod/torch/mpi_ops.py)']
  - means: forward-sync
    function: 'fetch_sub_module|_*all_gather_params_?|all_gather_coalesced'
    file: 'deepspeed/runtime/zero/'
    examples: ['fetch_sub_module (deepspeed/runtime/zero/partitioned_param_coordinator.py)']
  - means: send-recv
    function: '_communicate\w*|_p2p_ops|_batched_p2p_ops|recv_forward|recv_backward|send_forward\w*|send_backward\w*|send|recv'
    file: 'p2p_communication\.py$|deepspeed/runtime/pipe/p2p\.py$'
    examples: ['recv_forward (megatron/core/pipeline_parallel/p2p_communication.py)']
  - means: backward
    function: 'backward_step|custom_backward'
    file: 'pipeline_parallel/schedules\.py$'
    examples: ['custom_backward (megatron/core/pipeline_parallel/schedules.py)']
  # These read a collective's result, which is where a rank waits on NCCL.
  - means: device-wait
    function:
      - '_broadcast_sigterm_tensor|reduce_boolean_decision|to_item'
      - 'convert_tensors_to_scalars|_maybe_log_save_evaluate|gather_all_tensors'
      - 'pad_across_processes|_pad_across_processes|check_trigger|_has_unfinished_sequences'
    file: 'lightning\w*/|transformers/|accelerate/|torchmetrics/'
    innermost: true
    examples: ['reduce_boolean_decision (lightning/pytorch/strategies/parallel.py)']
  - means: collective
    function: 'process_allgather|sync_global_devices|broadcast_one_to_all|assert_equal|reached_preemption_sync_point'
    file: 'multihost_utils\.py$'
    examples: ['process_allgather (jax/experimental/multihost_utils.py)']
  - means: rendezvous
    function: 'initialize|make_\w+_client|get_backend'
    file: 'jax/_src/(?:distributed|xla_bridge)\.py$'
    examples: ['initialize (jax/_src/distributed.py)']
  - means: teardown
    function: shutdown
    file: 'jax/_src/distributed\.py$'
    examples: ['shutdown (jax/_src/distributed.py)']
  - means: compiled-call
    file: 'jax/_src/(?:pjit|pmap|array|api|dispatch|interpreters/pxla)\.py$'
    innermost: true
    examples: ['wrapped (jax/_src/pmap.py)']
  - means: queue-get
    function: 'dequeue|acquire_read|get_output'
    file: 'vllm/(?:distributed/device_communicators/shm_broadcast|v1/engine/core_client)\.py$'
    examples: ['acquire_read (vllm/distributed/device_communicators/shm_broadcast.py)']
  - means: launcher
    function: 'wait_for_engine_startup|monitor_workers|monitor_engine_cores'
    file: 'vllm/'
    examples: ['wait_for_engine_startup (vllm/v1/engine/utils.py)']
  - means: in-step
    function: 'forward_step|forward_backward_\w+|update_params|train_batch|step'
    file: 'megatron/|mmengine/optim/|deepspeed/runtime/|accelerate/optimizer\.py$'
    examples: ['update_params (mmengine/optim/optimizer/optimizer_wrapper.py)']
  - means: in-step
    function: 'get_batch_samples|_get_num_items_in_batch'
    file: 'transformers/trainer\.py$'
    examples: ['get_batch_samples (transformers/trainer.py)']
  - means: in-step
    function: _broadcast_sigterm_tensor
    examples: ['_broadcast_sigterm_tensor (lightning/pytorch/loops/training_epoch_loop.py)']
  - means: in-evaluation
    file: 'loops/(?:evaluation|prediction)_loop\.py$'
    examples: ['run (lightning/pytorch/loops/evaluation_loop.py)']
  - means: in-metrics
    file: 'torchmetrics/|logger_connector/'
    examples: ['compute (torchmetrics/metric.py)']
  - means: scheduling
    function: 'ready|wait'
    file: 'ray/util/placement_group\.py$'
    examples: ['wait (ray/util/placement_group.py)']

lines:
  - means: world-size
    pattern: '(?:MEMBER: \d+/|Starting with |Num processes: |GPU number: |"?num_processes"?[ =:]+)(?P<value>\d+)(?:$| processes|,| -)'
    examples: ['Initializing distributed: GLOBAL_RANK: 1, MEMBER: 2/4', 'Num processes: 2']
  - means: node-start
    pattern: '^LOCAL_RANK: 0 - CUDA_VISIBLE_DEVICES'
    examples: ['LOCAL_RANK: 0 - CUDA_VISIBLE_DEVICES: [0,1]']
  - means: exit
    pattern: '\[rank: (?P<rank>\d+)\] Child process with PID (?P<pid>\d+) terminated with code (?P<code>-?\d+)'
    examples: ['[rank: 1] Child process with PID 77 terminated with code -9. Forcefully terminating all other processes']
  - means: told-to-stop
    pattern: 'Killing subprocess \d+'
    examples: ['[launch.py:315:sigkill_handler] Killing subprocess 120084']
  - means: run-start
    pattern: '\[runner\.py:\d+:main\] cmd = |^Accelerate version|^sys\.platform: '
    examples: ['[INFO] [runner.py:571:main] cmd = python -u -m deepspeed.launcher.launch']
  - means: run-end
    pattern: 'exits with return code = -?[1-9]|Child process with PID \d+ terminated with code'
    examples: ["['python', 'train.py'] exits with return code = -6"]
  - means: finish
    pattern:
      - 'Process (?P<pid>\d+) exits successfully'
      - '`Trainer\.fit` stopped: |[''"]train_runtime[''"]|\*{5} train metrics'
      - 'Training completed\. Do not forget'
      - '\[after training is done\]'
      - 'exiting program (?:at|after)'
      - '\*End (?:training|evaluation)'
      - 'Total training time: |\d+ epochs completed in'
    examples: ['`Trainer.fit` stopped: `max_epochs=500` reached.', '[after training is done] datetime: 2024-09-22']
  - means: closing-word
    pattern: 'wandb: (?:Find logs at|Synced \d+ W&B|You can sync this run)'
    examples: ['wandb: Find logs at: wandb/run-1/logs']
  - means: distributed
    pattern: 'Initializing distributed: |Distributed environment: (?:DistributedType\.)?(?:MULTI|DEEPSPEED|FSDP)|\[comm\.py:\d+:init_distributed\]|deepspeed\.launcher|is using nccl=='
    examples: ['Initializing distributed: GLOBAL_RANK: 0, MEMBER: 1/2']
  - means: phase-startup
    pattern:
      - 'Start running, host|workflow: \['
      - 'Checkpoints will be saved to'
      - '\*{5} Running training|Initializing distributed|Sanity Checking'
      - 'LOCAL_RANK: \d+ - CUDA_VISIBLE'
      - 'init_distributed\]'
      - '\[before the start of training step\]'
      - 'Loading checkpoint shards'
      - 'All distributed processes registered'
      - 'Starting training (?:from|for)'
      - 'loading annotations into memory'
      - 'index created!'
    examples: ["INFO - workflow: [('train', 1)], max: 60 epochs"]
  - means: folded
    pattern: 'x across cluster\]'
    examples: ['Watchdog caught collective operation timeout [repeated 3x across cluster]']
  - means: unfinished
    pattern: '\| *(?P<bar>\d+)/(?P<total>\d+) \[|Saving model checkpoint to'
    examples: ['Testing:   0%|          | 0/50 [00:00<?, ?it/s]', 'Saving model checkpoint to out']
  - means: run-failed
    pattern: 'process to finish\.\.\. \(failed'
    examples: ['wandb: Waiting for W&B process to finish... (failed 1).']
  - means: noise
    pattern: 'sigkill_handler\]|^wandb: [-\\|/] |^pdsh@'
    examples: ['wandb: | 0.009 MB of 0.087 MB uploaded']

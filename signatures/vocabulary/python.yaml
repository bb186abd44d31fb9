frames:
  - means: library
    file: '(?:site|dist)-packages/|/lib(?:64)?/python[\d.]*/|/Lib/'
    examples: ['get (/usr/lib/python3.11/queue.py)', 'f (/opt/venv/lib/python3.11/site-packages/a/b.py)']
  # py-spy trims paths down to the package.
  - means: library
    file: '^(?:<frozen |<string>|<__array_function__|<eval_with_key>|(?:multiprocessing|concurrent|asyncio|logging|http|urllib|importlib|json|collections|ctypes|sqlite3|encodings|email|re|unittest)/)'
    examples: ['get (multiprocessing/queues.py)', '_run_code (<frozen runpy>)']
  - means: library
    file: '^(?&standard-module)\.py$|^(?:torchrun|accelerate|deepspeed)$|/bin/(?:torchrun|accelerate|deepspeed)$'
    examples: ['wait (threading.py)', '<module> (torchrun)']
  - means: library
    file: '^(?&library-package)/'
    examples: ['barrier (torch/distributed/distributed_c10d.py)']
  - means: plumbing
    file: 'multiprocess(?:ing)?/|(?:^|/)(?:selectors|threading|queue|queues|connection|synchronize|socket)\.py$'
    examples: ['get (multiprocessing/queues.py)']
  - means: program-entry
    function: '<module>|_run_module_as_main|_bootstrap|_wrap'
    examples: ['<module> (train.py)']
  - means: process-entry
    function: _bootstrap
    file: 'process\.py$'
    examples: ['_bootstrap (multiprocessing/process.py)']
  - means: thread-entry
    function: '_bootstrap_inner|_serve'
    file: '(?:threading|resource_sharer)\.py$'
    examples: ['_bootstrap_inner (threading.py)']
  - means: forked
    function: _launch
    file: 'popen_fork\.py$'
    examples: ['_launch (multiprocessing/popen_fork.py)']
  - means: forked-by-pool-handler
    function: '_maintain_pool|_handle_workers'
    file: 'pool\.py$'
    examples: ['_maintain_pool (multiprocessing/pool.py)']
  - means: worker-loop
    function: 'worker|_process_worker'
    file: 'multiprocess(?:ing)?/pool\.py$|futures/process\.py$|process_executor\.py$'
    examples: ['worker (multiprocessing/pool.py)']
  - means: helper
    function: main
    file: '(?:resource|semaphore)_tracker\.py$'
    examples: ['main (multiprocessing/resource_tracker.py)']
  - means: helper
    function: 'serve_forever|_run_server'
    file: 'multiprocess(?:ing)?/managers\.py$'
    examples: ['serve_forever (multiprocessing/managers.py)']

  - means: exiting
    function: 'join|poll|wait'
    under: {function: '_exit_function|_python_exit|_shutdown', file: '(?:threading|util|thread|process)\.py$'}
    examples: ['join (multiprocessing/process.py) < _exit_function (multiprocessing/util.py)']
  - means: exiting
    function: '_shutdown|_exit_function|_python_exit|_finalize_join'
    file: '(?:threading|multiprocessing/util|futures/thread|futures/process|multiprocessing/queues)\.py$'
    examples: ['_shutdown (threading.py)']
  - means: exiting
    function: 'Py_FinalizeEx|Py_Finalize|__run_exit_handlers|__cxa_finalize\w*|atexit_callfuncs'
    examples: ['Py_FinalizeEx (libpython3.11.so)']
  - means: pool-wait
    function: 'get|next|map|starmap|apply|join|__next__'
    file: 'multiprocess(?:ing)?/pool\.py$'
    examples: ['next (multiprocessing/pool.py)']
  - means: pool-wait
    function: '_chain_from_iterable_of_lists|_retrieve|retrieve'
    file: 'futures/process\.py$|joblib/parallel\.py$'
    examples: ['_retrieve (joblib/parallel.py)']
  - means: compiling
    file: '(?:^|/)subprocess\.py$'
    under: {file: 'torch/_inductor/|(?:^|/)triton/|utils/cpp_extension\.py$'}
    examples: ['communicate (subprocess.py) < run_compile_cmd (torch/_inductor/cpp_builder.py)']
  - means: child-wait
    function: 'join|wait|communicate|_wait|_try_wait|_communicate|poll'
    file: 'multiprocess(?:ing)?/(?:process|popen_fork)\.py$|(?:^|/)subprocess\.py$'
    examples: ['join (multiprocessing/process.py)', 'wait (subprocess.py)']
  - means: input
    function: 'confirm|prompt|ask|unsafe_ask|input|get_input|pause|prompt_choices'
    file: '(?:^|/)(?:click/termui|rich/(?:prompt|console)|questionary/\w+|inquirer/prompt|prompt_toolkit/shortcuts/prompt|wandb/util)\.py$'
    examples: ['confirm (click/termui.py)', 'ask (rich/prompt.py)']
  - means: input
    function: 'show|waitforbuttonpress|ginput|wait_for_client|resolve_trust_remote_code'
    file: '(?:^|/)(?:matplotlib/pyplot|debugpy/[\w/]+|transformers/dynamic_module_utils)\.py$'
    examples: ['show (matplotlib/pyplot.py)', 'wait_for_client (debugpy/public_api.py)']
  - means: input
    file: '(?:^|/)(?:pdb|bdb|cmd|getpass)\.py$|(?:^|/)ipdb/'
    function: 'cmdloop|_cmdloop|interaction|\w*getpass|_raw_input'
    examples: ['cmdloop (cmd.py)']
  - means: input
    function: 'builtin_input\w*|PyOS_Readline|_input_request'
    examples: ['builtin_input_impl (libpython3.11.so)']
  - means: input
    source: '(?<![\w.])input\(|sys\.stdin\.read'
    innermost: true
    examples: ['main (train.py) answer = input("Overwrite?")']
  - means: file-lock
    file: 'filelock(?:/|\.py$)|fasteners/|portalocker/'
    examples: ['acquire (filelock/_api.py)']
  - means: file-lock
    source: 'fcntl\.(?:flock|lockf)\('
    innermost: true
    examples: ['load (cache.py) fcntl.flock(handle, fcntl.LOCK_EX)']
  - means: file-lock
    function: 'flock|lockf|fcntl_flock\w*'
    examples: ['flock (libc.so.6)']
  - means: logging
    file: '(?:^|/)(?:visdom|wandb|tensorboard|tensorboardX|mlflow|comet_ml|clearml|neptune)/|logging/handlers\.py$'
    examples: ['_send (visdom/__init__.py)']
  - means: printing
    function: 'emit|flush|print_status|fp_write'
    file: 'logging/__init__\.py$|tqdm/'
    innermost: true
    examples: ['emit (logging/__init__.py)']
  - means: printing
    source: '^\s*(?:print|sys\.std(?:out|err)\.write)\('
    innermost: true
    examples: ['main (train.py) print(row)']
  - means: download
    function: 'download_url_to_file|urlretrieve|http_get|xet_get|hf_hub_download|snapshot_download|download_url|_urlretrieve'
    examples: ['download_url_to_file (torch/hub.py)']
  - means: compiling
    file: '(?:^|/)(?:numba/core/compiler|triton/compiler/|triton/runtime/autotuner|jax/_src/compiler)'
    examples: ['compile (triton/compiler/compiler.py)']

  - means: event-loop
    function: select
    file: 'selectors\.py$'
    under: {function: _run_once, file: 'base_events\.py$'}
    examples: ['select (selectors.py) < _run_once (asyncio/base_events.py)']
  - means: event-loop
    function: 'run|run_until_complete'
    file: 'asyncio/runners\.py$|uvloop/'
    innermost: true
    examples: ['run (asyncio/runners.py)']

  - means: lock
    function: '__enter__|acquire|_acquireLock'
    file: 'synchronize\.py$|(?:^|/)threading\.py$|logging/__init__\.py$|importlib\._bootstrap|tqdm/std\.py$'
    examples: ['acquire (logging/__init__.py)']
  - means: lock
    function: 'PyThread_acquire_lock\w*|lock_PyThread_acquire_lock|rlock_acquire|acquire_timed|__lll_lock_wait\w*|_*(?:GI_+)?pthread_mutex_lock'
    examples: ['PyThread_acquire_lock_timed (libpython3.11.so)']
  - means: lock
    source: '(?i)^\s*with [\w.()\[\]]*(?:lock|mutex|guard)\w*.*:|\.acquire\('
    innermost: true
    examples: ['add (replay.py) with self.stats_lock:']
  - means: thread-wait
    function: 'wait|join|wait_for|_wait_for_tstate_lock|result|as_completed'
    file: '(?:^|/)threading\.py$|synchronize\.py$|futures/_base\.py$'
    examples: ['join (threading.py)']
  - means: queue-get
    function: 'get|join|recv|recv_bytes|poll'
    file: '(?:^|/)queues?\.py$|multiprocess(?:ing)?/connection\.py$'
    examples: ['get (multiprocessing/queues.py)']
  - means: queue-put
    function: 'put|send|send_bytes|_send|_send_bytes'
    file: '(?:^|/)queues?\.py$|multiprocess(?:ing)?/connection\.py$'
    examples: ['put (queue.py)']
  - means: network
    file: '(?:^|/)(?:socket|ssl|http/client|urllib/request)\.py$|(?:^|/)(?:urllib3|requests|httpcore2?|httpx2?|botocore|grpc|zmq|redis|paramiko)/'
    examples: ['readinto (socket.py)']
  - means: file-io
    function: '_*(?:libc_|GI_+)*(?:open|open64|openat|read|pread64|write|stat|fstatat|fsync|getdents64)'
    file: 'libc[.-]|libpthread|sysdeps/'
    examples: ['open64 (libc.so.6)']
  - means: file-io
    file: '(?:^|/)(?:pathlib|shutil|genericpath|tarfile|zipfile|gzip|glob)\.py$|numpy/lib/_?(?:npyio|format)|PIL/Image(?:File)?\.py$|(?:^|/)h5py/|(?:^|/)fsspec/'
    examples: ['read_bytes (pathlib.py)']
  - means: file-io
    source: '(?<![\w.])open\(|\.read\(\)|os\.(?:listdir|stat|fsync)\('
    innermost: true
    examples: ['load (data.py) with open(path) as handle:']
  - means: sleep
    function: '_*(?:GI_+)?(?:clock_)?nanosleep|time_sleep|pysleep'
    examples: ['clock_nanosleep (libc.so.6)']
  - means: sleep
    source: '\bsleep\('
    innermost: true
    examples: ['poll (data.py) time.sleep(1)']
  - means: thread-pool
    file: 'libgomp|libiomp|libomp|libtbb|openblas'
    examples: ['0x7f57 (libgomp.so.1)']

  # What part of the program a frame belongs to, whoever wrote it.
  - means: in-step
    function: 'forward|backward|train_step|training_step|compute_loss|optimizer_step|run_iter|run_step'
    file: '^(?!.*torch/distributed/_?(?:tensor/|functional_collectives))'
    examples: ['forward (model.py)']
  - means: in-step
    function: '_?(?:all_?reduce|reduce|average|avg|sync|synchronize)_grad\w*|reduce_dict|reduce_loss\w*'
    examples: ['average_gradients (train.py)', 'reduce_dict (util/misc.py)']
  - means: in-evaluation
    function: '(?i)(?!\w*(?:train|log_save))_?(?:\w+_)?(?:eval|evaluate|evaluation|val|valid|validate|validation|test|predict|prediction|inference|generate)(?:_\w+)?'
    file: '\.py$'
    examples: ['evaluate (train.py)', 'run_validation (loop.py)']
  - means: in-saving
    function: '(?i)(?!\w*log_save)_?(?:\w+_)?(?:save|checkpoint|ckpt|state_dict|snapshot)(?:_\w+)?'
    file: '\.py$(?<!utils/checkpoint\.py)'
    examples: ['save_checkpoint (train.py)']
  - means: in-metrics
    function: '(?i)_?(?:\w+_)?(?:log|logging|report|metrics?|stats|summary)(?:_\w+)?'
    own_code: true
    examples: ['log_metrics (train.py)']
  # Running on a line of the loop itself, with no call above it, is often a wait such as .item().
  - means: in-loop
    function: '_?(?:\w+_)?(?:train|fit)(?:_\w+)?|_?(?:inner_)?training_loop|_?(?:\w+_)?(?:epoch|steps)'
    innermost: true
    examples: ['train_one_epoch (train.py)']
  - means: may-hold-loop
    function: '(?i)(?!\w*_step$)\w*(?:train|fit|epoch|loop|main|run|eval|valid|test|worker)\w*|<module>'
    own_code: true
    examples: ['train_one_epoch (train.py)']
  - means: under-rank-test
    source: '^\s*(?:el)?if [^:]*(?:rank|RANK|is_main|is_master|is_global_zero|process_index|\b(?:r|rk) ?== ?0)[^:]*:\s*\S'
    examples: ['<module> (train.py) if rank == 0: save(model)']
  - means: in-cleanup
    function: '(?i)_?(?:clean_?up|tear_?down|shutdown|finalize|destroy)\w*'
    own_code: true
    examples: ['cleanup (train.py)']
  - means: in-dataset
    function: '__getitem__|__getitems__|_getitem'
    own_code: true
    examples: ['__getitem__ (data.py)']

lines:
  - means: exception
    pattern: '^(?:\w+\.)*(?P<name>\w+Error): '
    frequent: true
    examples: ['torch.cuda.OutOfMemoryError: CUDA out of memory.']
    rejects: ['retrying after OSError: timed out']
  - means: interrupt
    pattern: 'KeyboardInterrupt|SignalException|^Timeout \(\d+:'
    examples: [KeyboardInterrupt]
  - means: normal-exit
    pattern: '^\s*(?:SystemExit|GeneratorExit)'
    examples: ['SystemExit: 0']
  - means: side-traceback
    pattern: 'Exception in thread|Exception ignored|Logging error|traceback :|Original Traceback'
    examples: ['Exception in thread Thread-2:']
  - means: helper-command
    pattern: 'resource_tracker|semaphore_tracker|wandb-(?:service|core)|wandb service|compile_worker|torch_shm_manager'
    examples: ['python -c from multiprocessing.resource_tracker import main;main(5)']
  - means: noise
    pattern: '^\W*$|^\s*(?&traceback-line)'
    examples: ['...', "  warnings.warn('x')"]
  - means: noise
    pattern: '(?:User|Future|Deprecation|Runtime|Resource)Warning:|leaked semaphore'
    examples: ['a.py:3: UserWarning: careful']
  - means: logged
    pattern: '^.{0,80}\bINFO\b'
    examples: ['2025-03-01 10:00:00,100 INFO step 3 loss 0.5']
  - means: python-version
    pattern: '(?i)\bpython(?: version)?:? ?v?(?P<value>[23]\.\d+(?:\.\d+)?)'
    frequent: true
    examples: ['Python version: 3.10.13', 'Python v3.11.7 (/usr/bin/python3.11)']
  - means: tests-for-text
    pattern: '^\s*(?:if|elif) .{0,20}["''].{3,200}["''] in \w'
    examples: ["    if 'CUDA out of memory' in str(e):"]
  - means: tests-for-text
    pattern: '^\++ (?:.{0,300}["'']|(?:echo|printf|e?grep|trap|test|p?kill|timeout) |\[\[ )|^\s*(?:(?:if|elif|while|until) )?(?:! )?(?:echo|e?grep|trap) .{0,40}["'']'
    examples: ["+ grep -q 'CUDA out of memory' train.log", '  echo "Segmentation fault"']

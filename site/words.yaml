# The site's names for the keys that entries use, its examples, and what its search understands.
stops:  # a short search that matches `asked` lists the stop's page first
  startup:
    title: At start-up
    sign: No step ever runs. The log ends while importing, connecting or loading.
    asked: '\bstart-?up|(?:at|on) (?:the )?(?:start|launch)|never starts|initiali[sz]|启动|初始化'
  first-step:
    title: At the first step
    sign: The model and the data are ready, and the first batch never finishes. The bar stays at 0%.
    asked: '\b0 ?%(?! (?:gpu|cpu|util))|first (?:step|batch|iter)|(?:step|iteration) 0\b|第一步|第一个 ?(?:batch|step)'
  epoch-end:
    title: At an epoch's end
    sign: It trains, then stops around the last batch, validation or saving.
    asked: '(?:end of|after|between) .{0,12}epoch|epoch.{0,3} end|last batch|validation|验证|epoch ?(?:结束|之?后)'
  random:
    title: At random
    sign: It runs for minutes or days, and stops at a different step each time.
    asked: 'random|sometimes|intermittent|after .{0,12}(?:hours|days|steps)|随机|偶尔|一段时间|一半|中途|midway|halfway'
  exit:
    title: At exit
    sign: Training is over, but the process never returns.
    asked: '(?:at|on|not|never|n.t) (?:exit|quit|terminat)|after training|退出|训练(?:结束|完)'
  timeout:
    title: With a timeout
    sign: It waits for ten or thirty minutes, and then a watchdog ends it.
    asked: '(?:10|30|ten|thirty) min|^time ?out$|^超时$'
weights:
  decisive: Nearly always
  strong: Often
  moderate: Sometimes
  weak: Occasionally
roles:
  symptom: {one: Symptom, many: Signs of trouble}
  harmless: {one: Harmless, many: Alarming but harmless}
  context: {one: Circumstance, many: Circumstances that shift the odds}
kinds:
  check: {one: Check, many: Checks}
  cure: {one: Cure, many: Cures}
  workaround: {one: Workaround, many: Workarounds}
families:  # any other is shown by its key
  divergence: Ranks that go different ways
  startup: Start-up and rendezvous
  interconnect: Interconnect and network
  gpu: GPUs and drivers
  dataloader: Data loading
  fork: Forking
  python: Threads, locks and queues
  resources: Memory, disk and limits
  external: Outside the job
  software: Software versions
  not-a-hang: Not a hang
manual: [usage, inputs, capture, experiments, bot, site, entries, accuracy, performance, architecture, lab]
install:
  title: Install triage
  summary: One line installs the command. Three commands diagnose a log, a live job or the next run.
  names: installing installation setup
  asked: '^(?:how |where )?(?:to |do i |can i )?(?:pip |pipx |uv )?(?:install\w*|set ?up|get(?:ting)? started)(?: (?:it|this|(?:hang-)?triage))?\W*$|^(?:如何|怎么|怎样)?安装'
samples:  # a `recording` is a folder of corpus/study/lab
  - label: Stack dumps of eight ranks
    recording: eight-ranks-label-retry
  - label: Flight recorders
    recording: token-budget-batches
  - label: A crashed job's log
    recording: unknown-label
  - label: A description in words
    text: >-
      DDP training on 4 GPUs hangs at the end of the first epoch, with no error.
      All GPUs stay at 100% utilisation.
search:
  # Every page is about a hang, whether it says so or not. Alone, these words list the stops.
  hang: [hang, hangs, hanging, hung, stuck, freeze, freezes, freezing, frozen, froze, stall, stalls,
    stalled, stop, stops, stopped, training, train, job, progress, forever]
  # So do these beside one of them: a job of any kind can stop anywhere.
  broad: [accelerate, code, ddp, deepspeed, distributed, fsdp, gpu, gpus, lightning, model, program,
    python, pytorch, script, torch, torchrun, transformers]
  filler: [a, an, and, are, at, be, but, by, can, dist, do, does, doesn, don, for, from, get, gets, has,
    have, help, how, i, if, in, is, it, its, just, keeps, me, my, 'no', not, of, 'on', or, please, so,
    that, the, then, there, this, to, using, was, what, when, while, why, with]
  synonyms:  # a pattern, and the words that the pages use
    - ['卡住|卡死|卡在|卡了|卡主|挂起|挂住|挂死|夯住|假死|不动|停住|停止|停滞|无响应|没反应|没有反应|阻塞|训练', hang]
    - ['\b(?:no|without(?: an| any)?) (?:errors?|output)(?: messages?)?\b', hang]
    - ['死锁', deadlock]
    - ['超时|\btim(?:ed?|es|ing) out\b', timeout]
    - ['多卡|多gpu|分布式|\b(?:multi|multiple|several)[ -]?gpus?\b', ranks]
    - ['多机|多节点|\bmulti-?node\b', nodes]
    - ['数据加载|加载数据|读取数据|\bdata loader', dataloader]
    - ['数据集', dataset]
    - ['共享内存', shared memory]
    - ['显存(?:不足|溢出)?', gpu memory]
    - ['内存(?:不足|溢出)?', memory]
    - ['\boom\b', out memory]
    - ['显卡', gpu]
    - ['利用率|占用率|\butil(?:ization)?\b', utilisation]
    - ['初始化', init]
    - ['保存|检查点', checkpoint]
    - ['下载', download]
    - ['编译', compile]
    - ['网卡', network interface]
    - ['端口', port]
    - ['被杀', killed]

# Lines that training scripts print, whatever their framework.
pieces:
  time-of-day: '(?P<hours>[0-2]\d):(?P<minutes>[0-5]\d):(?P<seconds>[0-5]\d)'
lines:
  # `bar` is a progress bar's position, which may be 0; `step` is a step that was logged.
  - means: step
    pattern: '(?i)(?:epoch\W{0,3}(?P<epoch>\d+).{0,40}?)?\d%\|[^|]*\| *(?P<bar>\d+)/(?P<total>\d+) \['
    unless: '(?i)load|fetch|map\b|filter|tokeniz|scann|captur|resolv|generating|sanity|valid|eval|test|predict|process|extract|cach|writing|sav|B/s|examples/s'
    frequent: true
    examples: ['Epoch 0:   2%|▏         | 1/46 [00:00<00:01, 38.62it/s]']
    rejects: ['Loading checkpoint shards: 100%|██| 2/2 [00:03<00:00,  1.5s/it]']
  - means: step
    pattern: '(?i)epoch(?:\(train\))?\W{0,4}(?P<epoch>\d+)(?:/\d+)?\W{1,5}(?:(?:step|iter|iteration|batch|it)\W{0,4})?(?P<step>\d+) ?/ ?(?P<total>\d+)'
    unless: '%\|'
    frequent: true
    examples: ['Epoch [1][100/23720] lr: 1.988e-03', 'Epoch 0 [10/40] loss=2.1361', 'Epoch(train)  [2][50/900]']
  - means: step
    pattern: '(?i)(?:epoch\W{0,3}(?P<epoch>\d+).{0,12}?)?(?<![a-z_-])(?:global_)?(?&step-word)(?:\(train\))?["'']?[ =:\[#]{1,12}(?P<step>\d+)(?: ?/ *(?P<total>\d+))?\b.{0,200}?(?&step-metric)'
    frequent: true
    examples: ['epoch 0 step 30 loss 1.1573', ' iteration      990/    1000 | elapsed time per iteration (ms): 12', 'Step 17900: grad_norm=0.1039, loss=0.0029']
  # Trainer logs the epoch as a fraction. `midway` is one that is far from a whole number.
  - means: step
    pattern: '^\{''loss'': .{0,200}''epoch'': ''?\d+\.(?P<midway>[1-6])'
    frequent: true
    examples: ["{'loss': 0.4955, 'epoch': 14.36}"]
    rejects: ["{'loss': 0.4955, 'epoch': 14.96}"]
  - means: step
    pattern: '(?i)^\{[''"]loss[''"]: |epoch\W{0,3}(?P<epoch>\d+)\b.{0,80}?loss\w*\W{1,4}\d'
    unless: '%\|'
    frequent: true
    examples: ["{'loss': 0.4955, 'epoch': 14.96}", 'epoch 3 mean loss 0.52']
  - means: step
    pattern: '(?i)^(?:.{0,60}?[\] ])?(?:step|iteration|iter|batch) (?P<step>\d+)(?:/(?P<total>\d+))?(?: done| finished)?$|^(?:\S+ ){0,4}loss[ =:]{1,3}\d+\.\d'
    frequent: true
    examples: ['[rank 1] step 40']
  - means: step
    pattern: '(?i)(?:epoch\W{0,3}(?P<epoch>\d+).{0,12}?)?\b(?:steps?|iteration|iter|batch|batches)\W{1,3}(?P<step>\d+) ?/ ?(?P<total>\d+)'
    unless: '%\||^Step \d+/\d+ : '
    frequent: true
    examples: ['iteration 5/8, largest cluster 411']
  - means: epoch-count
    pattern: '(?i)\bepoch\W{0,3}(?P<epoch>\d+) ?/ ?(?P<total>\d+)'
    frequent: true
    examples: ['Epoch [1/1][430/432]', 'epoch 42/200']
  - means: epoch-limit
    pattern: '(?i)(?:\bmax: (?=\d+ epochs)|\b(?:max|num|total)[_ ](?:train_)?epochs["'']? ?[=:] ?)(?P<total>\d+)'
    frequent: true
    examples: ["workflow: [('train', 1)], max: 12 epochs", 'max_epochs=24', 'Num Epochs = 3']
  - means: clock
    pattern: '(?P<year>20\d\d)[-/](?P<month>\d\d)[-/](?P<day>\d\d)[ T_](?&time-of-day)'
    examples: ['CANCELLED AT 2025-11-02T21:48:28']
  - means: clock
    pattern: '^\W{0,2}(?:[A-Z]+ ?)?(?P<month>[01]?\d)[-/]?(?P<day>[0-3]\d)(?:/20\d\d)? (?&time-of-day)'
    examples: ['W1225 04:06:42.509000 26718', 'INFO 03-12 10:00:05', '[09/03 14:31:46 d2]']
  - means: clock
    pattern: '^\W{0,2}(?&time-of-day)'
    examples: ['04:06:42 it 50/120']
  - means: elapsed
    pattern: '\b(?P<bar>\d+)(?:/\d+| ?it| examples) \[(?:(?P<hours>\d+):)?(?P<minutes>\d\d):(?P<seconds>\d\d)<'
    frequent: true
    examples: ['Map:  40%|████      | 400/1000 [30:01<45:02,  4.50s/it]']
  - means: loader-length
    pattern: '(?i)\b(?P<total>\d+) (?:batches|steps per epoch|shards)\b'
    unless: '(?i)every|loss'
    frequent: true
    examples: ['[rank 1] 46 batches']
  - means: rank-tag
    pattern: '(?i)(?:^|\[|\| ?|\(|INFO\W{1,3}|\d |PG \d+ |\) )(?:global[_ ])?rank[ =:_]{0,2}(?P<rank>\d{1,7})\b(?! \(local)'
    unless: 'NCCL INFO|lora|LoRA'
    frequent: true
    examples: ['2026-12-25 02:54:31,586 INFO [rank 1] step 0', '[E ProcessGroupNCCL.cpp:587] [Rank 7] Watchdog', 'rank 2: epoch done']
  - means: world-size
    pattern: '(?i)\brank \d+ ?(?:of|/) ?(?P<value>\d+)\b'
    frequent: true
    examples: ['distributed init (rank 2 of 4): env://']
  - means: own-pid
    pattern: '(?i)\brank\W{0,2}\d+\W{1,3}(?:\w+,? ){0,3}\(?pid\W{1,2}(?P<pid>\d+)'
    frequent: true
    examples: ['[rank 1] started, pid 4120']

  - means: phase-startup
    pattern: '(?i)\b(?:init(?:iali[sz](?:ed|ing))? (?:the )?(?:process group|distributed)|distributed init|start(?:ing)? training|building (?:the )?model|loading (?:the )?(?:data|dataset|model))\b'
    frequent: true
    examples: ['INFO initialized process group, world size 3']
  - means: phase-checkpoint-load
    pattern: '(?i)\b(?:load(?:ing|ed)?|resum(?:e|ing|ed)|restor(?:e|ing|ed))(?: \w+){0,2}? (?:checkpoint|model|weights|state)s? (?:from|at)\b|\bresum(?:e|ing|ed) from\b|loading checkpoint(?! shards)'
    frequent: true
    examples: ['mmdet - INFO - load checkpoint from local path: a.pth']
  - means: phase-epoch-start
    pattern: '(?i)\b(?:start(?:ing)?(?: of)?|begin(?:ning)?(?: training)?) epoch\W{0,3}(?:[2-9]|[1-9]\d)|^\W*epoch\W{0,3}(?:[2-9]|[1-9]\d+)(?: ?/ ?\d+)?\W*$'
    frequent: true
    examples: ['epoch 42/200', 'Starting epoch 3']
  - means: phase-epoch-end
    pattern: '(?i)end of epoch|epoch\W{0,3}\d+\W{1,3}(?:is )?(?:done|finished|complete|ended)|finished epoch'
    frequent: true
    examples: ['End of epoch 77 / 200', 'epoch 0 done']
  - means: phase-validation
    pattern: '(?i)\b(?:validat(?:ing|ion)|evaluat(?:ing|e)|running (?:eval|prediction)|Epoch\((?:val|test)\)|start(?:ing)? (?:eval|inference))'
    unless: '(?i)sanity|config|argument|warning|dataset|\.py'
    frequent: true
    examples: ['mmengine - INFO - Evaluating bbox...']
  - means: phase-serving
    pattern: '"POST /\S* HTTP/1\.1" 200|Avg generation throughput: |Application startup complete|\] Decode batch'
    frequent: true
    examples: ['INFO:     127.0.0.1:55310 - "POST /v1/completions HTTP/1.1" 200 OK']
  - means: phase-saving
    pattern: '(?i)\bsav(?:ing|ed)(?: \w+){0,3}? (?:checkpoint|model|state|weights)|\bsav(?:ing|ed) \S+\.(?:pt|pth|ckpt)\b'
    unless: 'will be saved'
    frequent: true
    examples: ['Saving model checkpoint to out/checkpoint-500', 'saved checkpoints/epoch_0.pt']
  - means: finish
    pattern:
      - '(?i)\b(?:training|train|fine-?tuning|pre-?training|run|job|experiment) (?:is |has |was )?(?:successfully )?(?:complete|completed|finished|done|ended|over)\b'
      - '(?i)\b(?:finished|done|completed|end of) (?:the )?training\b'
      - '(?i)\btraining time[: ]+\d|训练(?:完成|结束)'
    unless: '(?i)\b(?:epoch \d+\W{1,3}training|training epoch|(?:for|of) epoch|epoch training|after|when|until|not|before|once|if)\b|[=<>]'
    examples: ['INFO training finished', 'Finished Training', 'Training time 1:02:03']
    rejects: ['will evaluate after training is done']
  - means: closing-word
    pattern:
      - '(?i)(?:^|[\]:-] ?|INFO )\W*(?:all )?(?:done|finished|completed?|exiting|success|bye)(?:\W*$|[,:.!] | in \d| after \d| successfully)'
      - '(?i)\bexiting\.?$|\bend time\b|\bRC=0\b'
      - '(?i)\bexit (?:code|status)\W{1,3}0\b'
      - '(?i)\b(?:final|best) (?:test |val\w* |model )?(?:acc|result|score|loss|metric|model|checkpoint)'
      - '(?i)\btotal (?:time|runtime|elapsed)'
      - '(?i)\bsav(?:ed|ing) (?:the )?final'
      - '(?i)\bresults saved to\b'
      - '(?i)\btest (?:accuracy|acc|metric)'
      - '(?i)early stop|archiving weights|successfully completed'
    unless: '(?i)\(t=|epoch\W{0,3}\d+\W{1,3}(?:done|finished|complete)'
    examples: ['Done.', 'JAX client exiting', 'END TIME: Fri Jun 26']
    rejects: ['Done (t=0.42s)']

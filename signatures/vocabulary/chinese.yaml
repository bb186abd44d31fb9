phrases:
  - means: negation
    pattern: '(?:不会|没有|并未|不再|不是|未|不)(?:出现|发生|再)?$'
    examples: [单卡不会]
  - means: denial
    pattern: '(?:不是|没有(?:报|出现|看到)?|并非) ?(?:cuda )?$'
    examples: ['没有报 ']
  - means: attempt
    pattern: '试过|试了|尝试|已经|即使|就算|调过|换过|改过'
    examples: [我试过]
  - means: no-effect
    pattern: '还是|仍然|依然|依旧|仍旧|一样|没用|没有用|无效|不行|没效果|没有效果|不起作用|没解决|未解决|也会|照样'
    examples: [还是一样]
  - means: success
    pattern: '正常|没问题|没有问题|就好了|可以(?:跑|运行|训练|了)|能跑|解决了|就不会|就不卡'
    examples: [就正常了]
  - means: says-stuck
    pattern: '卡住|卡死|卡在|卡着|卡到|就卡|会卡|挂起|挂住|夯住|hang ?住|死锁|停在|停住|不动了?|无响应|没有?反应|没有?动静|一直(?:等待|在等|停)|不往下|不再(?:输出|继续|打印)|无法(?:继续|退出)|不继续|阻塞|假死|停滞|不开始|不退出'
    unless: '(?:loss|损失|精度|准确率|指标|reward|奖励|mAP|acc|学习率).{0,12}(?:卡在|卡住|不动|停在|停滞)'
    examples: [训练卡住了]
    rejects: [loss 一直卡在 0.69]
  - means: plainly-stuck
    pattern: '卡住|卡死|卡在|卡着|夯住|hang ?住|死锁|假死|不动了|不往下|没有?反应|无响应'
    unless: '(?:loss|损失|精度|准确率|指标|reward|奖励|mAP|acc|学习率).{0,12}(?:卡在|卡住|不动)'
    examples: [跑到这一句就再也不动了]
    rejects: [loss 一直卡在 0.69, 不会卡住]
  - means: says-killed
    pattern: '被 ?(?:kill|杀)|已杀死|自动(?:退出|中断|停止|终止|重启)|(?:突然|直接|莫名)(?:退出|中断|终止)|死机'
    examples: [进程被杀掉]
  - means: says-timeout
    pattern: '超时'
    unless: '如何|怎么设置|能否|支持|能.{0,4}设置'
    examples: [两张卡就 NCCL 超时]
  - means: said-at-startup
    pattern: '初始化|启动(?:时|的时候|阶段|后就|不了|不起来)|起不来'
    examples: [卡在初始化]
  - means: said-before-first-step
    pattern: '第[一1]个? ?(?:step|iter|batch|步)|(?:一|刚)开始(?:训练)?就|开始训练(?:前|时|就)|不开始|没有?开始训练|无法开始|进不了训练'
    examples: [一开始就卡住]
  - means: said-at-epoch-end
    pattern: '(?:epoch|轮) ?(?:结束|末|快结束|跑完|之后|后)|(?:跑|训|训练)完(?:第?[一1]个?) ?(?:epoch|轮)|第二(?:个 ?epoch|轮)|最后(?:一|几)个? ?(?:batch|step|步)'
    examples: [第一个 epoch 结束后卡住]
  - means: said-mid-run
    pattern: '中途|一段时间|到一半|跑着跑着|(?:训练|跑)到(?:第|某|\s?\d)|(?:几|若干|一定|\d+ ?)个? ?(?:step|iter|步|小时)(?:之|以)?后|突然'
    examples: [训练一段时间后卡住]
  - means: said-in-evaluation
    pattern: '(?:验证|评估|评测|测试|eval) ?(?:阶段|时|的时候|过程|完|后)'
    examples: [验证时卡住]
  - means: said-in-saving
    pattern: '保存.{0,6}(?:模型|权重|checkpoint|ckpt|检查点)|保存(?:时|的时候)'
    examples: [保存模型时卡住]
  - means: said-at-exit
    pattern: '(?:无法|不能|不会|不)(?:正常|自动)?退出|(?:训练|程序|运行)(?:结束|完成|完)(?:之|以)?后|跑完以?后'
    examples: [训练结束后不退出]
  - means: said-intermittent
    pattern: '随机(?!种子)|偶尔|偶发|有时|不定时|不固定|概率性?|时不时'
    examples: [偶尔卡住]
  - means: said-same-place
    pattern: '(?:同一|固定的?|相同的?)个? ?(?:step|位置|地方|步|iter)'
    examples: [每次都在同一个 step]
  - means: works-on-one-gpu
    pattern: '(?:单卡|一张卡|单 ?GPU|单张).{0,16}?(?:正常|没问题|没有问题|可以|能跑|不会|没事)'
    examples: [单卡没问题]
  - means: works-on-one-node
    pattern: '(?:单机|单节点|一台).{0,16}?(?:正常|没问题|没有问题|可以|能跑)'
    examples: [单机多卡正常]
  - means: works-elsewhere
    pattern: '(?:另一台|其他|别的)(?:机器|服务器|节点).{0,12}?(?:正常|没问题|可以)'
    examples: [另一台机器正常]
  - means: works-with-less-data
    pattern: '(?:小数据|少量数据|数据量?(?:较|比较|很)?(?:小|少)).{0,16}?(?:正常|没问题|可以|不会)|数据[量集](?:比较|很|较|太)?大'
    examples: [小数据集正常]
  - means: broke-with-upgrade
    pattern: '(?:升级|更新).{0,20}后|(?:旧|老|之前的?)版本.{0,10}(?:正常|没问题|可以)|降级|回退'
    examples: [升级以后就卡住]
  - means: worked-before
    pattern: '(?:之前|以前|昨天|原来).{0,10}(?:正常|没问题|能跑|可以)'
    examples: [之前都是正常的]
  - means: distributed
    pattern: '多卡|多机|分布式|[两双四八2-8] ?[张块]?卡|[两四八2-8] ?[张块]|多 ?GPU|deepspeed|nccl|ddp|zero-?[123]'
    examples: [多卡训练]
  - means: multi-node
    pattern: '多机|多节点|[两双三四2-9] ?(?:台|机|个节点|节点)|跨(?:机|节点)|[主从]节点'
    examples: [两台机器]
  - means: one-node
    pattern: '单机|单节点'
    examples: [单机两卡]
  - means: one-process
    pattern: '单卡'
    examples: [单卡微调]
  - means: gpus-busy
    pattern: '(?:GPU|显卡|利用率|使用率|占用率?).{0,16}?(?:100|99) ?%|利用率.{0,4}满'
    examples: [GPU 利用率 100%]
  - means: gpus-idle
    pattern: '(?:GPU|显卡|利用率|使用率|占用率?).{0,12}?(?<![\d.])0(?: ?%|(?![\d.]))'
    examples: [GPU 占用 0%]
  - means: one-gpu-differs
    pattern: '一[张块]卡?.{0,25}(?:其他|其余|另一|别的)|(?:其他|其余).{0,20}一[张块]|只剩一[张块]'
    examples: [一张卡是 0，其他卡 100%]
  - means: own-dataset
    pattern: '自己的数据|自定义的?数据|自制数据'
    examples: [用自己的数据集]
  - means: data-loading
    pattern: '(?:加载|读取?)数据|数据(?:加载|读取)'
    examples: [读数据的进程]
  - means: child-processes
    pattern: '多进程(?!训练)|子进程|进程池'
    examples: [子进程卡住]

# What people say. A phrase does not count after a negation in the same clause.
pieces:
  position: '(?:epoch|step|iteration) \d+|(?:first|same) (?:epoch|step|iteration)|\d+ ?%'
  auxiliary: 'is|was|are|were|gets?|got|getting|has|been|keeps?|seems?|to|be|just|always|still|then|will|now|also|often|sometimes|\w+ly'
  is-stuck: '(?:hangs?|hanging|hung|stuck|stucks|freezes|froze|frozen(?= (?:at|on|after|when|right|since|for)|\W*$)|deadlocks|stalls|stalled)\b'
phrases:
  - means: negation
    pattern: '(?:\b(?:not|no|never|without|neither|nor|nothing)|n''t)\b(?: \w+){0,3} ?$'
    examples: ['it does not ', 'there is no ']
  - means: denial
    pattern: '\b(?:(?:is not|isn''t|it''s not|never (?:see|saw|get|got)|(?:do not|don''t|did not|didn''t) (?:see|get)|there (?:is|was|are) no|without)(?: an?| any| the)?|no)(?: cuda| gpu| nccl)? $'
    examples: ['It is not a ', 'I never see ']
    rejects: ['It does not start and prints ']
  - means: hypothetical
    pattern: '\b(?:should|could|would|shall|can|do) I\b|\bI (?:have not|haven''t|did not|didn''t|cannot|can''t) (?:yet )?(?:tr(?:y|ied)|use|change)|\b(?:is it|is there|maybe|perhaps)\b'
    examples: ['Should I set']
  - means: attempt
    pattern: '\b(?:tried|trying|attempted|already|even (?:with|after|when|if))\b'
    examples: ['I have already tried']
  - means: no-effect
    pattern:
      - '\bno (?:effect|difference|change|luck|help|avail|use|improvement|better|success)\b'
      - '(?:\bnot|n''t|\bnever|\bneither|\bnone of \w+|\bnothing)(?: \w+){0,2} (?:help|work|fix|change|solve|matter|resolve|make)'
      - '\bstill\b'
      - '\bsame\b(?! (?:machine|node|server|host|cluster|box|hardware))'
      - '\bpersists?\b|\bchang\w+ nothing|\bto no avail|\bneither\b|\bregardless\b'
      - '\beven (?:with|after|when|if)\b'
      - '\balso (?:hangs|fails|freezes|happens)'
      - '\bonly (?:delays|postpones|helps partly)'
      - '\balike\b|\bwhether\b'
    unless: '\bsame (?:job|test|code|script|config\w*|setup|command|run|machine|model)\b.{0,25}(?:works|runs|passes|trains|is fine)'
    examples: ['made no difference', 'did not help', 'it still hangs']
  - means: success
    pattern: '\b(?&success)\b'
    examples: ['makes it work', 'lets it run']

  - means: says-stuck
    pattern: '\b(?&stuck)\b'
    unless:
      - '^freeze\b(?! (?:at|in|on|when|after|during|while|with)\b)'
      - '\b(?&metric)\b(?: \S+){0,6}? (?:stuck|stall\w*|frozen|freezes)'
      - '\bstuck (?:at|around|near) (?:about |around |roughly |~ ?)?(?:0\.\d|\d+\.\d|zero\b|chance)'
      - '\b(?:can|could|may|might) (?:\w+ ){0,4}hang\b.{0,20}\bwarn'
      - '\bwarn\w*\b.{0,70}\b(?:can|could|may|might) (?:\w+ ){0,4}hang'
      - '\bfr(?:eez\w+|oze|ozen)(?: \S+){0,3}? (?:layers?|weights?|backbones?|param\w*|encoders?|stages?|batch ?norm\w*|bn|embeddings?|tower|modules?|heads?|graphs?|parts?|vit|llm)\b'
      - '\b(?:layers?|weights?|backbones?|param\w*|encoders?|stages?|embeddings?|tower|modules?|bn)\b(?: \S+){0,3}? frozen\b'
      - '\b(?:to|pip|can I|I|we|--) ?freeze\b'
      - 'frozen_|freeze_'
      - '\bstuck (?:at|around) an? (?:\w+ )?(?&metric)\b'
      - '\bwarnings? about\b'
      - '\bI(?: am|''m| got| have been|''ve been) (?:\w+ )?stuck (?:on|with) (?:how|this|the install)'
      - 'local (?:minim|optim)'
      - '\b(?:stuck in a|into a) (?:repetiti|loop of)'
    examples: ['Training hangs at the first step', 'It gets stuck at 0%', 'The job freezes']
    rejects: ['Loss gets stuck at about 0.69', 'How do I freeze the backbone?', 'It does not hang']
  - means: says-stuck
    pattern: '(?&does-not) (?:\w+ )?(?&proceeds)\b(?! (?:a|an|any(?! f)|the (?:right|correct|expected|same)|with an?|to (?:de|in)crease|correct|results?)\b)'
    unless: '\b(?:loss|accuracy|mAP|reward|metric|score|generation|episodes?|tensorboard|install\w*)\b.{0,25}(?:never|not|n''t)|terminate (?:when|if)|stops? at .{0,12}(?:breakpoint|pdb)'
    examples: ['It never returns', 'Training does not begin on Colab']
  - means: says-stuck
    pattern:
      - '\b(?:sits?|sat|sitting|stays?|stayed|waits?|waited|waiting|spins?|idles?|remains?|pauses?)\b(?: \S+){0,5}? (?&without-end)'
      - '\b(?:just|simply|then|it) (?:sits|waits|stops|stopped)\b(?! (?:with an? |improving|learning|decreasing))'
      - '\b(?:sits|sitting|stays|stops) (?:there|here)\b'
      - '\bno (?:further|more|new) (?:output|progress|logs?|lines?|iterations?|steps?|batch)'
      - '\b(?:makes?|making|with|shows?) no progress'
      - '\b(?:go(?:es)?|gets?|went) no further'
      - '\bnothing (?:more|else|further|new)? ?(?:happens|is printed|is logged|appears|follows|moves)'
      - '\b(?:prints?|logs?|does) nothing (?:more|else|further)'
      - '\b(?:goes|went|falls?|fell) (?:silent|quiet)'
      - '\bstop(?:s|ped)? (?:making progress|progressing|responding|moving|advancing|printing|producing|logging|dead|for good)'
      - '\btakes? for ?ever'
      - '\b(?:gets?|got) (?:only )?as far as'
      - '\bno (?:training )?(?:output|response) at all'
      - '\bgives no response'
      - '\binfinite(?:ly)? (?:loop|wait)'
      - '\bloops? for ?ever'
      - '\b(?:minutes|hours) of nothing'
      - '\bidles? until|\bsits? idle'
      - '\bno (?:first )?batch(?:es)? (?:arrive|come|is)'
      - '\bgives no (?:first )?batch|\beverything stops|\bround in circles'
      - '\bnever stops?\b(?! at)'
    unless: '\b(?:loss|accuracy|mAP|reward|metric|score)\b.{0,25}(?:stay|remain|sit|stop|no progress)'
    examples: ['It just sits there', 'The output stays at this line', 'It goes silent']
  - means: says-stuck
    pattern: '\b(?&job-or-its-part)\b(?: \w+){0,2}? (?:stops?|stopped|halts?|halted|pauses) (?:at|after|in|on|before|during|when|while|part|mid|without|silently|suddenly|random|right|inside|by itself|with no|for )'
    unless: 'early.?stop|\b(?:loss|accuracy|mAP|reward|generation)\b.{0,20}stop|\w+Error\b'
    examples: ['Training stops at random around epoch 77']
  - means: says-stuck
    pattern:
      - '\bdoes(?: not|n''t) do anything\b'
      - '\b(?:does|doing) nothing\b(?! (?:to|with|about|when|if))'
      - '\b(?:the (?:others|rest)|other (?:ranks|processes|workers|gpus))(?: \w+)? blocks?\b'
      - '\bblocks? (?:all )?the (?:others|rest)'
      - '\b(?:training|it|the (?:job|run)) halts\b'
      - '\bnever (?:gets?|receives?) (?:its|the|an?|any) (?:result|answer|response|reply|batch)'
      - '\b(?:barely|hardly) (?:advances|moves|progresses)'
      - '\b(?:nearly|almost) stops'
      - '\bhas been (?:running|sitting|waiting) for (?:\w+ ){1,2}(?:hours|days)'
      - '\bno progress (?:after|at|for|since)\b'
      - '\bwithout end\b'
      - '\bstops (?:right|just|shortly|soon|immediately) (?:after|before)'
      - '\b(?:blocks|pauses|lasts) for (?:\w+ ){0,2}(?:minutes|hours|days)'
      - '\b(?:training|job|run|loading|it) crawls\b'
    unless: '\b(?:loss|accuracy|mAP|reward|metric|score|option|flag|argument|parameter|setting|button)\b'
    examples: ['The script holds the GPU but does nothing', 'The other ranks block']
    rejects: ['The flag does nothing']
  - means: says-stuck
    pattern: '\b(?:remains?|stays?|(?:is|was|''s|,) ?still|always) (?:(?:in|at|on) )?(?:the )?(?&position)\W*(?:$|the whole|for |after |forever|all )'
    unless: '\b(?&metric)\b|util|usage|\b[cg]pus?\b|memory'
    examples: ['It remains in epoch 1 the whole time', 'An hour later it is still at 23%']
    rejects: ['Accuracy stays at 10%']
  # Such a report is never dismissed, whatever else it says.
  - means: plainly-stuck
    pattern:
      - '\b(?:(?&job-or-its-part)|computer|pc|system|code|command|cell|notebook|kernel|app|inference|python|\w+\.(?:py|sh)|\w+\(\)`?)(?: (?&auxiliary)){0,3} (?&is-stuck)'
      - '^(?:\W*(?:\w{2,11}\W* ?[\]:】])\W*)?(?:(?:why|help|(?&auxiliary))\W+){0,3}(?&is-stuck)'
      - '\b(?:gets|got|getting|always|just) (?:stuck|hangs|freezes) (?:at|on|in|after|here|there|when|while|during|for ?ever)\b'
    unless:
      - '\b(?&metric)\b|\b(?:if|would|could|might|as though)\b|\blocal (?:minim|optim)'
      - '\b(?:I|we)(?: am|''m| are| got| have been)\b.{0,12}stuck'
    examples: ['Training is stuck on 23%, why?', '[BUG] train.py hangs', 'Stuck at this line', 'The program got stuck']
    rejects: ['Training is stuck at a loss of 0.69', 'The robot freezes', 'It is not stuck']
  - means: says-killed
    pattern: '\b(?:training|job|run|process|program) (?:is|was|gets|got|keeps being) (?:\w+ly )?(?:interrupted|terminated)\b'
    unless: '\b(?:resum\w+|continu\w+|restart\w*|if|when)\b'
    examples: ['My training was interrupted a few times']
    rejects: ['How do I resume when training is interrupted?']
  - means: says-killed
    pattern: '\b(?&killed)\b'
    examples: ['Every run gets killed after 5000 images']
  - means: says-timeout
    pattern: '\b(?&timeout)\b'
    unless: '\b(?:how (?:do|can|to)|feature|expose|configurable|option|document\w*|where|allow|pip|support)\b'
    examples: ['The job ends in an NCCL timeout']
    rejects: ['How do I set the NCCL timeout?']

  - means: asks-for-a-change
    pattern:
      - '^(?:option to|task:|add|allow|support|expose|let|make|drop|remove|put|provide|document|implement|enable|rename|refactor|introduce|improve|replace|deprecate)\b'
      - '\bfeature request'
      - '\[(?:feature|rfc|docs?|proposal)\b'
      - '\b(?:I|we) (?:propose|suggest)\b'
      - '\bit would be (?:nice|great|good|useful|helpful)'
      - '\b(?:could|can) (?:you|we) (?:please )?(?:add|support|expose|provide)'
      - '\bplease (?:add|support)'
    examples: ['Add a flag for the timeout', 'It would be nice to have a watchdog']
    rejects: ['Adding a second GPU makes it hang']

  # When it stops.
  - means: said-at-startup
    pattern:
      - '\binit_process_group'
      - '\b(?:at|during|on|in|while) (?:\w+ )?(?:start-?up|init(?:iali[sz](?:ation|ing))?|launch|set-?up)\b'
      - '\b(?:start-?up|init(?:iali[sz]ation)?) (?:\w+ )?(?:hangs|stops|stalls|stays|never|freezes|fails)'
      - '\b(?:never|won''t|does not|doesn''t|can''t|cannot) (?:\w+ )?(?:comes? up|launch|initiali[sz]e)'
      - '\bbefore (?:the model|loading|anything)'
      - '\brendezvous'
    examples: ['It hangs at init_process_group']
  - means: said-before-first-step
    pattern:
      - '\b(?:first|1st) (?:training )?(?:step|iteration|batch|forward|backward|collective|all.?reduce|broadcast)'
      - '\bbefore (?:any )?(?:training|the first|it starts)'
      - '\b(?:start|beginning) of (?:the )?training'
      - '\b(?:never|won''t|does not|doesn''t|did not|can''t|cannot) (?:\w+ )?(?:starts?|begins?|gets? (?:going|started|training))\b'
      - '\bno (?:\w+ )?(?:iteration|step|batch|epoch)e?s? (?:is|are|ever|arrive|begin|run)'
      - '\bright at the (?:start|beginning)'
      - '\bas soon as (?:training|it) (?:starts|begins)'
      - '\b(?:step|iteration|epoch) 0\b'
      - '\bfrom the (?:very )?(?:start|beginning)'
    examples: ['Training never gets going']
  - means: said-at-epoch-end
    pattern:
      - '\b(?:end|close) of (?:the |an |each |every |one )?(?:\w+ )?epoch'
      - '\b(?:after|following) (?:the first|one|an|1|each|every|the 1st|finishing (?:the first|an|one)) (?:\w+ )?epoch'
      - '\bepoch(?: \d+)? (?:ends|finishes|is (?:done|over|finished)|completes|boundary|end\b)'
      - '\bbetween (?:\w+ )?epochs'
      - '\b(?:start|beginning) of (?:the (?:next|second)|an|a new|each) epoch'
      - '\b(?:second|next|2nd) epoch'
      - '\b(?:last|final) (?:few )?(?:batch|step|iteration)'
      - '\bthrough one epoch|\bend of epoch'
    examples: ['It stops after the first epoch']
  - means: said-mid-run
    pattern:
      - '\b(?:part-?way|mid-?(?:way|epoch|run|training)|half-?way|in the middle of)\b'
      - '\bafter (?&some-while)'
      - '\b(?:runs?|trains?|works?|ran|trained) (?:\w+ )?for (?:a while|a long time|some|several|hours|days|a few)'
      - '\bat some point'
      - '\b(?:at|around) (?:step|iteration|epoch) [1-9]'
      - '\bhours? in\b|\bsuddenly'
    examples: ['It freezes after a few hundred steps']
  - means: said-in-evaluation
    pattern:
      - '\b(?:during|in|at|after|when|before|entering|through|of|for) (?:the |an? |its |each |every |first )*(?:validat\w+|eval\w*|test(?:ing)? (?:phase|loop|stage)|testing)\b'
      - '\b(?:validation|evaluation|eval)(?: \w+)? (?:hangs|stalls|freezes|never|stops|gets stuck)'
    examples: ['It hangs during validation']
  - means: said-in-saving
    pattern:
      - '\b(?:sav(?:e|es|ing)|writ(?:e|es|ing))(?: \S+){0,3} (?:checkpoints?|ckpt|model|state|weights)\b'
      - '\bcheckpoint (?:sav\w+|writ\w+)'
      - '\bsave_(?:state|model|checkpoint|pretrained|steps)'
      - '\bstate_dict\(\)'
      - '\b(?:when|while|at|during|on|after) (?:saving|checkpointing)'
      - '\b(?:first|each|every|a) checkpoint\b'
      - '\bmodelcheckpoint'
    examples: ['It hangs when saving a checkpoint']
  - means: said-at-exit
    pattern:
      - '\b(?:never|won''t|will not|does not|doesn''t|do not|don''t|fails? to|cannot|can''t) (?:\w+ )?(?:exits?|quits?|terminates?|shuts? down|end by itself|return to the (?:shell|prompt))\b'
      - '\b(?:at|on|during|upon) (?:\w+ )?(?:exit|shutdown|teardown|clean-?up)\b'
      - '\bafter (?:the )?(?:training|run|job|script|work|everything|it) (?:has |is )?(?:finish\w*|complete\w*|end\w*|done)'
      - '\b(?:training|run|script) (?:completes|finishes|ends|is (?:done|over))\b'
      - '\b(?:very )?end of (?:the )?(?:training|script|program|run)\b'
      - '\bon its way out|\bstays alive|destroy_process_group'
    examples: ['The script never exits']
  - means: said-intermittent
    pattern: '\b(?&intermittently)\b'
    examples: ['It hangs at random']
  - means: said-same-place
    pattern: '\b(?:always|every time|each time|consistently|reliably)\b.{0,30}\bsame (?:step|iteration|batch|point|place|epoch|sample)|\b(?:at|on) (?:exactly )?the same (?:step|iteration|batch|sample)'
    examples: ['always at the same step']

  # What still works.
  - means: works-on-one-gpu
    pattern:
      - '\b(?:one|single|1)[ -](?:gpu|card|device|process)\b.{0,45}?\b(?:works?|worked|fine|ok|okay|trains|runs|normal\w*|no (?:problem|issue|trouble)|succeed\w*|well)\b'
      - '\b(?:works?|worked|fine|ok|okay|trains|runs|normal\w*|no (?:problem|issue))\b.{0,30}?\b(?:on|with|using) (?:just |only |a )?(?:one|single|1)\b(?![ -](?&other-than-gpu))'
      - '\b(?:only (?:happens )?(?:with|on|when using)|as soon as I use|when I use) (?:more than one|multiple|several|two or more) (?:gpu|card)'
      - '\bwithout (?:ddp|distributed|dist_train)\S* .{0,20}(?:works|fine|runs)'
      - '\b(?:works|fine|runs)\b.{0,20}without (?:ddp|distributed|dist_train)'
    examples: ['One GPU trains fine', 'It runs on one A6000']
  - means: works-on-one-node
    pattern:
      - '\b(?:one|single|1|each|either|same)[ -](?:node|machine|server|host)\b.{0,45}?\b(?:works?|worked|fine|ok|okay|trains|runs|normal\w*|passes|no (?:problem|issue))\b'
      - '\b(?:works?|worked|fine|ok|trains|runs|passes)\b.{0,30}?\b(?:on|with|within|inside) (?:just |only |a )?(?:one|single|1|each|either)[ -](?:node|machine|server|host)'
    examples: ['A single node works']
  - means: works-elsewhere
    pattern:
      - '\b(?:works?|worked|fine|ok|runs|ran|trains)\b.{0,30}?\bon (?:an?other|a different|our other|my other|other|the other) (?:\S+ ){0,2}?(?&machine)'
      - '\b(?:an?other|a different|other|the other) (?:\S+ ){0,2}?(?:machine|server|node|box|cluster|workstation)s?\b.{0,30}?\b(?:works?|fine|ok|runs)\b'
      - '\bonly (?:on|happens on) (?:this|one) (?:particular |specific )?(?:machine|server|box)'
      - '\b(?:fine|runs|works|worked) on (?:\w+ ){0,2}(?:[AVH]100|\d0[6-9]0|titan)'
    examples: ['The same code works on another server']
  - means: works-with-less-data
    pattern:
      - '\b(?&small)\b(?: \S+){0,3}? (?:data\w*|samples?|sets?|files|images)\b.{0,45}?\b(?:works?|fine|ok|runs|passes|no (?:problem|issue)|not happen)'
      - '\b(?:works?|fine|ok|runs)\b.{0,20}?\b(?:with|on|for) (?:a |the )?(?:small(?:er)?|tiny|toy|subset)'
      - '\b(?:large|larger|big|bigger|huge|full|whole) (?:\w+ )?(?:data ?sets?|corpus)'
    examples: ['With a small dataset it works']
  - means: broke-with-upgrade
    pattern:
      - '\b(?:since|after)(?: I| we)? (?:upgrad|updat|mov(?:ed|ing) to|bump|switch(?:ed|ing) to (?:v|\d|version)|rebuil)\w*'
      - '\b(?:downgrad\w+|roll(?:ed|ing)? back|go(?:ing)? back to|revert\w*|pin(?:ning|ned))\b'
      - '\bregression\b'
      - '\b(?:earlier|older|previous|old) (?:versions?|releases?|builds?|commits?)\b.{0,25}\b(?:works?|worked|fine|ok|did not|didn''t)'
      - '\bv?\d+\.\d+[\w.]*\b(?: \w+){0,2} (?:works|worked|is fine|was fine|is ok|ran|are fine)\b'
      - '\b(?:worked|ran|fine|works|ok) (?:\w+ )?(?:on|with|in|under) (?:\S+ ){0,2}v?\d+\.\d+'
      - '\b(?:with|on|in) (?:the )?(?:newer|latest|new) (?:\w+ )?(?:versions?|releases?)'
      - '\bnightly\b'
    unless: '\bdrivers?\b'
    examples: ['Since I upgraded it hangs', '1.4.0 is fine']
  - means: worked-before
    pattern:
      - '\bused to (?:work|run|train)'
      - '\b(?:worked|ran|was fine|were fine|trained) (?:\w+ ){0,2}(?:before|yesterday|previously|earlier|last (?:week|month|time)|until)'
      - '\bfirst (?:run|time)\b.{0,20}(?:work|fine|ok)'
      - '\bsecond (?:run|time)\b|\bnothing (?:has )?changed'
    examples: ['It used to work']

  # The job's shape and load.
  - means: distributed
    pattern:
      - '\bmulti-?(?:ple)? ?-?(?:gpu|card|node|machine)s?\b'
      - '\b(?:several|many|two|three|four|six|eight|both|[2-9]|\d\d+|more than one) ?(?:x ?)?(?:\S+ ){0,2}?(?:gpus|cards|ranks)\b'
      - '\b(?:two|three|four|six|eight|[2-8]) (?:nvidia |tesla |[RG]TX ?)?(?:[AVHLPK]\d{2,4}|\d0\d0)'
      - '\b(?:tp|pp|ep|dp)[ =]?[2-9]'
      - '\b(?:expert|context|pipeline|data|sequence)[ -]parallel'
      - '\branks\b|\bmore than one gpu'
      - '\b[2-8] ?[x×] ?(?:nvidia |tesla )?(?:[AVHL]\d{2,4}|RTX|GTX|\d0\d0)'
      - '\b(?:ddp|fsdp2?|distributed(?:dataparallel)?|deepspeed|zero-?[123]|nccl|gloo|horovod|torchrun|megatron|tensor.parallel\w*|dist_train|all.?reduce|rank ?\d)\b'
    examples: ['on four GPUs', 'with DDP']
  - means: multi-node
    pattern:
      - '\bmulti-?(?:ple)? ?-?(?:node|machine|host|server)s?\b'
      - '\b(?:several|two|three|four|both|more|[2-9]|\d\d+) (?:\S+ ){0,3}?(?:nodes|machines|servers|hosts|instances|pods)\b'
      - '\b(?:two|three|four|[2-9]|\d\d)-(?:node|machine|host)'
      - '\b(?:across|between|over) (?:the )?(?:nodes|machines|servers|hosts)'
      - '\b(?:second|worker|master|head) (?:node|machine)\b'
      - '\b(?:inter|cross)-?node'
      - '\bmore than one (?:node|machine)'
    examples: ['across two machines']
  - means: one-node
    pattern: '\b(?:one|single|1|same)[ -](?:node|machine|server|host|box)\b|\b(?:my|a|our) (?:\S+ )?(?:workstation|desktop|pc)\b'
    examples: ['on one machine']
  - means: one-process
    pattern: '\b(?:on|with|using) (?:just |only |a )?(?:one|single|1) (?:gpu|card)\b|\bsingle-gpu\b|\bcpu[ -]only\b|\bon (?:the |a )?(?:cpu|mac\w*|laptop)\b|\bcolab\b'
    examples: ['I train on one GPU']
  - means: gpus-busy
    pattern:
      - '\b(?:gpus?|cards?|util\w*|usage|load|volatile)\b[^.]{0,45}?\b(?:100|99) ?%(?! cpu)'
      - '\b(?:100|99) ?% (?:gpu|util\w*|usage|busy|sm|load)'
      - '\b(?:gpus?|cards?)\b.{0,25}\b(?:fully busy|pegged|pinned|maxed|full load)'
    unless: '\bcpu (?:usage|util\w*|load)\b[^.]{0,15}100 ?%(?!.*gpu)'
    examples: ['Both GPUs sit at 100%']
  - means: gpus-idle
    pattern: '\b(?:gpus?|cards?|util\w*|usage)\b[^.]{0,40}?(?:(?<![\d.])0 ?%|\b(?:zero|idle)\b|\b(?:to|at|is) 0\b(?!\.))|(?<![\d.])0 ?% (?:gpu|util\w*|usage)|\bno gpu (?:activity|usage|load)'
    examples: ['GPU utilisation is 0%']
  - means: one-gpu-differs
    pattern:
      - '\b(?:all|every)(?: \w+){0,2} (?:but|except) (?:one|gpu|rank|card)'
      - '\bone (?:of the )?(?:gpus?|cards?|ranks?)\b.{0,50}\b(?:others?|the rest|remaining)\b'
      - '\b(?:only )?one (?:of the )?(?:gpus?|cards?) (?:\w+ ){0,2}(?:at|to|is) (?:0|100|idle)'
      - '\b(?:gpu|rank|card) ?\d\b.{0,30}\b(?:0|100) ?%.{0,30}\b(?:others?|the rest)\b'
    examples: ['every GPU except GPU 6 is busy']
  - means: gpus-cool
    pattern: '\b(?:stay|stays|remain|are|is) (?:cool|cold)\b|\blow (?:power|watt|temp)\w*|\b(?:power|temperature)\w*\b.{0,20}\b(?:low|idle)\b|\b0 ?% memory util'
    examples: ['yet they stay cool']
  - means: cpu-busy
    pattern: '\bcpus?\b[^.]{0,25}?\b100 ?%|\b100 ?% (?:of (?:a|one) )?(?:cpu|core)|\b(?:one|a single) core\b.{0,20}\b(?:busy|pegged|full)'
    examples: ['one process at 100% CPU']
  - means: own-dataset
    pattern: '\b(?:my|our) own (?:\w+ )?(?:data\w*|images)|\bcustom(?:i[sz]ed)? (?:\S+ )?data\w*'
    examples: ['on my own dataset']
  - means: data-loading
    pattern: '\bdata ?-?load(?:er|ing)s?\b|\bnum_workers|\bworkers_per_gpu|\b(?:loader|loading) workers?\b|\bthe loader\b|__getitem__'
    examples: ['the DataLoader hangs']
  - means: child-processes
    pattern: '\bmultiprocessing\b|\b(?:child|sub)[ -]?process(?:es)?\b|\bprocesspoolexecutor|\bpool\.i?map|\bfork(?:s|ed|ing)?\b|\bmp\.(?:Process|Pool)\b|\bnum_proc\b|\bjoblib\b'
    examples: ['in a child process']

"""A synthetic team's entries, with markup wherever text can go."""

BASE_URL = "https://example.org/hangs"
SOURCE = "https://example.org/team/triage"
MARKUP = "<img src=x onerror=alert(1)><script>alert(2)</script>"
ENTRIES = {
    "symptoms/blob-cache-silent.md": f"""---
title: Quokka cache {MARKUP}
role: symptom
when:
  line: '(?i)^blobcache: no reply after (?P<seconds>\\d++) s'
unless:
  line: 'blobcache: recovered'
suggests: {{blob-cache-down: decisive}}
examples:
  match: ['blobcache: no reply after 300 s {MARKUP}']
  reject: ['blobcache: reply after 3 s']
---
Our quokka cache is down. {MARKUP} See `restart-blob-cache`.

[Run this](javascript:alert(3)) and ![look](https://example.org/pixel.png).
""",
    "causes/blob-cache-down.md": f"""---
title: 'Wombat "><b>down {MARKUP}'
family: ours
stops: [random]
symptoms: {{blob-cache-silent: decisive}}
confirm: Ask it. {MARKUP}
fixes: [restart-blob-cache]
sources: ['https://example.org/"><script>alert(4)</script>']
---
The wombat "store" stopped. {MARKUP}
""",
    "fixes/restart-blob-cache.md": f"""---
title: Restart it {MARKUP}
kind: cure
command: |
  echo '</code></pre>' &&
    blobcache restart
older: {{pytorch: '2.2', command: blobcache reload}}
cost: None. {MARKUP}
sources: ['https://example.org/runbook']
---
It comes back empty.
""",
}

"""Make users' text safe to print and to share."""

import re
from itertools import pairwise

MASK = "[masked]"

_ESCAPE = (
    r"\x1b(?:\[[0-?]*[ -/]*[@-~]"  # colours and cursor movement
    r"|[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)"  # titles, links and other strings
    r"|[ -/]*[0-~])?"
)

_VALUE = (
    r"""(?P<secret>(?<=\\")[^"\\]+|(?<=")[^"]+|(?<=')[^']+"""
    r"""|[^\s"',;&)}\]](?:[^\s"',;&)}\]]|[,;&)}\]](?=[\w!#$%*@^]++(?![=:])))*+)"""
)
_IS = (
    r"""(?:\\*["']\]?)?(?:(?:: str)? *(?:=>|->|:=|[=:：│┃|]) *| \.{3,} |%3D)"""
    r"""(?:\[?b?\\*["'])?"""
)
_SECRET_WORDS = (
    r"pass(?:words?|wd|phrase|code)|_pwd?|(?-i:\b[Pp]wd)|secret|credentials?|密码"
    r"|(?:api|access|secret|private|account|license|auth|wandb|encryption|signing|subscription)"
    r"[_ -]?keys?|(?-i:[A-Z]_KEY|_PASS|_PAT|\bTOKEN|(?<!PAD|BOS|EOS|UNK|SEP|CLS)_TOKEN)"
    r"|(?:db|user|admin|root|smtp|redis|proxy|mysql|pg|ssh|ftp)[_.-]?pass"
    r"|(?:access|auth|api|hf|hub|github|gitlab|gh|session|security|refresh|private|bot|slack|vault)"
    r"[_-]?token"
)
# Endings that make it the name of something else, such as `password_file` or `PAD_TOKEN_ID`.
_OTHER_THING = (
    r"[_.-]?(?:file|path|dir|name|len\w*|count|size|limit|type|index|ids|(?<!key[_-])id|timeout"
    r"|izers?|s_\w+|py|cpp|h)\b"
)
_SUFFIX = (
    rf"(?!{_OTHER_THING})"
    r"(?:(?:[_.-]|(?-i:(?<=[a-z])(?=[A-Z])))[A-Za-z\d]{1,24}|\d{1,4}+){0,4}"
)
_SECRET_NAMES = (
    rf"(?:{_SECRET_WORDS}){_SUFFIX}|(?:signature|[?&](?:sig|key|auth|code|token))(?==)"
    r"""|(?<![\w/ ])pass(?=["']|=)|(?<= )pass(?==)"""
)
_WORDS = (
    "pass",
    "pwd",
    "_pw",
    "secret",
    "credential",
    "sig=",
    "signature",
    "key",
    "token",
    "密码",
    "_pat=",
    "_pat:",
    "auth=",
    "?code=",
    "&code=",
)
# Stands apart from its name by spaces alone, so it must look like no word or number.
_UNLIKE_A_WORD = r"(?P<secret>(?=\S*\d)(?=\S*[A-Za-z]{2})[^\s/(<\[][^\s,]{5,})"
# The group `secret` is masked. A pattern is tried only on text that holds one of its words.
_SECRETS = (
    (("private key",), r"-----BEGIN [A-Z ]*PRIVATE KEY-----(?P<secret>.+)"),
    (("cookie",), rf"""(?i)cookie{_IS}(?P<secret>[^\s"';]+(?:; [^\s"';]+)*)"""),
    (("@",), r"://[^\s/:@]*:(?!\d+/)(?P<secret>[^\s/]+|[^\s@]+)@"),
    (("@",), r"://(?P<secret>[\w-]{20,})@"),
    (("/bot",), r"/bot(?P<secret>\d{6,}:[\w-]{20,})"),
    (("hook",), r"(?:hooks\.slack\.com/services|api/webhooks|bot/v2/hook)/(?P<secret>[\w/-]+)"),
    (
        ("hf_", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat", "glpat", "sk-", "xox"),
        r"(?<![A-Za-z\d])(?P<secret>(?:hf|gh[pousr])_[A-Za-z\d]{20,}|github_pat_\w{20,}"
        r"|(?:glpat|xox[a-z])-[\w-]{10,}|sk-(?=[\w-]{0,60}[A-Za-z\d]{16})[\w-]{20,})",
    ),
    (
        ("akia", "asia", "aiza", "eyj", "pypi-", "nvapi-", "ya29.", "wandb_v1_", "dapi", "ltai"),
        r"(?<![A-Za-z\d])(?P<secret>A[KS]IA[A-Z\d]{16}|LTAI\w{12,}|dapi[\da-f]{32}"
        r"|(?:AIza|pypi-Ag|nvapi-|ya29\.|wandb_v1_)[\w-]{30,}"
        r"|(?<![_-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)",
    ),
    (
        ("authorization",),
        rf"(?i)authorization{_IS}(?:(?:bearer|basic|token|apikey) +)?+(?P<secret>[\w.~+/=-]{{8,}})",
    ),
    (("bearer",), r"(?i)\bbearer +(?P<secret>(?=[a-z]*[\d._-])[\w.~+/=-]{8,}|\w{20,})"),
    (
        ("curl ", "sshpass ", " login ", "mysql", "redis-cli"),
        r"(?:curl .{0,200}?(?:-u|--user)[ =]?[^\s:]+:|(?:sshpass| login(?: \S+){0,4}?) -p ?"
        r"|mysql\w*(?: \S+){0,6}? -p|redis-cli(?: \S+){0,6}? -a )[\"']?" + _VALUE,
    ),
    (_WORDS, rf"(?i)(?:{_SECRET_NAMES}){_IS}{_VALUE}"),
    (_WORDS, rf"(?i)(?:{_SECRET_WORDS}){_SUFFIX}(?: is)? +{_UNLIKE_A_WORD}"),
    (
        ("</",),
        rf"(?i)<[\w:.-]{{0,40}}?(?:{_SECRET_NAMES}|(?<=<)(?:pass|token))(?: [^<>]{{0,200}})?>"
        r"\s*(?:<!\[CDATA\[)?(?P<secret>[^<]+?)(?:\]\]>)?</",
    ),
    # The name and the value as two fields: Kubernetes' JSON, XML, HTML tables and Python's pairs.
    (
        ("value", "<td", "', '", '", "'),
        rf"""(?i)(?:{_SECRET_NAMES})(?:\\?["']?[, ]+\\?["']?value{_IS}"""
        r"""|</\w+>\s*<(?:value|td)[^<>]*>"""
        rf"""|["'], ["'](?=[^"']*["']\)))(?P<secret>[^"'<\\]+)""",
    ),
    (
        (" --", "'--", '"--'),
        rf"""(?i)(?<![\w-])--[\w-]{{0,40}}?(?:{_SECRET_NAMES}|(?<=--)pass)"""
        rf"""(?: +|["'], ["'])["']?(?!-){_VALUE}""",
    ),
    (("key", "login"), r"(?i)(?:login|key)\b.{0,20}?\b(?P<secret>[\da-f]{40})\b"),
    # Most things called a token in these logs are a model's, so the value must look random.
    (
        ("token", "auth"),
        rf"""(?i)(?:token|\bauth){_SUFFIX}(?:{_IS}| +|["'], ["'])"""
        r"(?P<secret>(?![\d.e+-]+\b(?![\w-]))"
        r"(?=[a-z_-]{0,60}\d|[a-z]{24})[a-z\d][\w.+/=-]{11,})",
    ),
)
# A row of base64, or a long word that is no C++ symbol: a secret of any make, if it is random.
_LONG_WORD = r"^\s*[A-Za-z\d+/]{60,}=*$|(?<![A-Za-z\d])(?:_Z\w+|[A-Za-z\d]{28,})"
_NOT_SECRET = frozenset(("none", "null", "true", "false", MASK, MASK[:-1]))


def shareable(text: str) -> str:
    """Return one line of `text` without terminal escapes or control characters, secrets masked."""
    if not text.isprintable():
        # Invisible characters are dropped, not spaced, so that they cannot split a secret.
        text = "".join(map(_visible, without_escapes(text)))
    lower = " " + text.lower().replace("tokens", "")  # most logs count them; none is a secret
    for words, pattern in _SECRETS:
        if any(map(lower.__contains__, words)):
            text = re.sub(pattern, _masked, text)
    return re.sub(_LONG_WORD, lambda word: MASK if _is_random(word[0]) else word[0], text)


def without_escapes(text: str) -> str:
    text = text.replace("\x9b", "\x1b[")
    return re.sub(_ESCAPE, "", text) if "\x1b" in text else text


def _visible(char: str) -> str:
    if char.isprintable():
        return char
    return " " if char.isspace() else ""


def _masked(match: re.Match[str]) -> str:
    secret = match["secret"]
    before = match.string[match.start() : match.start("secret")]
    passed_on = before == secret + "="  # source code: `Client(authkey=authkey)`
    if passed_on or secret.lower() in _NOT_SECRET or re.fullmatch(r"<[\w|/]+>", secret):
        return match[0]
    return before + MASK + match.string[match.end("secret") : match.end()]


def _is_random(word: str) -> bool:
    """Random text changes between capitals, small letters and digits far more often than names."""
    kinds = [(char.isupper(), char.islower()) for char in word if char.isalnum()]
    changes = sum(a != b for a, b in pairwise(kinds))
    return not word.startswith("_Z") and len(set(kinds)) == 3 and changes > 0.4 * len(kinds)

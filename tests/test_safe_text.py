import random

import pytest

from triage.safe_text import MASK, shareable

# Synthetic, and put together here so that no scanner takes this file for a leak.
RANDOM = "a1B2c3D4" * 5
HEX = "0f1e2d3c4b" * 4


@pytest.mark.parametrize(
    ("before", "secret", "after"),
    [
        ("using ", "hf_" + RANDOM, " now"),
        ("", "ghp_" + RANDOM, ""),
        ("", "github_pat_" + RANDOM, ""),
        ("key ", "sk-proj-" + RANDOM, ""),
        ("", "xoxb-" + RANDOM, ""),
        ("", "AKIA" + "A1B2" * 4, ""),
        ("", f"eyJ{RANDOM}.{RANDOM}.{RANDOM}", ""),
        ("HF_TOKEN=", "abc", " python train.py"),
        ("STORE_TOKEN=", "s3cr3t", ""),
        ("WANDB_API_KEY=", HEX, ""),
        ("wandb login ", HEX, ""),
        ("AWS_SECRET_ACCESS_KEY=", "wJal/" + RANDOM, ""),
        ("OPENAI_KEY: ", RANDOM, ""),
        ("password=", "hunter2", ", user=a"),
        ("{'db_password': '", "two words", "'}"),
        ('{"token": "', RANDOM, '"}'),
        ("  wandb_api_key ........ ", HEX, ""),
        ("train.py --api-key ", "abc123", " --lr 1"),
        ("['train.py', '--hub_token', '", "abc123", "']"),
        ("--token ", RANDOM, ""),
        ("Authorization: Bearer ", RANDOM, ""),
        ("Authorization: Basic ", "dXNlcjpwdw==", ""),
        ("redis://user:", "p@ss", "@example.com:6379/0"),
        ("https://", RANDOM, "@example.com/repo"),
        ("https://example.com/a?X-Amz-Signature=", HEX, "&x=1"),
        ("password   = ", "hunter2", ""),
        ("password=", "p;ss&w)rd", " next"),
        ("Server=db;Pwd=", "hunter2", ";Uid=a"),
        ("connect(password=", "hunter2", ")"),
        ('os.environ["HF_TOKEN"] = "', "abc123", '"'),
        ('api_key: str = "', "abc123", '"'),
        ("api_keys=['", "abc123", "']"),
        ("│ api_key │ ", "abc123", " │"),
        ("密码：", "hunter2", ""),
        ("Cookie: ", "a=1; session=abc", ""),
        ("s3://id:", "wJal/rXU+tn", "@bucket/data"),
        ("curl -s -u admin:", "hunter2", " https://example.com"),
        ("sshpass -p ", "hunter2", " ssh node"),
        ("docker login -u a -p ", "hunter2", ""),
        ("logger.login(key='", HEX, "')"),
        ("", "nvapi-" + RANDOM, ""),
        ("a make that is not listed: zz_", RANDOM, "."),
        ("", f"{RANDOM[:20]}/{RANDOM[:21]}+{RANDOM[:21]}", ""),
        ("HF_TOKEN_WRITE=", "abc", " next"),
        ("OPENAI_API_KEY_2=", "abc", ""),
        ("SECRET_KEY_BASE: ", "abc", ""),
        ("db.password.prod=", "abc", ""),
        ("password2=", "abc", ""),
        ("AWS_ACCESS_KEY_ID=", "abc", ""),
        ("GH_PAT=", "abc", ""),
        ('{"apiKeyStaging": "', "abc", '"}'),
        ("token_write=", "Zq9Canary77xY", ""),
        ("user=a pass=", "abc", " db=b"),
        ('{"user": "a", "pass": "', "abc", '"}'),
        ('{\\"password\\": \\"', "abc", '\\"}'),
        ('{"name": "HF_TOKEN", "value": "', "abc", '"}'),
        ("[('WANDB_API_KEY', '", "abc", "')]"),
        ("<password>", "two words", "</password>"),
        ('<ns:SecretAccessKey type="a">', "abc", "</ns:SecretAccessKey>"),
        ("<token>", "abc", "</token>"),
        ('<add key="ApiKey" value="', "abc", '"/>'),
        ("<name>fs.s3a.secret.key</name><value>", "abc", "</value>"),
        ("<td>HF_TOKEN</td><td>", "abc", "</td>"),
        ("| hub_token | ", "abc", " |"),
        ("WANDB_API_KEY      ", "hunter2", ""),
        ("machine example.com login a password ", "hunter2", ""),
        ("--db-password-prod ", "abc", " --lr 1"),
        ("--pass ", "abc", ""),
        ("mysql -u a -p", "hunter2", " db"),
        ("redis-cli -h db -a ", "hunter2", ""),
        ("https://example.com/a?x=1&key=", "abc", "&y=2"),
        ("https://example.com/a?token=", "abc", ""),
        ("https://api.telegram.org/bot", "1234567:" + RANDOM[:24], "/send"),
        ("-----BEGIN RSA " + "PRIVATE KEY-----", RANDOM, ""),
    ],
)
def test_a_secret_is_masked_and_nothing_else(before, secret, after):
    assert shareable(before + secret + after) == before + MASK + after


@pytest.mark.parametrize(
    "text",
    [
        "tokens=512 max_tokens: 4096 tokens/s=90000 time_per_token=0.001234567890",
        "pad_token=<pad> eos_token='<|endoftext|>' unk_token=[UNK] pad_token_id=0",
        "eos_token: end_of_sentence_marker",
        "hub_token=None, use_auth_token=True, push_to_hub_token=<PUSH_TO_HUB_TOKEN>",
        "Token indices sequence length is longer than the maximum",
        "waiting for store key: store_based_barrier_key:1, key=default_pg/0//cuda//0",
        "forward_pass: 12ms backward_pass=30ms first_pass=3",
        "PWD=/home/user hf_hub_download task-runner-with-a-very-long-name",
        "tcp://127.0.0.1:29500 https://example.com/a@b",
        "commit " + HEX,
        "Client(address, authkey=authkey)",
        'IMAGE_TOKEN = "<image>" PAD_TOKEN=[PAD]',
        "Wav2Vec2ConformerForSequenceClassification Qwen2VLForConditionalGeneration",
        "_ZN2at6native29vectorized_elementwise_kernelILi4EN3c104HalfELi2ELb1ELb0EEEviT0_",
        "http://localhost:8080/models/a@main",
        "password_file=/run/db IMAGE_TOKEN_INDEX=-200 HF_TOKEN_PATH=/a MAX_TOKENS=9",
        "first pass: 3 s, pass 2 of 3, tests passed=4, bypass=1",
        "the password is wrong; a secret was not found; api_key missing",
        "    get_credentials (botocore/credentials.py:2039)",
        "exit code=137 signal=9 key_padding_mask=mask",
        "Enter your password:",
        "    开始训练 █▍ données",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert shareable(text) == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("\x1b[1;31mred\x1b[0m\x1b[2J", "red"),
        ("\x1b]0;title\x07a\x1b]8;;https://example.com\x1b\\b", "ab"),
        ("\x9b31ma\x1bcb\x1b", "ab"),
        ("a\u202eb\u2066c\u200bd\0e\x07\ud800", "abcde"),
        ("a\tb\r\nc\u2028d", "a b  c d"),
    ],
)
def test_escapes_and_invisible_characters_go(text, expected):
    assert shareable(text) == expected


def test_a_colour_or_an_invisible_character_cannot_hide_a_secret():
    assert shareable(f"hf_\x1b[1m{RANDOM[:9]}\u200b{RANDOM}") == MASK


def test_the_result_is_printable_and_a_second_pass_changes_nothing():
    rng = random.Random(0)
    pieces = ["\x1b", "[", "]", "m", "\x07", "\u202e", "\n", " ", "password=", "'", "hf_", RANDOM]
    for _ in range(2000):
        once = shareable("".join(rng.choices(pieces, k=8)))
        assert once.isprintable()
        assert shareable(once) == once

import json
import shutil
import subprocess
from pathlib import Path

import triage
from tests.site.browser import PACKAGES, need
from tests.support import recording


def test_searching_and_diagnosing_work_in_firefox(home, site):
    firefox = shutil.which("firefox-esr")
    need(firefox and (PACKAGES / "puppeteer-core").is_dir(), "Firefox: run .ci/browser")
    files = sorted(recording("meter-relocks").iterdir())
    command = ["node", Path(__file__).with_name("firefox.mjs"), PACKAGES, firefox, home, *files]
    seen = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    assert seen["faults"] == []
    assert seen["found"] == f"{home}symptoms/nccl-watchdog-timeout/"
    assert triage.diagnose(text="nccl timout", signatures=site.base).summary in seen["typed"]
    report = triage.diagnose(*files, signatures=site.base)
    assert report.summary in seen["dropped"]
    assert report.causes[0].title in seen["dropped"]

"""Measure a built site's download and speed in Chromium: python -m tests.site.measure OUT [LOG]"""

import statistics
import sys
import time
from pathlib import Path

from tests.site.browser import chromium, clear, outcome, served, watched_page
from tests.support import STUDY


def seconds_to_report(page, paths):
    clear(page)
    start = time.perf_counter()
    page.set_input_files("#files", paths)
    outcome(page)
    assert page.is_hidden("#problem"), outcome(page)
    return time.perf_counter() - start


if __name__ == "__main__":
    site, *large = map(Path, sys.argv[1:])
    first, *others = [list(folder.iterdir()) for folder in sorted(STUDY.glob("founding/*/input"))]
    print(f"engine: {sum(path.stat().st_size for path in site.glob('engine/*')) / 1e6:.1f} MB")
    with served(site) as home, chromium() as browser, watched_page(browser, home) as page:
        page.goto(home)
        print(f"first diagnosis: {seconds_to_report(page, first):.2f} s")
        later = [seconds_to_report(page, paths) for paths in others]
        print(f"second: {later[0]:.2f} s")
        print(f"later: median {statistics.median(later):.2f} s, longest {max(later):.2f} s")
        for path in large:
            print(f"{path.stat().st_size / 1e6:.0f} MB: {seconds_to_report(page, path):.1f} s")

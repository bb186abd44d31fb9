import re
import signal
import subprocess
import sys
from functools import partial
from http.client import HTTPConnection
from urllib.parse import urlsplit

from tests.site.browser import served
from tests.support import ROOT, run


def test_serve_answers_on_loopback_until_interrupted(site):
    command = [sys.executable, "-m", "triage", "site", "serve", site.folder, "--port", "0"]
    # A shell's background jobs, and so their children, ignore Ctrl-C.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, cwd=ROOT, preexec_fn=heed
    ) as server:
        try:
            port = re.search(r"http://127\.0\.0\.1:(\d+)/", server.stdout.readline())[1]
            connection = HTTPConnection("127.0.0.1", int(port))
            connection.request("GET", "/")
            assert connection.getresponse().read() == (site.folder / "index.html").read_bytes()
            server.send_signal(signal.SIGINT)
            assert server.wait(30) == 0
        finally:
            server.kill()


def test_a_port_in_use_is_named(site, home):
    port = urlsplit(home).port
    done = run("site", "serve", site.folder, "--port", port)
    assert (done.returncode, f"port {port}" in done.stderr) == (2, True)


def test_a_folder_without_a_site_is_named(tmp_path):
    done = run("site", "serve", tmp_path)
    assert (done.returncode, f"{tmp_path}: no site" in done.stderr) == (2, True)


def test_a_missing_page_gets_the_sites_404(site):
    with served(site.folder) as origin:
        connection = HTTPConnection(urlsplit(origin).netloc)
        connection.request("GET", "/causes/no-such-cause/")
        response = connection.getresponse()
        assert (response.status, response.read()) == (404, (site.folder / "404.html").read_bytes())

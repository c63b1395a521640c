"""A worker's whole visit in Chromium, through a real nginx with HTTPS that is configured by the docs' own block."""

import re
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager

from crowd import material_of, reworded, serving, settings
from folders import ROOT
from playwright.sync_api import expect
from task_pages import expect_line, page_data, pass_quiz

from scenetalk.corpus.reader import Corpus

DOC = ROOT / "docs" / "paraphrase-site.md"
TEMPORARY = " ".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
# A single process stays with the user who starts it, so root and others alike can use the test's folder.
AROUND = "daemon off; master_process off; pid nginx.pid; error_log stderr; events {{}} http {{ {} {} }}"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def documented_block(folder, port, site_port):
    (block,) = re.findall(r"```nginx\n(.*?)```", DOC.read_text(encoding="utf-8"), re.S)
    for theirs, ours in (
        ("listen 443 ", f"listen 127.0.0.1:{port} "),
        ("/etc/letsencrypt/live/study.example.org/", f"{folder}/"),
        ("http://127.0.0.1:8000;", f"http://127.0.0.1:{site_port};"),
    ):
        assert theirs in block
        block = block.replace(theirs, ours)
    return block


@contextmanager
def proxying(program, folder, port, site_port):
    """Gives the file of all that nginx logs."""
    folder.mkdir()
    certify = "req -x509 -newkey rsa:2048 -nodes -subj /CN=127.0.0.1 -keyout privkey.pem -out fullchain.pem"
    subprocess.run([program("openssl"), *certify.split()], cwd=folder, check=True, capture_output=True)
    (folder / "nginx.conf").write_text(AROUND.format(TEMPORARY, documented_block(folder, port, site_port)))
    command, log = [program("nginx"), "-p", folder, "-c", "nginx.conf", "-e", "stderr"], folder / "log"
    with log.open("w") as stream, subprocess.Popen(command, stderr=stream) as nginx:
        try:
            while not (folder / "nginx.pid").exists():  # written once it listens
                assert nginx.poll() is None, log.read_text()
                time.sleep(0.02)
            yield log
        finally:
            nginx.kill()


def test_a_whole_visit(browser, program, pictured_corpus, run, tmp_path):
    corpus, port, site_port = Corpus(shutil.copytree(pictured_corpus.path, tmp_path / "c")), free_port(), free_port()
    public, worker = f"https://127.0.0.1:{port}", "60ffe5c8371090c7041d43f8"
    run("paraphrase", "plan", corpus.path, "--dialogs", 1)
    page, requests, faults = browser.new_page(ignore_https_errors=True), [], []
    page.on("request", lambda sent: requests.append(sent.url))
    page.on("pageerror", lambda error: faults.append(error))

    with proxying(program, tmp_path / "nginx", port, site_port) as log:
        with serving(corpus, "--public-url", public, port=site_port) as server:
            link = re.search(r"Rewording: (\S+)", server.said)[1].replace("{{%PROLIFIC_PID%}}", worker)
            link = link.replace("{{%STUDY_ID%}}", 24 * "a").replace("{{%SESSION_ID%}}", 24 * "b")
            assert page.goto(link).headers["server"].startswith("nginx")
            page.get_by_role("button", name="I agree").click()
            with page.expect_response("**/pictures/0") as picture:
                pass_quiz(page, corpus, "reword")
            material = material_of(corpus, page_data(page))
            assert picture.value.body() == material.pictures[material.lines[0].view].read_bytes()
            for number, text in enumerate(reworded(material)):
                expect_line(page, number)
                page.fill(".current textarea", text)
                page.click(".current .next")
            expect(page.locator(".line.passed")).to_have_count(len(material.lines))

        page.click("#submit")  # nginx answers for a site that is stopped, with a page of its own
        expect(page.locator("#trouble")).to_contain_text("Your work is still here")
        assert page.goto(link).status == 502

        with serving(corpus, "--public-url", public, port=site_port) as server:
            page.goto(f"{public}/reword")
            page.click("#submit")
            expect(page.locator("#code")).to_have_text(settings(corpus, "reword")["codes"]["completed"])
            page.goto(re.search(r"share with nobody: (\S+)", server.said)[1])
            expect(page.get_by_role("link", name=worker)).to_be_visible()

    assert faults == [] and all(url.startswith(f"{public}/") for url in requests)
    assert {(cookie["secure"], cookie["httpOnly"]) for cookie in page.context.cookies()} == {(True, True)}
    assert worker not in log.read_text()

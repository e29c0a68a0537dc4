"""The two apps, served by a real Voilà to visitors with browsers of their own."""

import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
from jupyterlab_driver import PATIENCE
from playwright.sync_api import expect

import prefwidgets as pw


@pytest.fixture(scope="module")
def voila(tmp_path_factory):
    """The server's address and its folder."""
    folder = tmp_path_factory.mktemp("voila") / "apps"
    shutil.copytree(Path(__file__).parents[2] / "notebooks/apps", folder)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [
        sys.executable,
        "-m",
        "voila",
        "--no-browser",
        "--Voila.ip=127.0.0.1",
        f"--port={port}",
    ]
    log = folder.with_name("log")
    with log.open("w") as file, subprocess.Popen(command, cwd=folder, stderr=file) as server:
        try:
            deadline = time.monotonic() + PATIENCE
            while "is running at" not in log.read_text():
                assert server.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}", folder
        finally:
            server.terminate()


def visit(lab, address):
    page = lab.browser.new_page()
    page.set_default_timeout(PATIENCE * 1000)
    page.goto(address)
    return page


def test_a_visitor_goes_from_a_spreadsheet_to_the_cards_and_a_report(lab, voila, tmp_path):
    address, folder = voila
    (tmp_path / "flats.csv").write_text("Flat;Rent;Floor\nMill;650,5;1\nPark;820;2\nQuay;700;3\n")
    page = visit(lab, f"{address}/voila/render/start.ipynb")
    page.locator("input[type=file]").set_input_files(tmp_path / "flats.csv")
    expect(page.get_by_label("Columns")).to_contain_text("650.5")
    page.get_by_label("Use of Floor").select_option("Only show it")
    page.get_by_role("button", name="Open the study").click()
    expect(page.locator(".pw-code")).to_contain_text("features=['Rent']")
    page.get_by_role("button", name="Choose").first.click()
    expect(page.locator(".pw-canvas")).to_contain_text("Rent")
    for name in ("Export…", "Report (HTML)"):
        page.get_by_role("button", name=name).click()
    with page.expect_download() as report:
        page.get_by_role("button", name="Download", exact=True).click()
    assert "The favourite is" in report.value.path().read_text("utf-8")
    [journal] = folder.glob("visitors/*/*.jsonl")
    assert len(pw.load(journal).answers) == 1
    page.close()

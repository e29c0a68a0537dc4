"""How many visitors at once the survey holds in 4 GB, from the memory of a few real ones."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright
from voila_driver import open_voila

VISITORS, ANSWERS, MEMORY = 5, 11, 4000

with TemporaryDirectory() as scratch, open_voila(Path(scratch)) as voila, sync_playwright() as tool:
    browser = tool.chromium.launch(executable_path=shutil.which("chromium"))
    for _ in range(VISITORS):
        page = browser.new_page()
        page.goto(f"{voila.address}/voila/render/survey.ipynb", timeout=120_000)
        for question in range(1, ANSWERS + 1):
            page.get_by_text(f"Question {question} of").wait_for(timeout=120_000)
            page.get_by_role("button", name="Choose").first.click()
    # Kernels share their libraries' pages, so one more costs only what is its own.
    kernels = [kernel.memory_full_info() for kernel in voila.kernels]
    each = max(kernel.uss for kernel in kernels) / 1e6
    fixed = (voila.server.memory_info().rss + kernels[0].rss) / 1e6 - each
    print(
        f"{each:.0f} MB a visitor, and {fixed:.0f} MB once: {(MEMORY - fixed) // each:.0f} in 4 GB"
    )

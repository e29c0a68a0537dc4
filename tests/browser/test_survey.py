"""The survey, served by a real Voilà to visitors with browsers of their own."""

from firefox_driver import wait_for
from jupyterlab_driver import PATIENCE
from playwright.sync_api import expect
from voila_driver import open_voila

import prefwidgets as pw


def visit(lab, voila):
    page = lab.browser.new_page()
    page.set_default_timeout(PATIENCE * 1000)
    page.goto(f"{voila.address}/voila/render/survey.ipynb")
    return page


def answer(page, question):
    page.get_by_text(f"Question {question} of 12").wait_for()
    page.get_by_role("button", name="Choose").first.click()


def test_visitors_are_led_from_start_to_end_and_take_their_kernels_with_them(lab, tmp_path):
    with open_voila(tmp_path) as voila:
        first, second = visit(lab, voila), visit(lab, voila)
        first.get_by_text("You will see twelve pairs").wait_for()
        for page in (first, second):
            answer(page, 1)
            page.get_by_text("Question 2 of 12").wait_for()
        first.reload()
        for question in range(2, 13):
            answer(first, question)
        first.get_by_text("Thank you").wait_for()
        expect(first.get_by_role("button", name="Choose")).to_have_count(0)
        journals = [*voila.folder.glob("*.jsonl")]
        assert sorted(len(pw.load(path).answers) for path in journals) == [1, 12]
        for route in ("voila/files", "files", "api/contents", "voila/render"):
            reply = first.request.get(f"{voila.address}/{route}/{journals[0].name}")
            assert '"answers"' not in reply.text()
        assert (
            journals[0].name not in first.request.get(f"{voila.address}/api/voila/contents").text()
        )
        for page in (first, second):
            page.goto("about:blank")
            page.close()
        wait_for(lambda: not voila.kernels, "the kernels to end")
        assert "inactivity" not in (tmp_path / "log").read_text()  # that is the slow way

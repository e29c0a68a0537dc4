"""The survey in visitors' own browsers: served by a real Voilà, and live from a notebook."""

from contextlib import suppress

import psutil
from firefox_driver import wait_for
from hands import open_tab, press
from playwright.sync_api import expect

import prefwidgets as pw

PHONE = {"viewport": {"width": 390, "height": 700}, "has_touch": True, "is_mobile": True}
CLASS = """
import pandas as pd, prefwidgets as pw
tarts = pd.DataFrame({"sugar": range(6)}, [f"tart {k}" for k in range(6)])
survey = pw.SurveyWidget(pw.PreferenceStudy(tarts), length=3, folder="class")
(live := survey.serve(network="127.0.0.1", port=0))
"""


def answer(page, question):
    page.get_by_text(f"Question {question} of").wait_for()
    page.get_by_role("button", name="Choose").first.click()


def test_visitors_are_led_from_start_to_end_and_take_their_kernels_with_them(voila, visit):
    first = visit(f"{voila.address}/voila/render/survey.ipynb")
    first.get_by_text("You will see twelve pairs").wait_for()
    second = visit(first.url)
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
    assert journals[0].name not in first.request.get(f"{voila.address}/api/voila/contents").text()
    for page in (first, second):
        page.goto("about:blank")
    wait_for(lambda: not voila.kernels, "the kernels to end")
    assert "inactivity" not in (voila.folder.parent / "log").read_text()  # that is the slow way


def test_a_page_that_has_lost_its_kernel_gets_another_and_keeps_its_answer(voila, visit):
    earlier = {*voila.folder.glob("*.jsonl")}
    page = visit(f"{voila.address}/voila/render/survey.ipynb")
    answer(page, 1)
    page.get_by_text("Question 2 of").wait_for()
    kernel = page.evaluate("JSON.parse(window['jupyter-config-data'].textContent).kernelId")
    page.context.set_offline(True)
    cookie = {"Cookie": "_xsrf=1234", "X-XSRFToken": "1234"}
    with page.context.browser.new_context() as elsewhere:  # as Voilà does after an idle minute
        assert elsewhere.request.delete(f"{voila.address}/api/kernels/{kernel}", headers=cookie).ok
    answer(page, 2)
    expect(page.locator(".pw-message")).to_contain_text("not saved yet. There is no connection")
    page.context.set_offline(False)
    page.get_by_text("Question 3 of").wait_for()
    [journal] = {*voila.folder.glob("*.jsonl")} - earlier
    assert len(pw.load(journal).answers) == 2


def test_a_class_answers_on_phones_and_the_teachers_panel_follows(notebook, visit):
    panel = notebook.run(CLASS)
    expect(panel.get_by_role("img", name="QR code")).to_be_visible()
    address = panel.get_by_role("link").get_attribute("href")
    phone = visit(address, **PHONE)
    for person in (1, 2):
        for question in (1, 2, 3):
            phone.get_by_text(f"Question {question} of 3").wait_for()
            phone.get_by_role("button", name="Choose").nth(question % 2).tap()  # no double tap
        expect(panel).to_contain_text(f"{person} rater{'s' * (person - 1)}, {3 * person} answers")
        press(phone, "Start as another person")
    assert phone.evaluate("document.documentElement.scrollWidth <= innerWidth")
    expect(panel.locator(".pw-canvas .leaf").first).to_be_visible()
    expect(panel.get_by_role("tabpanel")).to_contain_text("taste")
    assert "visitor" not in panel.inner_text()

    open_tab(panel, "Ranking")
    press(panel, "Stop the survey")
    expect(panel.get_by_role("link")).to_be_hidden()
    expect(panel).to_contain_text("The survey has stopped")
    answer(phone, 1)
    expect(phone.locator(".pw-message")).to_contain_text("There is no connection")
    notebook.run(f"live = survey.serve(port={address.rpartition(':')[2]})")
    phone.get_by_text("Question 2 of 3").wait_for()
    expect(panel).to_contain_text("3 raters, 7 answers")
    expect(panel.get_by_role("tab", name="Ranking")).to_have_attribute("aria-selected", "true")

    server = psutil.Process(notebook.value("live._server._process.pid"))
    notebook.restart()
    with suppress(psutil.NoSuchProcess):
        wait_for(lambda: server.status() == psutil.STATUS_ZOMBIE, "it to end with its kernel")

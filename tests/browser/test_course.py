from hands import drag, type_over
from playwright.sync_api import expect


def test_a_lesson_follows_its_slider_and_plays(notebook):
    lesson = notebook.run("import prefwidgets as pw\npw.lessons.autoplay()")
    expect(lesson.locator(".pw-canvas")).to_contain_text("No evidence yet")
    picture = lesson.locator("img").get_attribute("src")
    lesson.get_by_role("slider", name="Answers").click()
    for key in ("End", "ArrowLeft", "ArrowLeft"):
        notebook.page.keyboard.press(key)
    expect(lesson.locator(".pw-lesson-caption")).to_contain_text("After 38 answers")
    assert lesson.locator("img").get_attribute("src") != picture
    lesson.get_by_role("button", name="Play").click()
    expect(lesson.locator(".pw-lesson-caption")).to_contain_text("After 40 answers")


def test_a_lesson_refuses_an_impossible_value_and_follows_a_drag_during_play(notebook):
    lesson = notebook.run("import prefwidgets as pw\npw.lessons.autoplay()")
    caption, box = lesson.locator(".pw-lesson-caption"), lesson.get_by_role("spinbutton")
    for typed in ("999", "3"):
        type_over(box, typed)
        box.press("Enter")
    expect(caption).to_contain_text("After 3 answers")
    lesson.get_by_role("button", name="Play").click()
    expect(caption).not_to_contain_text("After 3 answers")
    drag(lesson.get_by_role("slider", name="Answers"), 0.75, steps=2)
    expect(caption).to_contain_text("After 30 answers")
    expect(lesson.get_by_role("button", name="Play")).to_be_visible()

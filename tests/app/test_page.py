"""The server's page in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from tests.app.servers import ASKED, serving, wait_until
from tests.helpers import write_pdf


@pytest.fixture(scope="module")
def address():
    with serving() as (_, address):
        yield address


@pytest.fixture
def page(browser, address):
    page, requests, errors = browser.new_page(), [], []
    page.set_default_timeout(60_000)
    expect.set_options(timeout=60_000)
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.goto(address)
    yield page
    page.close()
    assert not errors and all(url.startswith(address) for url in requests)


def test_by_keyboard_the_mark_is_right_after_emoji_and_markup_stays_text(page):
    passage = "🎉🎉👩‍🔬 <b>News</b> <img src=x>. The mill was built by Ida Marsh in 1902."
    for _ in range(5):  # Past the four examples.
        page.keyboard.press("Tab")
    page.keyboard.insert_text(passage)
    page.keyboard.press("Tab")
    page.keyboard.press("Tab")
    page.keyboard.type("Who built the mill?\n")
    expect(page.locator("#marked mark")).to_have_text("Ida Marsh")
    assert page.locator("#marked").text_content() == passage

    page.keyboard.press("Tab")
    page.keyboard.press("Tab")
    page.keyboard.press("Space")
    expect(page.locator("#map mark")).to_have_text(["Ida", "Marsh"])
    runner_up = page.locator("#answers button").nth(1)
    runner_up.press("Enter")
    expect(page.locator("#marked mark")).to_have_text(runner_up.locator(".text").text_content())
    assert page.locator("main b, main img").count() == 0


def test_the_examples_at_phone_width(page):
    page.set_viewport_size({"width": 360, "height": 700})
    page.get_by_label("Show the attention").check()
    for name, answer in (("A mill", "flood"), ("A manual", "four hours"), ("A message", "Harbour Café")):
        page.get_by_role("button", name=name, exact=True).click()
        expect(page.locator("#marked mark")).to_contain_text(answer)
        expect(page.get_by_role("status")).to_be_in_viewport(ratio=1)
        expect(page.locator("#answers button").first).to_be_in_viewport(ratio=1)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_chosen_file_is_read_or_its_fault_is_shown(page, tmp_path):
    page.set_input_files("#file", write_pdf(tmp_path / "a.pdf", ASKED["passage"]))
    expect(page.locator("#passage")).to_have_value(ASKED["passage"] + "\n")
    page.set_input_files("#file", write_pdf(tmp_path / "scan.pdf", None))
    expect(page.get_by_role("status")).to_contain_text("OCR")


def ask(page, question=ASKED["question"], passage=ASKED["passage"]):
    page.fill("#passage", passage)
    page.fill("#question", question)
    page.click("#ask")


def choose_file(page, name, text):
    page.set_input_files("#file", {"name": name, "mimeType": "text/plain", "buffer": text.encode()})


def test_the_heading_follows_the_score_and_an_abstention_shows_no_guess(page):
    def reply_with(score):
        answers = [{"answer": "", "score": 1 - score, "start": None, "end": None}] if score < 0.25 else []
        answers.append({"answer": "Ida Marsh", "score": score, "start": 0, "end": 9})
        page.route("**/answer", lambda route: route.fulfill(json=answers[0] | {"answers": answers}), times=1)
        ask(page)

    for score, status in ((0.9, "Answer: Ida Marsh"), (0.49, "Uncertain guess: Ida Marsh")):
        reply_with(score)
        expect(page.get_by_role("status")).to_have_text(status)
        expect(page.locator("#marked mark")).to_have_text("Ida Marsh")
    reply_with(0.0001)
    expect(page.get_by_role("status")).to_have_text("No good answer was found.")
    assert "Ida" not in page.locator("#output").inner_text() and page.locator("[aria-pressed=true]").count() == 0
    page.get_by_text("Show the unlikely guesses").click()
    page.locator("#answers button").click()
    expect(page.locator("#marked mark")).to_have_text("Ida Marsh")


def test_a_plausible_guess_stays_in_sight_when_the_model_abstains(page):
    answers = [{"answer": "", "score": 0.6}, {"answer": "Ida Marsh", "score": 0.2, "start": 0, "end": 9}]
    page.route("**/answer", lambda route: route.fulfill(json=answers[0] | {"answers": answers}), times=1)
    ask(page)
    expect(page.get_by_role("status")).to_have_text("No good answer was found.")
    expect(page.locator("#answers button")).to_be_visible()


def test_another_script_gets_a_warning_and_editing_clears_the_result(page):
    ask(page, passage="Мельницу построила Ида Марш в 1902 году.")
    expect(page.get_by_role("alert")).to_contain_text("the text is in Cyrillic script")
    ask(page, question="Кто построил мельницу?")
    expect(page.get_by_role("alert")).to_contain_text("the question is in Cyrillic script")
    page.get_by_label("Show the attention").check()
    ask(page)
    expect(page.locator("#map mark")).to_have_text(["Ida", "Marsh"])
    expect(page.get_by_role("alert")).to_be_hidden()

    page.locator("#passage").press("x")
    assert page.locator("mark").count() == 0 and page.locator("#output").inner_text().strip() == ""


def test_the_models_own_threshold_makes_the_page_abstain(page):
    ask(page, "What is the boiling point of mercury?")
    expect(page.get_by_role("status")).to_have_text("No good answer was found.")


def test_a_chinese_browser_gets_chinese_labels_and_the_chinese_example_is_answered(browser, address):
    page = browser.new_page(locale="zh-TW")
    page.goto(address)
    page.get_by_label("显示注意力").check()
    page.get_by_role("button", name="中文", exact=True).click()
    expect(page.get_by_role("status")).to_contain_text("林守义")
    expect(page.locator("#map mark").last).to_have_text("义")
    expect(page.get_by_role("alert")).to_be_hidden()
    assert set(re.findall("[A-Za-z]+", page.locator("body").inner_text())) == set(
        "Markdown HTML Office PDF Transformer chinese".split()
    )
    for passage, question, warning in [
        ("磨坊是王芳建造的。", "Who built the mill?", "问题是英文，但文本是中文；请用文本的语言提问"),
        ("Die Mühle wurde von Ida gebaut.", "Wer?", "文本是英文以外的语言，但此模型适用于英文，内置模型都不支持"),
    ]:
        page.fill("#passage", passage)
        page.fill("#question", question)
        page.press("#question", "Enter")
        expect(page.get_by_role("alert")).to_contain_text(warning)
    page.close()


def test_typed_text_survives_an_empty_file_and_an_example_and_a_file_can_be_chosen_twice(page, tmp_path):
    page.fill("#passage", "My own words.")
    choose_file(page, "empty.txt", " \n")
    expect(page.get_by_role("status")).to_contain_text("empty.txt")
    expect(page.get_by_role("status")).to_have_class("error")
    page.get_by_role("button", name="A mill").click()  # Playwright answers no, unless it is told otherwise.
    expect(page.locator("#passage")).to_have_value("My own words.")
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="A mill").click()
    expect(page.locator("#marked mark")).to_contain_text("flood")

    for text in ("A **first** draft", "A **second** draft"):
        (tmp_path / "a & b.md").write_text(text)
        page.set_input_files("#file", tmp_path / "a & b.md")
        expect(page.locator("#passage")).to_have_value(re.compile(r"\s+".join(text.replace("*", "").split())))
        assert page.input_value("#file") == "" and "a & b.md" in page.text_content("#source")


def test_a_question_asked_while_a_file_opens_is_answered_from_the_file(page):
    held = []
    page.route("**/text?*", lambda route: held.append(route))
    for typed in ("", "Omar built the mill."):
        page.fill("#passage", typed)
        choose_file(page, "mill.txt", ASKED["passage"])
        page.fill("#question", ASKED["question"])
        page.click("#ask")
        expect(page.get_by_role("status")).to_have_text("Opening mill.txt…")
        wait_until(lambda: page.title() and held).pop().continue_()  # Playwright runs handlers during its calls.
        expect(page.locator("#marked mark")).to_have_text("Ida Marsh")


def test_the_page_works_while_health_fails_and_uses_it_once_it_is_back(page):
    page.route("**/health", lambda route: route.abort())
    page.reload()
    ask(page)
    expect(page.locator("#marked mark")).to_have_text("Ida Marsh")
    page.unroute("**/health")
    ask(page, question="谁建造了磨坊？")
    expect(page.get_by_role("alert")).to_contain_text("Chinese")


def test_the_heat_map_marks_the_chosen_runner_up_in_any_window(page):
    page.get_by_label("Show the attention").check()
    ask(page, passage=f"🎉 {ASKED['passage']} {'Sheep graze on the hill. ' * 150}Omar Reed built the mill in 1950.")
    expect(page.locator("#heat")).to_be_visible()
    excerpts = set()
    for button in page.locator("#answers button").all()[::-1]:
        button.click()
        expect(page.locator("#heat")).to_be_visible()
        marked = "".join(page.locator("#map mark").all_text_contents())
        assert marked == button.locator(".text").text_content().replace(" ", "")
        excerpts.add(page.locator("#excerpt").is_visible())
    assert excerpts == {True, False}


def test_several_files_are_asked_together_and_the_answer_names_its_file_and_page(page, tmp_path):
    (tmp_path / "<b>.md").write_text("# Dam\n\n🎉 The dam was built by **Omar Reed**. It is tall.")
    pdf = write_pdf(tmp_path / "town.pdf", "A history.", ASKED["passage"])
    page.fill("#passage", "The mill was built by Lena Holt.")
    page.set_input_files("#file", [tmp_path / "<b>.md", pdf])
    expect(page.get_by_label("<b>.md, town.pdf")).to_be_checked()
    page.get_by_label("Show the attention").check()
    for question, answer, place, sentence in (
        ("Who built the mill?", "Ida Marsh", "town.pdf, page 2", ASKED["passage"]),
        (
            "Who built the dam?",
            "Omar Reed",
            "<b>.md, line 3, under “Dam”.",
            "Dam\n\n🎉 The dam was built by Omar Reed. It",
        ),
    ):
        page.fill("#question", question)
        page.click("#ask")
        expect(page.locator("#map mark")).to_have_text(answer.split())
        expect(page.locator("#marked mark")).to_have_text(answer)
        assert page.text_content("#place").startswith(place) and sentence in page.text_content("#marked")
    page.get_by_label("the text", exact=True).check()
    page.fill("#question", ASKED["question"])
    page.click("#ask")
    expect(page.locator("#marked mark")).to_have_text("Lena Holt")


def test_a_served_folder_is_asked_without_any_text_and_leaves_no_index_behind(browser, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    with serving("fixtures/notes.txt") as (_, address):
        page = browser.new_page()
        page.goto(address)
        expect(page.get_by_label("the server's documents")).to_be_checked(timeout=60_000)
        page.fill("#question", "Was the mill built on an old forge?")
        page.click("#ask")
        expect(page.get_by_role("status")).to_contain_text("Evidence: The mill was built", timeout=60_000)
        assert page.text_content("#place").startswith("fixtures/notes.txt, line 6") and list(tmp_path.glob("*/index"))
        page.close()
    assert not list(tmp_path.glob("*/index"))

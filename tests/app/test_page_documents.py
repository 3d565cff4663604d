"""The page on files and served documents, and the reports, at a laptop's size and a phone's."""

import json

import pytest
from playwright.sync_api import expect

from tests.app.servers import serving
from tests.helpers import DEV, bidaf, write_pdf

SIZES = [{"width": 1280, "height": 800}, {"width": 390, "height": 780}]
LEAVE = "# Leave\n\nIn 2025, staff may carry over 5 days.\n\n# Pay\n\nIt comes monthly."
MILL = "Who built the mill?"


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    docs = tmp_path_factory.mktemp("served")
    texts = {
        "hr/leave.md": LEAVE,
        "old/leave.md": "Interns may carry over 2 days.",
        "old/假.txt": "实习生可以结转两天。",
    }
    for name, text in texts.items():
        (docs / name).parent.mkdir(exist_ok=True)
        (docs / name).write_text(text, encoding="utf-8")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BIDAF_TOKEN", "s3cret")
        with serving(docs, "--workers", 1, "--max-body-bytes", 60_000) as (_, address):
            yield address


def opened(browser, address, **settings):
    page = browser.new_page(**settings)
    expect.set_options(timeout=60_000)
    page.goto(address)
    page.fill("#token", "s3cret")
    page.press("#token", "Tab")
    return page


def ask(page, question):
    page.fill("#question", question)
    page.press("#question", "Enter")


def text_file(name, text):
    return {"name": name, "mimeType": "text/plain", "buffer": text.encode()}


@pytest.mark.parametrize("size", SIZES, ids=str)
def test_a_served_answer_is_marked_at_its_offset_and_can_be_filtered_and_read_on(browser, address, size):
    page = opened(browser, address, viewport=size)
    ask(page, "How many days may staff carry over?")
    expect(page.locator("#marked mark")).to_be_in_viewport(ratio=1)
    assert page.locator("#marked mark").evaluate("mark => mark.previousSibling.data").endswith("carry over ")
    assert "monthly" not in page.text_content("#marked") and page.get_by_role("alert").is_hidden()
    page.click("#read-on")
    expect(page.locator("#marked")).to_contain_text("It comes monthly.")
    page.click("#others summary")
    page.locator("#passages button", has_text="Interns").click()
    expect(page.locator("#place")).to_contain_text("old/leave.md")
    page.select_option("#within", index=3)
    ask(page, "How many days may be carried over?")
    expect(page.locator("#marked mark")).to_contain_text("2")
    page.fill("#token", "wrong")
    ask(page, MILL)
    expect(page.get_by_role("status")).to_have_text("That is not the server's token.")
    page.close()


@pytest.mark.parametrize("size", SIZES, ids=str)
def test_long_runners_up_leave_the_mark_in_view_and_a_choice_lasts(browser, address, size):
    page, long = opened(browser, address, viewport=size), "a long and winding answer " * 20
    answers = [
        {"answer": f"{n} {long}", "score": 0.9 - n / 10, "start": 2_000 * n + 500, "end": 2_000 * n + 520}
        for n in range(5)
    ]
    page.route("**/answer", lambda route: route.fulfill(json=answers[0] | {"answers": answers}))
    page.fill("#passage", "Sheep graze on the hill. " * 500)
    ask(page, MILL)
    expect(page.locator("#marked mark")).to_be_in_viewport(ratio=1)
    page.locator("#answers button").nth(3).click()
    expect(page.locator("#marked mark")).to_be_in_viewport(ratio=1)
    page.unroute("**/answer")
    attention = {
        "model": "m",
        "question_words": ["Who"],
        "passage_words": ["a"],
        "offsets": [[0, 9_999]],
        "weights": {"a": [[1]]},
    }
    page.route("**/answer", lambda route: route.fulfill(json=answers[0] | {"answers": answers, "attention": attention}))
    page.get_by_label("Show the attention").check()
    expect(page.locator("#heat")).to_be_visible()
    expect(page.get_by_role("status")).to_contain_text("Answer: 3 a long")
    assert page.locator("#answers button").nth(3).get_attribute("aria-pressed") == "true"
    page.close()


def test_choosing_files_loses_no_text_and_says_what_is_asked(browser, address, tmp_path):
    page = opened(browser, address)
    page.fill("#passage", "My own words.")
    page.set_input_files("#file", text_file("a.txt", "Ida Marsh built the mill."))
    expect(page.locator("#source")).to_contain_text("Answers come from a.txt")
    assert page.input_value("#passage") == "My own words."

    page.fill("#passage", "")
    pdf = write_pdf(tmp_path / "big.pdf", "A history.", "Omar Reed built the mill.")
    pdf.write_bytes(pdf.read_bytes() + b"\n%" + b"x" * 50_000)  # It fits in a request, but not as base64.
    page.set_input_files("#file", pdf)
    expect(page.locator("#source")).to_contain_text("The text is from big.pdf")
    ask(page, MILL)
    expect(page.locator("#place")).to_have_text("big.pdf, page 2.")

    page.set_input_files("#file", [text_file(name, "word " * 5_000) for name in ("b.txt", "c.txt")])
    expect(page.get_by_role("status")).to_contain_text("Too large to open: b.txt, c.txt.")
    page.set_input_files("#file", [text_file(name, "It rains.") for name in ("b.txt", "c.txt")])
    expect(page.locator("#passage")).to_have_value("")
    page.set_input_files("#file", text_file("a.txt", "Ida Marsh built the mill."))
    expect(page.locator("#passage")).to_have_value("Ida Marsh built the mill.")
    page.locator("#passage").press("x")
    expect(page.locator("#source")).to_contain_text("without page or line numbers")
    page.close()


def test_a_chinese_browser_is_told_of_a_files_fault_in_chinese(browser, address, tmp_path):
    page = opened(browser, address, locale="zh-CN")
    page.set_input_files("#file", write_pdf(tmp_path / "a.pdf", "A history.", None))
    expect(page.locator("#source")).to_contain_text("a.pdf：第 2 页没有文字")
    page.set_input_files("#file", write_pdf(tmp_path / "scan.pdf", None))
    expect(page.get_by_role("status")).to_contain_text("scan.pdf：此 PDF 没有文字")
    page.close()


def test_on_a_phone_the_reports_show_each_f1_and_the_answers_column(browser, tmp_path, capsys):
    page, passage = (
        browser.new_page(viewport=SIZES[1]),
        "Sheep graze on the hill. " * 9 + "Ida Marsh built the mill. It rains. " + "It is cold. " * 9,
    )
    (predictions := tmp_path / "a.json").write_text(json.dumps({"dev-0-0": "Ana"}))
    bidaf(capsys, "score", DEV, predictions, "--compare", predictions, "--report", tmp_path / "report.html")
    bidaf(capsys, "explain", "--question", MILL, "--passage", passage, "--output", tmp_path / "map.html")
    for name, cells in (("report", "table.scores td.number:not(.share)"), ("map", ":not(details) > .scroll th.answer")):
        page.goto((tmp_path / f"{name}.html").as_uri())
        edges = page.locator(cells).evaluate_all("all => all.map((each) => each.getBoundingClientRect().right)")
        assert edges and all(0 < each <= 390 for each in edges)
    cell = page.locator(".heat td:visible").first
    assert float(cell.inner_text()) == pytest.approx(float(cell.get_attribute("title")), abs=0.51)
    page.close()

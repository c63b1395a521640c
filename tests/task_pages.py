"""What a worker does on the site's pages, in a browser."""

import json

from crowd import settings
from playwright.sync_api import expect

expect.set_options(timeout=30_000)


def pass_quiz(page, corpus, round_):
    for number, question in enumerate(settings(corpus, round_)["quiz"]):
        page.check(f"[name=q{number}][value='{question['answer']}']")
    page.keyboard.press("Enter")


def page_data(page):
    return json.loads(page.locator("#task").text_content())


def marked(page, selector=".outline"):
    return set(page.locator(f"#stage {selector}").evaluate_all("all => all.map(each => Number(each.dataset.object))"))


def expect_line(page, number):
    expect(page.locator(f".line:nth-child({number + 1}).current")).to_be_visible()


def word(page, line, text):
    return page.locator(f"#passage [data-line='{line}']").get_by_text(text, exact=True).first


def drag(page, line, first, last):
    word(page, line, first).hover()
    page.mouse.down()
    word(page, line, last).hover()
    page.mouse.up()


def expect_answers(page, *texts):
    expect(page.locator(".current .answers span")).to_have_text(list(texts))

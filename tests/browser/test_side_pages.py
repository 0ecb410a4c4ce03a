import re

import pandas as pd
from playwright.sync_api import expect

from browsing import saved
from regimes.learn.text.samples import sample_headlines
from side_pages import MARKUP, as_bytes, loans


def upload(page, label, content, name="file.csv"):
    box = page.get_by_test_id("stFileUploader").filter(has_text=label).locator("input")
    box.set_input_files({"name": name, "mimeType": "text/plain", "buffer": as_bytes(content)})


def test_a_table_is_projected_then_classified_and_a_new_one_scored(page):
    page.goto("/Projection?table_source=Upload")
    upload(page, "Labelled table", loans())
    expect(page.get_by_text("The classes differ, but overlap")).to_be_visible()
    chart = page.locator(".js-plotly-plot").first
    expect(chart.locator(".legendtext")).to_have_text([MARKUP, "NA", "None"])
    assert len(pd.read_csv(saved(page, "Download coordinates"))["LD2 held out"].dropna()) == 120
    chart.locator(".point").first.hover(force=True)
    expect(chart.locator(".hovertext")).to_contain_text("loan_id: 1")

    page.get_by_role("link", name="Classifiers").click()
    expect(page.get_by_text("beats the baseline")).to_be_visible()
    page.get_by_role("tab", name="Score a file").click()
    upload(page, "File to score", loans(30, seed=1).assign(currency="=1+1"))
    scored = pd.read_csv(saved(page, "Download predictions"), keep_default_na=False)
    assert (scored["predicted"] == scored["grade"]).mean() > 0.6
    assert scored["currency"][0] == "'=1+1"
    expect(page.get_by_test_id("stMain").locator("img")).to_have_count(0)


def test_an_upload_on_the_classifiers_page_reaches_regressors(page):
    page.goto("/Classifiers?table_source=Upload")
    upload(page, "Labelled table", loans().rename(columns={"income": "target"}))
    expect(page.get_by_role("heading", name="Regressors: file.csv")).to_be_visible()
    expect(page.get_by_text("Predicted target")).to_be_visible()


def test_texts_are_classified_and_a_file_is_segmented(page):
    page.goto("/Text?text_source=Upload")
    upload(page, "Labelled texts", sample_headlines("Chinese headlines"))
    sentence = page.get_by_role("textbox", name="Sentence")
    sentence.fill("央行降息")
    sentence.press("Enter")
    expect(page.get_by_text("ahead of").filter(has_text="利率")).to_have_count(4)

    page.get_by_role("tab", name="Segment").click()
    upload(page, "File to segment", "央行宣布\n\nGDP增长\n", "news.txt")
    segmented = saved(page, "Download 3 segmented lines").read_text("utf-8")
    assert segmented == "央行 宣布\n\nGDP 增长\n"


def test_own_priors_outlast_a_visit_to_another_page(page):
    page.goto("/Classifiers?table_view=Why they differ")
    page.get_by_role("button", name="Settings").click()
    page.get_by_role("combobox", name="Class priors").click()
    page.get_by_role("option", name="My own").click()
    editor = page.get_by_test_id("stPopoverBody").get_by_test_id("stDataFrame")
    editor.dblclick(position={"x": 330, "y": 52})
    page.locator("#portal input").fill("8")
    page.keyboard.press("Enter")
    prior = page.get_by_test_id("stMain").locator("td", has_text=re.compile(r"^0\.80*$"))
    expect(prior).to_be_attached()
    page.keyboard.press("Escape")

    page.get_by_role("link", name="Projection").click()
    expect(page.get_by_text("The classes separate")).to_be_visible()
    page.get_by_role("link", name="Classifiers").click()
    page.get_by_role("tab", name="Why they differ").click()
    expect(prior).to_be_attached()

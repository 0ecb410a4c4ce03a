"""Settings in the URL, and the browser's history. Each step waits for the page to finish."""

import re

from playwright.sync_api import expect

from browsing import settle

BOOKMARK = "?states=4&start=2012-01-01"
LAST_WORDS = {
    "Regimes": "real clustering of risk",
    "Backtest": "Returns by year",
    "Projection": "Sample table",
}


def arrive(page, name, address):
    expect(page.get_by_text(LAST_WORDS[name])).to_be_visible()
    settle(page)
    expect(page).to_have_url(address)


def test_a_direct_link_works_after_a_cold_start(page, unvisited_url):
    page.goto(f"{unvisited_url}/Backtest?states=2")
    expect(page.get_by_text("buy and hold on Sharpe ratio")).to_be_visible()
    expect(page.get_by_role("link", name="Watchlist")).to_be_visible()


def test_a_bookmark_holds_across_pages_and_each_back_returns_one_page(page):
    route = [("Regimes", "/"), ("Projection", "/Projection"), ("Backtest", "/Backtest")]
    page.goto(f"/{BOOKMARK}")
    arrive(page, "Regimes", f"/{BOOKMARK}")
    entries = page.evaluate("history.length")
    for name, path in route[1:]:
        page.get_by_role("link", name=name).click()
        arrive(page, name, path + BOOKMARK)
    expect(page.get_by_text("1,760 daily rows")).to_be_visible()
    assert page.evaluate("history.length") == entries + 2
    for name, path in route[1::-1]:
        page.go_back()
        arrive(page, name, path + BOOKMARK)
    expect(page.get_by_text("1,760 daily rows")).to_be_visible()
    expect(page.get_by_role("radio", name="4", exact=True)).to_be_checked()


def test_back_undoes_a_change_for_good_even_in_a_closed_popover(page):
    page.goto("/Backtest?start=2012-01-01&cost=25")
    arrive(page, "Backtest", "/Backtest?start=2012-01-01&cost=25")
    popover, cost = page.get_by_role("button", name="Costs"), page.get_by_label("Cost a side")
    page.get_by_role("radio", name="2", exact=True).click()
    arrive(page, "Backtest", "/Backtest?start=2012-01-01&cost=25&states=2")
    popover.click()
    expect(cost).to_have_value("25")
    cost.fill("40")
    cost.press("Enter")
    expect(page.get_by_text("40 bp")).to_be_visible()
    page.keyboard.press("Escape")
    expect(cost).to_be_hidden()

    page.go_back()
    expect(page.get_by_text("25 bp")).to_be_visible()
    settle(page)
    page.get_by_role("tab", name="The outlook's record").click()
    expect(page.get_by_text("Chance given to a regime")).to_be_visible()
    expect(page).to_have_url(re.compile("cost=25&states=2&record="))
    popover.click()
    expect(cost).to_have_value("25")


def test_the_recommended_model_replaces_the_one_in_the_url(page):
    page.goto("/Model?states=6&model=jump&start=2016-01-01")
    page.get_by_role("button", name="Use this model").click()
    expect(page.get_by_role("button", name="In use")).to_be_disabled()
    expect(page).not_to_have_url(re.compile("states=6"))
    page.get_by_role("tab", name="Stability").click()
    expect(page.get_by_text("Resampled histories give the same label")).to_be_visible()

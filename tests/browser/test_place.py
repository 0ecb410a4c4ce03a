"""The Regimes page keeps the user's place, and its downloads are what is on screen."""

import re

import pandas as pd
from playwright.sync_api import expect

import regimes
from browsing import give, saved, settle
from markets import as_csv, as_prices, simulate

LAST_WORDS = "shuffled histories (p ="


def opened(page, address):
    page.goto(address)
    expect(page.get_by_text(LAST_WORDS)).to_be_visible()
    settle(page)
    return page


def shows(page, first, last):
    """Waits for a chart whose dates begin and end with these."""
    page.wait_for_function(
        """([first, last]) => {
            const range = document.querySelector('.js-plotly-plot')?.layout?.xaxis.range;
            return range && range[0].startsWith(first) && range[1].startsWith(last);
        }""",
        arg=[first, last],
    )
    settle(page)


def test_a_dragged_period_outlasts_a_view_a_scale_a_reload_and_back(page):
    opened(page, "/")
    box = page.locator(".js-plotly-plot .nsewdrag").first.bounding_box()
    for year, act in ((2008.1, page.mouse.down), (2008.9, page.mouse.up)):
        page.mouse.move(box["x"] + box["width"] * (year - 1999) / 20, box["y"] + 99, steps=5)
        act()
    shows(page, "2008", "2008")
    expect(page).to_have_url(re.compile(r"range=2008-\d\d-\d\d\.\.2008"))
    assert (
        page.evaluate("10 ** document.querySelector('.js-plotly-plot').layout.yaxis.range[1]")
        < 1600
    )
    page.get_by_role("radio", name="As known then").click()
    expect(page.get_by_text("Hindsight later revised")).to_be_visible()
    page.get_by_text("Log scale").click()
    expect(page).to_have_url(re.compile("log=False"))
    shows(page, "2008", "2008")
    page.reload()
    shows(page, "2008", "2008")
    page.go_back()
    shows(page, "2008", "2008")
    page.get_by_role("radio", name="All").click()
    shows(page, "1999", "2018")


def test_a_click_on_an_episode_goes_there(page):
    opened(page, "/?detail=Episodes")
    grid = page.get_by_test_id("stDataFrame").first
    grid.hover(position={"x": 40, "y": 55})
    page.wait_for_timeout(500)  # the grid ignores a click from a pointer that it has not seen
    grid.click(position={"x": 30, "y": 50}, delay=100)
    shows(page, "2018-09", "2018-12-31")


def test_uploads_in_a_row_keep_the_view_and_the_download_is_that_view(page):
    page.goto("/?source=Upload")
    for number in range(4):
        frame = simulate(900, seed=number)
        frame.iloc[880, 0] *= 0.3
        give(page, **{f"file{number}": as_csv(frame)})
        expect(page.get_by_role("heading", name=f"file{number}.csv")).to_be_visible()
        expect(page.get_by_text(LAST_WORDS)).to_be_visible()
        if not number:
            for name in ("As known then", "6M"):
                page.get_by_role("radio", name=name).click()
                expect(page).to_have_url(re.compile(name.split()[0]))
                settle(page)
            page.get_by_text("Log scale").click()
            expect(page).to_have_url(re.compile("log=True"))
        settle(page)
    expect(page).to_have_url("/?source=Upload&view=As+known+then&range=6M&log=True")
    expect(page.get_by_role("radio", name="6M")).to_be_checked()
    table = pd.read_csv(saved(page, "Download table"), parse_dates=["date"])
    assert table["state"].equals(regimes.backtest(as_prices(frame)).table["state"])
    assert set(table["view"]) == {"as known then"}
    assert table["date"][table["bad_tick"]].tolist() == [frame.index[880]]


def test_dates_apply_on_enter_and_wrong_ones_leave_the_symbol_picker(page):
    page.goto("/?source=Upload")
    wide = pd.DataFrame({name: simulate(500, seed=len(name))["price"] for name in ("AA", "BBB")})
    give(page, wide=wide.to_csv().encode())
    page.get_by_role("combobox", name="Symbol").click()
    page.get_by_role("option", name="AA").click()
    expect(page.get_by_text(LAST_WORDS)).to_be_visible()
    for label, date, message in (
        ("From", "2010-01-01", "choose dates within it"),
        ("To", "2009-01-01", "is after the last"),
    ):
        settle(page)
        page.get_by_role("textbox", name=label).fill(date)
        page.keyboard.press("Enter")
        expect(page.get_by_text(message)).to_be_visible()
        settle(page)
        expect(page.get_by_role("combobox", name="Symbol")).to_be_visible()


def test_a_swipe_over_the_chart_scrolls_a_phone(new_page):
    phone = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}
    page = opened(new_page(**phone), "/")
    plot, main = page.locator(".js-plotly-plot").first, page.get_by_test_id("stMain")
    plot.scroll_into_view_if_needed()
    before, y = main.evaluate("main => main.scrollTop"), plot.bounding_box()["y"] + 150
    touch = page.context.new_cdp_session(page)
    for kind, points in (("Start", [0]), ("Move", [40]), ("Move", [150]), ("End", [])):
        at = [{"x": 200, "y": y + down} for down in points]
        touch.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": at})
    page.wait_for_function(
        "before => document.querySelector('[data-testid=stMain]').scrollTop < before - 50",
        arg=before,
        timeout=5000,
    )


def test_a_table_can_be_copied_and_its_formulas_are_inert(new_page):
    page = new_page(permissions=["clipboard-read", "clipboard-write"])
    page.goto("/Watchlist?list=Upload")
    give(page, **{"=SUM(A1)": as_csv(simulate(400))})
    expect(page.get_by_test_id("glide-cell-0-0")).to_be_attached()
    settle(page)
    grid = page.get_by_test_id("stDataFrame").first
    grid.hover(position={"x": 400, "y": 55})
    page.wait_for_timeout(500)
    grid.click(position={"x": 400, "y": 50}, delay=100)
    page.wait_for_timeout(300)
    page.keyboard.press("Control+a")
    page.wait_for_timeout(300)
    page.keyboard.press("Control+c")
    page.wait_for_timeout(300)
    assert "'=SUM(A1)" in page.evaluate("navigator.clipboard.readText()").split("\t")

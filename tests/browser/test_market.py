import re

import pandas as pd
from playwright.sync_api import expect

import regimes
from browsing import give, saved, settle
from markets import as_csv, as_prices, simulate

MARKUP = "![x](http:example.invalid) <img src=x onerror=alert(1)>"


def click_first_row(page):
    settle(page)
    expect(page.get_by_test_id("glide-cell-0-0")).to_be_attached()  # the grid has been drawn
    grid = page.get_by_test_id("stDataFrame").first
    grid.hover(
        position={"x": 24, "y": 55}
    )  # it ignores a click from a pointer that it has not seen
    page.wait_for_timeout(500)
    grid.click(position={"x": 20, "y": 50}, delay=100)


def legend(page):
    return page.locator(".js-plotly-plot").first.locator(".legendtext")


def test_from_the_sample_to_a_downloaded_table_of_an_upload(new_page):
    page, frame = new_page(), simulate(900)
    page.goto("/")
    expect(legend(page)).to_contain_text(list(regimes.detect(regimes.sample_prices()).states.names))
    expect(page.get_by_text("real clustering of risk")).to_be_visible()

    page.get_by_role("radio", name="Upload").click()
    give(page, mine=as_csv(frame))
    expect(page.get_by_role("heading", name="mine.csv")).to_be_visible()
    page.get_by_role("radio", name="2", exact=True).click()
    expected = regimes.detect(as_prices(frame), states=2)
    expect(legend(page)).to_have_text([*expected.states.names, "Data notice"])
    expect(page).to_have_url(re.compile("states=2"))
    table = pd.read_csv(saved(page, "Download table"), parse_dates=["date"])
    pd.testing.assert_frame_equal(table, expected.table, check_dtype=False)

    page.get_by_role("link", name="Backtest").click()
    expect(page.get_by_role("heading", name="Backtest: mine.csv")).to_be_visible()
    expect(page.get_by_text(regimes.backtest(as_prices(frame), states=2).verdict)).to_be_visible()

    stranger = new_page()
    stranger.goto(page.url)
    expect(stranger.get_by_text("Drop a price file")).to_be_visible()


def test_hover_gives_the_exchange_date_in_any_time_zone(new_page):
    page = new_page(timezone_id="America/Los_Angeles")
    page.goto("/?range=1M")
    expect(page.get_by_text("real clustering of risk")).to_be_visible()
    plot = page.locator(".js-plotly-plot").first.locator(".nsewdrag").first
    plot.hover(position={"x": plot.bounding_box()["width"] - 3, "y": 150}, force=True)
    expect(page.locator(".hovertext", has_text="2,506.85")).to_contain_text(
        re.compile(r"2018-12-31.*Probability \d\d%.*Volume 3,442,870,000")
    )


def test_a_click_on_the_sample_watchlist_opens_the_same_reading(page):
    first = regimes.scan().ranked[0]
    page.goto("/Watchlist")
    expect(page.get_by_text("of 20 symbols changed regime")).to_be_visible()
    click_first_row(page)
    expect(page.get_by_role("heading", name=f"{first.symbol} (sample")).to_be_visible()
    expect(page.get_by_role("heading", name=first.current.name)).to_be_visible()
    expect(page).to_have_url(re.compile(f"sample={first.symbol}"))


def test_sorting_and_tabbing_open_no_row_and_a_sorted_row_opens_its_own_symbol(new_page):
    page = new_page(has_touch=True)
    page.goto("/Watchlist")
    expect(page.get_by_test_id("glide-cell-1-0")).to_be_attached()
    settle(page)
    first, grid = page.get_by_test_id("glide-cell-1-0"), page.get_by_test_id("stDataFrame").first
    grid.tap(position={"x": 50, "y": 17})
    expect(first).to_have_text("AAPL")
    page.get_by_role("button", name="Download table").focus()
    for key in ["Shift+Tab"] * 3 + ["Tab"] * 3:
        page.keyboard.press(key)
    page.wait_for_timeout(500)
    expect(page).to_have_url(re.compile("/Watchlist"))
    click_first_row(page)
    expect(page).to_have_url(re.compile("sample=AAPL"))


def test_uploads_are_scanned_and_their_text_stays_text_down_to_the_briefs(new_page, tmp_path):
    page = new_page()
    wide = pd.DataFrame({f"{MARKUP} {n}": simulate(500, seed=n)["price"] for n in (1, 2)})
    page.goto("/Watchlist?list=Upload")
    give(page, wide=wide.to_csv().encode(), empty=b"")
    expect(page.get_by_text("of 2 symbols changed regime")).to_be_visible()
    expect(page.get_by_text("empty.csv is empty")).to_be_visible()
    expect(page.get_by_role("button", name="Fullscreen").first).to_be_attached()
    assert page.get_by_role("button", name="Download as CSV").count() == 0
    briefs = [saved(page, "Download brief").read_bytes()]
    click_first_row(page)
    expect(page.get_by_role("heading", name=MARKUP)).to_be_visible()
    expect(page.get_by_text("shuffled histories (p =")).to_be_visible()
    assert page.get_by_test_id("stMain").locator("img").count() == 0
    briefs.append(saved(page, "Download brief").read_bytes())
    page.go_back()
    expect(page.get_by_text("of 2 symbols changed regime")).to_be_visible()
    give(page, another=as_csv(simulate(500)))
    expect(page.get_by_text("of 3 symbols changed regime")).to_be_visible()

    for brief in briefs:
        path = tmp_path / "brief.html"
        path.write_bytes(brief)
        reader = new_page(offline=True)
        reader.goto(path.as_uri())
        expect(reader.locator("figure .main-svg").first).to_be_visible()
        expect(reader.get_by_text(MARKUP).first).to_be_visible()
        assert reader.locator("img").count() == 0
        assert len(re.findall(rb"/Type /Page\b", reader.pdf(prefer_css_page_size=True))) == 1

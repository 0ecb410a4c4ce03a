import pytest
from playwright.sync_api import expect


@pytest.mark.parametrize("width", [1280, 390])
def test_the_samples_correlations_are_wide_enough_to_read(new_page, width):
    page = new_page(viewport={"width": width, "height": 900})
    page.goto("/Portfolio")
    expect(page.get_by_text("10 holdings and 5.0% cash")).to_be_visible()
    expect(page.locator(".heatmaplayer image")).to_have_count(3)
    page.wait_for_function(
        """() => [...document.querySelectorAll(".heatmaplayer image")]
            .map(map => map.getBoundingClientRect())
            .every(box => box.width > 180 && box.right <= innerWidth)"""
    )
    expect(page.get_by_test_id("stException")).to_have_count(0)

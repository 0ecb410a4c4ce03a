"""Steps that the browser tests share."""

from playwright.sync_api import expect


def settle(page):
    """Waits for the end of a run. First wait for something that only this run draws."""
    expect(page.locator("[data-test-script-state=notRunning]")).to_be_attached()


def saved(page, label):
    """The path of the file that a download button gives."""
    button = page.get_by_role("button", name=label)
    expect(button).to_be_visible()
    settle(page)
    with page.expect_download() as download:
        button.click()
    return download.value.path()


def give(page, **files):
    payloads = [
        {"name": f"{name}.csv", "mimeType": "text/csv", "buffer": data}
        for name, data in files.items()
    ]
    page.locator("input[type=file]").set_input_files(payloads)

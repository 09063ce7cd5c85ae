"""Headless browsers for the tests of the HTML report, which each run in Chromium and in Firefox.

Selenium drives them, as it takes the browsers that a distribution ships. Chromium and its
chromedriver must be on PATH. Without Firefox, its half of the tests is skipped.
"""

import os
import shutil

import pytest
from selenium import webdriver

from tests.browser.page import Page
from tosa_backends.toolchain import Bundle, install

GECKODRIVER = Bundle("geckodriver", ("geckodriver",), "conda install -c conda-forge geckodriver")
WINDOW = {"width": 1280, "height": 800}


def chromium():
    browser, driver = shutil.which("chromium"), shutil.which("chromedriver")
    assert browser and driver, "these tests need: sudo apt install chromium chromium-driver"
    options = webdriver.ChromeOptions()
    options.binary_location, options.enable_bidi = browser, True
    for flag in ("headless", "disable-background-networking", "disable-component-update"):
        options.add_argument(f"--{flag}")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # as root, Chromium does not start otherwise
    return webdriver.Chrome(options, webdriver.ChromeService(driver))


def firefox():
    if not (browser := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("Firefox is not on PATH: sudo apt install firefox-esr")
    driver = shutil.which("geckodriver") or str(
        install(GECKODRIVER, "geckodriver is not on PATH") / "bin" / "geckodriver"
    )
    options = webdriver.FirefoxOptions()
    options.binary_location, options.enable_bidi = browser, True
    options.add_argument("--headless")
    return webdriver.Firefox(options, webdriver.FirefoxService(driver))


@pytest.fixture(scope="session", params=[chromium, firefox])
def browser(request):
    """A browser's driver, and the list to which the errors of its scripts are added."""
    with request.param() as driver:
        driver.browsing_context.set_viewport(context=driver.current_window_handle, viewport=WINDOW)
        errors = []
        driver.script.add_javascript_error_handler(lambda error: errors.append(error.text))
        yield driver, errors


@pytest.fixture
def page(browser):
    """A page on which a script's error, or loading anything but the file itself, fails the test."""
    driver, errors = browser
    errors.clear()
    yield Page(driver)
    assert driver.execute_script("return performance.getEntriesByType('resource')") == []
    assert not errors

"""A report in a browser, as the tests see it, and a way to make reports from results."""

from selenium.webdriver import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

from tests.daily.project import call, result, save_results

MARKUP = "</script><img src=x onerror=document.title='run'><!-- $script & \"'"

# True if the element's corners are in the window, and nothing covers or clips them.
IS_IN_VIEW = """
const [element] = arguments, box = element.getBoundingClientRect();
return box.width > 0 && [[box.left + 2, box.top + 2], [box.right - 2, box.bottom - 2]].every(
  ([x, y]) => element.contains(document.elementFromPoint(x, y)));
"""


class Page:
    """The browser's one tab. Elements are named by CSS selectors.

    The report draws itself within each event, so only going back has to be waited for.
    """

    def __init__(self, driver):
        self.driver = driver

    def open(self, address):
        self.driver.get("about:blank")  # so that a change after the `#` alone loads afresh too
        self.driver.get(address)

    @property
    def link(self):
        """The part of the address that holds the page's state."""
        return self.driver.execute_script("return location.hash")

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        """The text of each element that is displayed, with its white space made single spaces."""
        script = """return [...document.querySelectorAll(arguments[0])]
            .filter((element) => element.checkVisibility()).map((element) => element.innerText)"""
        return [" ".join(text.split()) for text in self.driver.execute_script(script, selector)]

    def text(self, selector):
        [text] = self.texts(selector)
        return text

    def section(self, title):
        [text] = [text for text in self.texts("#result section") if text.startswith(title)]
        return text

    def is_in_view(self, selector):
        return self.driver.execute_script(IS_IN_VIEW, self.find(selector))

    def click(self, selector):
        self.find(selector).click()

    def choose(self, name, value):
        Select(self.find(f"#{name}")).select_by_value(value)

    def search(self, text):
        self.click("#clear")
        self.find("#text").send_keys(text)

    def press(self, *keys):
        ActionChains(self.driver).send_keys(*keys).perform()

    def back(self):
        self.driver.execute_async_script(
            "addEventListener('popstate', () => arguments[0](), {once: true}); history.back()"
        )

    def wait_until(self, condition):
        WebDriverWait(self.driver, 30, poll_frequency=0.05).until(lambda _: condition())


def failure(case, cause, status="mismatch", **fields):
    return result(case, status, cause=cause, why=f"because of {cause}", **fields)


def report_of(folder, results, baseline=None, name="report"):
    """Write the report of some result lines, and return its address."""
    words = [save_results(folder / f"{name}.jsonl", results), f"--report={name}.html"]
    if baseline:
        words += ["--baseline", save_results(folder / "baseline.jsonl", baseline)]
    done = call(folder, "report", *words)
    assert done.code in (0, 1), done.output
    return (folder / f"{name}.html").as_uri()

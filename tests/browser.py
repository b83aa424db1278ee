"""Headless Chromium with no network, for the tests and the benchmark of the report."""

import shutil

from selenium import webdriver
from selenium.webdriver import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait


class Browser:
    def __init__(self, downloads, width=1280, height=900):
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        # Its sandbox refuses to run as root, which CI is.
        for flag in ("--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage"):
            options.add_argument(flag)
        options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND")
        options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        service = webdriver.ChromeService(shutil.which("chromedriver"))
        self.driver = webdriver.Chrome(options, service)
        self.driver.set_network_conditions(offline=True, latency=0, throughput=0)
        self.resize(width, height)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.driver.quit()

    def resize(self, width, height):
        """A narrow screen is a phone's, whose scroll bars take no room."""
        screen = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": width < 600}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)

    def open(self, page, address=""):
        self.driver.get("about:blank")
        self.driver.get(page.as_uri() + address)

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def one(self, selector):
        """Waits for it."""
        return self.until(lambda: self.all(selector))[0]

    def until(self, condition):
        return WebDriverWait(self.driver, 120, 0.02).until(lambda _: condition())

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)"
        return self.driver.execute_script(script, selector)

    def shown(self, selector):
        """Those that this width displays."""
        script = "return [...document.querySelectorAll(arguments[0])]"
        return self.driver.execute_script(f"{script}.filter((e) => e.checkVisibility())", selector)

    def is_in_sight(self, element):
        """Whether both of its ends are on the screen, with nothing over them."""
        script = """
            const [element] = arguments;
            const { left, right, top, bottom } = element.getBoundingClientRect();
            return [[left + 2, top + 2], [right - 2, bottom - 2]].every(
                (corner) => element.contains(document.elementFromPoint(...corner)));
        """
        return self.driver.execute_script(script, element)

    def scroll_to(self, element):
        """Up or down, but never sideways."""
        script = "scrollBy(0, arguments[0].getBoundingClientRect().top - innerHeight / 2)"
        self.driver.execute_script(script, element)

    def click(self, element):
        self.scroll_to(element)
        element.click()

    def press(self, *keys):
        ActionChains(self.driver, duration=0).send_keys(*keys).perform()

    @property
    def focused(self):
        return self.driver.switch_to.active_element

    def complaints(self):
        """What the console got since the last call."""
        return [each["message"] for each in self.driver.get_log("browser")]

    def words_before_the_first_figure(self):
        """With the side bar's, which come later in the source but stand beside them."""
        script = """
            const range = new Range();
            range.setStart(document.body, 0);
            range.setEndBefore(document.querySelector("figure"));
            const holder = document.body.appendChild(document.createElement("div"));
            holder.append(range.cloneContents());
            const text = `${holder.innerText} ${document.querySelector("nav").innerText}`;
            holder.remove();
            return text;
        """
        return self.driver.execute_script(script).split()

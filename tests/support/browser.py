"""Exported pages in real headless Chromium, which is kept off the network."""

import io
import shutil
from contextlib import contextmanager

import numpy as np
from PIL import Image
from playwright.sync_api import sync_playwright

CHROMIUM = shutil.which("chromium")
PHONE = {"viewport": {"width": 390, "height": 760}, "has_touch": True, "is_mobile": True}
_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--enable-unsafe-swiftshader",  # WebGL without a GPU
]
# Drawing in software is most of what a page costs, and a test of matrices needs none of it.
_NO_DRAWING = """{
    let bundle;
    const renderer = class { setPixelRatio() {} getPixelRatio() {} setSize() {} render() {} };
    Object.defineProperty(window, "THREE", {
        get: () => bundle, set: (real) => (bundle = { ...real, WebGLRenderer: renderer }) });
}"""


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=_FLAGS)


class Page:
    """`faults` gathers every error, and every request but that for the file itself."""

    def __init__(self, browser, draws=True, **options):
        self.tab = browser.new_page(**{"viewport": {"width": 900, "height": 400}, "offline": True, **options})
        self.faults, self._address = [], None
        if not draws:
            self.tab.add_init_script(_NO_DRAWING)
        self.tab.on("pageerror", lambda error: self.faults.append(error.stack))
        self.tab.on("console", lambda message: message.type == "error" and self.faults.append(message.text))
        self.tab.on("request", lambda request: request.url == self._address or self.faults.append(request.url))

    def open(self, path):
        self._address = path.as_uri()
        self.tab.goto(self._address)
        self.tab.evaluate("window.stepmotion.then(() => true)")
        return self

    def enter(self, name, value, event="change"):
        """Do to a control what the browser does once a hand has changed it. That is far quicker than the hand."""
        script = """([name, value, event]) => {
            const control = [...document.querySelectorAll('input, select')].find((one) => one.ariaLabel === name);
            control.value = value;
            control.dispatchEvent(new Event(event));
        }"""
        self.tab.evaluate(script, [name, value, event])

    def slide(self, name, value):
        self.enter(name, value, "input")

    def field(self, name):
        return self.tab.get_by_label(f"{name} value", exact=True)

    def type(self, name, text):
        self.field(name).fill("")
        self.tab.keyboard.type(text)  # key by key, as `fill` would get past a handler that swallows them
        self.tab.keyboard.press("Enter")

    def scrub(self, label, time_s):
        self.enter("Clip", label)
        self.slide("Time", time_s)

    def deltas(self):
        found = self.tab.evaluate("window.stepmotion.then((page) => Object.values(page.deltas()))")
        return np.reshape(found, (-1, 4, 4))

    def picture(self, selector="canvas"):
        self.tab.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
        shot = self.tab.screenshot(clip=self.tab.locator(selector).bounding_box())
        return np.asarray(Image.open(io.BytesIO(shot)).convert("RGB")).astype(int)

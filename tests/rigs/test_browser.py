"""The page in headless Chromium. Its screenshots go to the folder `screenshots` of the build."""

import shutil
from contextlib import closing

import pytest
from selenium import webdriver
from selenium.webdriver.chrome.service import Service as Driver
from selenium.webdriver.common.by import By

from background import wait_until
from examples import MARKER_LINE, filled_in, looping_camera
from launching import BUILD
from page import BALL, COUNTING, Page, is_closed, login, of
from service import Service

SIZES = {"desktop": (1280, 900, 1), "phone": (390, 844, 2)}
MARKUP = "<img src=x onerror=alert(1)>"


class Browser(webdriver.Chrome):
    def open(self, page, size):
        self.execute_cdp_cmd("Network.enable", {})
        self.execute_cdp_cmd("Network.setExtraHTTPHeaders", {"headers": page.headers})
        self.resize(size)
        self.get(f"http://127.0.0.1:{page.port}/")

    def resize(self, size):
        width, height, scale = SIZES[size]
        metrics = {"width": width, "height": height, "deviceScaleFactor": scale}
        self.execute_cdp_cmd(
            "Emulation.setDeviceMetricsOverride", metrics | {"mobile": size == "phone"}
        )

    def all(self, selector):
        return self.find_elements(By.CSS_SELECTOR, selector)

    def text_of(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map(e => e.innerText).join()"
        return self.execute_script(script, selector)

    def press(self, selector):
        wait_until(lambda: [one for one in self.all(selector) if one.is_displayed()])[0].click()

    def drag(self, canvas, points, size=(640, 360)):
        """With a finger, through points of the picture. One point is a tap."""
        script = "arguments[0].scrollIntoView(); return arguments[0].getBoundingClientRect()"
        box = self.execute_script(script, canvas)
        for index, (x, y) in enumerate(points):
            at = {"x": box["x"] + x * box["width"] / size[0]}
            at["y"] = box["y"] + y * box["height"] / size[1]
            touch = {"type": "touchMove" if index else "touchStart", "touchPoints": [at]}
            self.execute_cdp_cmd("Input.dispatchTouchEvent", touch)
        self.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    def save(self, card):
        self.press(f"{card} .save")
        wait_until(lambda: not self.all(".editing"), lambda: self.text_of(".problem"))

    def name_zone(self, card, name):
        (field,) = self.all(f"{card} input")
        field.clear()
        field.send_keys(name)

    def has_moving_picture(self, canvas):
        pixels = lambda: self.execute_script("return arguments[0].toDataURL()", canvas)  # noqa: E731
        seen = set()
        return wait_until(lambda: seen.add(pixels()) or len(seen) > 3)

    def photograph(self, name):
        (BUILD / "screenshots").mkdir(exist_ok=True)
        self.save_screenshot(str(BUILD / f"screenshots/{name}.png"))


@pytest.fixture
def browser(tmp_path):
    options = webdriver.ChromeOptions()
    for option in (
        "--headless=new --no-sandbox --disable-gpu --disable-background-networking "
        f"--disable-component-update --no-proxy-server --user-data-dir={tmp_path}/chromium"
    ).split():
        options.add_argument(option)
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    with Browser(service=Driver(shutil.which("chromedriver")), options=options) as browser:
        yield browser
        assert not [entry for entry in browser.get_log("browser") if entry["source"] != "network"]


@pytest.fixture
def service(tmp_path):
    with closing(Service(tmp_path)) as service:
        yield service


def test_two_cameras_a_drawn_line_its_count_and_its_clip(browser, service, tmp_path):
    with looping_camera(tmp_path) as front, looping_camera(tmp_path, mirrored=True) as back:
        config = filled_in("shop", tmp_path, [front.uri, back.uri, back.uri])
        # Two of its three cameras, with clips.
        config = config[: config.index("[pipeline aisle]")] + config[config.index("[entrance.") :]
        config = config.replace(f"[aisle.camera]\nlocation = {back.uri}", "").replace(
            "! npupublish", "! npuclips seconds-before=3 seconds-after=1 ! npupublish"
        )
        page = Page.of(service.start(config), headers=login())
        browser.open(page, "desktop")
        wait_until(lambda: browser.text_of(".state") == "Live,Live")
        canvases = browser.all("canvas")
        assert all(map(browser.has_moving_picture, canvases))
        wait_until(lambda: page.pipeline()["frames"] > 40)

        first, second = ".camera:first-child", ".camera:last-child"
        browser.press(f"{second} .edit")
        browser.press(f"{second} [data-adds=area]")
        for corner in [20, 240], [200, 240], [200, 345], [20, 345], [20, 240]:
            browser.drag(canvases[1], [corner])
        browser.name_zone(second, "queue")
        browser.save(second)
        browser.press(f"{first} .edit")
        browser.press(f"{first} [data-adds=line]")
        browser.drag(canvases[0], MARKER_LINE)
        browser.name_zone(first, "door")
        browser.photograph("editing")
        browser.save(first)
        (line,) = page.ask(of("entrance", "zones")).json()["zones"]
        assert sum(line["points"], []) == pytest.approx(sum(MARKER_LINE, []), abs=2)

        wait_until(lambda: "door 2 in" in browser.text_of(f"{first} .zones"))
        wait_until(lambda: "crossed door" in browser.text_of("#events"))
        wait_until(lambda: not browser.text_of("#chart-total").startswith("0 in"))
        assert "infer" in browser.text_of(f"{first} .rates")
        browser.execute_script("scrollTo(0, 0)")
        browser.photograph("desktop")
        browser.resize("phone")
        browser.has_moving_picture(canvases[0])
        assert browser.execute_script("return document.documentElement.scrollWidth") == 390
        browser.photograph("phone")
        browser.execute_script("scrollTo(0, 10000)")
        browser.photograph("phone-events")

        # With the line gone, its clip comes to an end.
        browser.press(f"{first} .edit")
        wait_until(lambda: browser.all(".editing"))
        browser.drag(canvases[0], [[530, 230]])
        browser.press(f"{first} .delete")
        browser.save(first)
        wait_until(lambda: not page.pipeline()["zones"])
        crossings = [event for event in page.events() if event["type"] == "cross"]
        clip = crossings[0]["clip"]
        wait_until(lambda: is_closed(tmp_path / "clips" / clip))

        browser.find_element(By.XPATH, "//li[contains(., 'crossed door')]/button").click()
        (video,) = browser.all("video")
        assert f"{clip}#t=" in video.get_property("src")
        times = [event["id"] / 1e6 for event in crossings if event["clip"] == clip]
        played = "return arguments[0].played.length && arguments[0].played.end(0)"
        wait_until(
            lambda: browser.execute_script(played, video) > 1, lambda: browser.text_of("dialog")
        )
        start = browser.execute_script("return arguments[0].played.start(0)", video)
        assert start == pytest.approx(max(times) - min(times), abs=0.5)
        browser.photograph("phone-clip")
        lead = video.get_property("duration") - 1 - (max(times) - min(times))
        print(f"\nThe clip begins {lead:.1f} s before its first event")
        assert lead > 2 and video.get_property("videoWidth") == 640


def test_a_phone_moves_and_names_zones_and_names_stay_text(browser, service, tmp_path):
    zones = tmp_path / "zones.ini"
    zones.write_text(f"[npuzones]\nsize = 1x1\n# Mine.\n[{MARKUP}]\nline = 0.5,0; 0.5,1\n")
    service.start(
        f"[gst-npu]\nlisten = 0\n[pipeline {MARKUP}]\nlaunch = {BALL} ! {COUNTING} ! fakesink"
    )
    browser.open(Page.of(service), "phone")
    for place in "h2", ".zones", "#events", "#chart-zone":
        wait_until(lambda place=place: MARKUP in browser.text_of(place))
    assert not browser.all("main img")

    (canvas,) = browser.all("canvas")
    browser.press(".edit")
    browser.press("[data-adds=ignore]")
    for corner in [1, 1], [3, 1], [3, 3], [1, 1]:
        browser.drag(canvas, [corner], (10, 10))
    browser.name_zone("", MARKUP)
    browser.press(".save")
    wait_until(lambda: "Two zones are named" in browser.text_of(".problem"))
    browser.name_zone("", "poster")
    browser.drag(canvas, [[3, 3], [4, 4]], (10, 10))
    browser.drag(canvas, [[5, 5], [6, 5]], (10, 10))
    browser.photograph("phone-editing")
    browser.save("")
    line, poster = Page.of(service).ask(of(MARKUP, "zones")).json()["zones"]
    assert sum(line["points"], []) == pytest.approx([0.6, 0, 0.6, 1], abs=0.01)
    assert sum(poster["points"], []) == pytest.approx([0.1, 0.1, 0.3, 0.1, 0.4, 0.4], abs=0.01)
    assert (poster["name"], poster["type"]) == (
        "poster",
        "ignore",
    ) and "# Mine." in zones.read_text()

    service.stop()
    wait_until(lambda: browser.text_of(".state") == "Unknown")

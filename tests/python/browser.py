"""Headless Chromium, driven through its debugging pipe, so that no port is opened."""

import base64
import json
import os
import subprocess
import time


class Browser:
    def __init__(self, folder):
        commands, self.commands = os.pipe()
        self.replies, replies = os.pipe()
        flags = "--headless --no-sandbox --disable-gpu --remote-debugging-pipe --disable-background-networking"
        self.process = subprocess.Popen(
            ["bash", "-c", f'exec chromium {flags} "$@" 3<&0 4>&1 0</dev/null 1>&2', "-"]
            + ["--host-resolver-rules=MAP * ~NOTFOUND", f"--user-data-dir={folder / 'profile'}"],
            stdin=commands,
            stdout=replies,
            stderr=subprocess.DEVNULL,
        )
        os.close(commands)
        os.close(replies)
        self.unread, self.sent, self.events, self.session = b"", 0, [], {}
        self.call("Browser.setDownloadBehavior", behavior="allow", downloadPath=str(folder))
        target = self.call("Target.createTarget", url="about:blank")["targetId"]
        self.session = self.call("Target.attachToTarget", targetId=target, flatten=True)
        for domain in ("Network", "Runtime", "Log"):
            self.call(f"{domain}.enable")

    def close(self):
        os.close(self.commands)
        self.process.wait(30)
        os.close(self.replies)

    def call(self, method, **parameters):
        self.sent += 1
        message = {"id": self.sent, "method": method, "params": parameters} | self.session
        os.write(self.commands, json.dumps(message).encode() + b"\0")
        while True:
            while b"\0" not in self.unread:
                more = os.read(self.replies, 1 << 20)
                assert more, "Chromium has gone"
                self.unread += more
            reply, _, self.unread = self.unread.partition(b"\0")
            reply = json.loads(reply)
            if reply.get("id") == self.sent:
                return reply["result"]
            self.events.append(reply)

    def value(self, expression):
        result = self.call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in result, result
        return result["result"].get("value")

    def until(self, expression):
        deadline = time.monotonic() + 60
        while not self.value(expression):
            assert time.monotonic() < deadline, expression
            time.sleep(0.02)

    def open(self, page, width=1280, height=720):
        self.call(
            "Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=width < 700
        )
        self.call("Page.navigate", url=page.as_uri())
        self.until("document.readyState == 'complete' && !!document.querySelector('#picture > *')")

    def words(self, selector):
        return self.value(f"[...document.querySelectorAll({json.dumps(selector)})].map(one => one.textContent)")

    def press(self, key):
        for kind in ("keyDown", "keyUp"):
            self.call("Input.dispatchKeyEvent", type=kind, key=key)
        self.until("playback.film !== null")

    def tap(self, selector, words=""):
        x, y = self.value(
            f"""{{ const one = [...document.querySelectorAll({json.dumps(selector)})]
                    .find(one => one.textContent.includes({json.dumps(words)}));
                one.scrollIntoView({{block: "center"}});
                const box = one.getBoundingClientRect();
                [box.x + box.width / 2, box.y + box.height / 2] }}"""
        )
        for kind in ("mousePressed", "mouseReleased"):
            self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)
        self.until("playback.film !== null")

    def picture(self):
        return self.value("document.getElementById('picture').innerHTML")

    def screenshot(self):
        return base64.b64decode(self.call("Page.captureScreenshot")["data"])

    def requests(self):
        sent = [
            one["params"]["request"]["url"] for one in self.events if one.get("method") == "Network.requestWillBeSent"
        ]
        return [url for url in sent if not url.startswith(("data:", "blob:"))]

    def complaints(self):
        return [one for one in self.events if one.get("method") in ("Runtime.exceptionThrown", "Log.entryAdded")]

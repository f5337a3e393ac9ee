"""Headless Chromium, driven through its DevTools protocol over a pair of pipes."""

import base64
import json
import os
import select
import subprocess
import tempfile

from support import tool

KEY_CODES = {"Tab": 9, "Enter": 13, "v": 86}
PATIENCE_SECONDS = 120


class Browser:
    def __init__(self):
        self.profile = tempfile.TemporaryDirectory()
        flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
                 "--disable-component-update", "--disable-sync", f"--user-data-dir={self.profile.name}",
                 "--remote-debugging-pipe", *(["--no-sandbox"] if os.geteuid() == 0 else [])]
        # Chromium reads commands from descriptor 3, and answers on 4.
        self.process = subprocess.Popen(["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null', "sh", tool("chromium"), *flags],
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, bufsize=0)
        self.unread, self.events, self.number, self.session = b"", [], 0, {}
        tab = self.send("Target.createTarget", url="about:blank")["targetId"]
        self.session = {"sessionId": self.send("Target.attachToTarget", targetId=tab, flatten=True)["sessionId"]}
        self.send("Page.enable")
        self.send("Runtime.enable")
        self.send("Emulation.setFocusEmulationEnabled", enabled=True)

    def close(self):
        self.process.stdin.close()
        self.process.wait(PATIENCE_SECONDS)
        self.process.stdout.close()
        self.profile.cleanup()

    def receive(self):
        while b"\0" not in self.unread:
            is_ready = select.select([self.process.stdout], [], [], PATIENCE_SECONDS)[0]
            more = self.process.stdout.read(1 << 20) if is_ready else b""
            assert more, "Chromium does not answer"
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        assert message.get("method") != "Runtime.exceptionThrown", message["params"]["exceptionDetails"]
        self.events.append(message.get("method"))
        return message

    def send(self, method, **parameters):
        self.number += 1
        command = {"id": self.number, "method": method, "params": parameters, **self.session}
        self.process.stdin.write(json.dumps(command).encode() + b"\0")
        while (answer := self.receive()).get("id") != self.number:
            pass
        assert "error" not in answer, answer
        return answer["result"]

    def load(self, method, **parameters):
        self.events.clear()
        self.send(method, **parameters)
        while "Page.loadEventFired" not in self.events:
            self.receive()

    def open(self, address, width=1280, height=900, scheme="light"):
        self.send("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=width < 500)
        self.send("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])
        # Otherwise an address that differs only after its # would load nothing.
        self.load("Page.navigate", url="about:blank")
        self.load("Page.navigate", url=address)

    def reload(self):
        self.load("Page.reload")

    def evaluate(self, expression):
        """`all` and `texts` take a selector."""
        helpers = """const all = (selector, within = document) => [...within.querySelectorAll(selector)];
                     const texts = (selector) => all(selector).map((node) => node.textContent);"""
        answer = self.send("Runtime.evaluate", expression=f"{{ {helpers} {expression} }}", returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in answer, answer["exceptionDetails"]
        return answer["result"].get("value")

    def texts(self, selector):
        return self.evaluate(f"texts({json.dumps(selector)})")

    def navigating(self, action):
        """Does what changes the address, and waits until the page has followed."""
        self.evaluate("window.moved = new Promise((done) => addEventListener('hashchange', () => done())); null")
        action()
        self.evaluate("moved")

    def back(self):
        self.navigating(lambda: self.evaluate("history.back()"))

    def click(self, selector, start=""):
        """With the mouse, on the first such element whose text has that start."""
        x, y = self.evaluate(f"""
            const node = all({json.dumps(selector)}).find((each) => each.textContent.startsWith({json.dumps(start)}));
            node.scrollIntoView({{block: 'nearest'}});
            const box = node.getClientRects()[0];
            [box.x + box.width / 2, box.y + box.height / 2]""")
        for kind in "mousePressed", "mouseReleased":
            self.send("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)

    def follow(self, selector, start=""):
        self.navigating(lambda: self.click(selector, start))

    def press(self, key, **more):
        for kind in "keyDown", "keyUp":
            self.send("Input.dispatchKeyEvent", type=kind, key=key, windowsVirtualKeyCode=KEY_CODES[key],
                      text="\r" if key == "Enter" else "", **more)

    def type(self, selector, text):
        self.evaluate(f"all({json.dumps(selector)})[0].focus(); all({json.dumps(selector)})[0].select()")
        self.send("Input.insertText", text=text)

    def clipboard(self):
        self.evaluate("document.body.appendChild(document.createElement('textarea')).focus()")
        self.press("v", commands=["paste"])
        return self.evaluate("const box = all('textarea')[0]; box.remove(); box.value")

    def screenshot(self):
        return base64.b64decode(self.send("Page.captureScreenshot")["data"])

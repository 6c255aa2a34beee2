#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Runs suites of page-checks.js on pages: browser.py STEPS BROWSER [ARGUMENT...]

Each word of STEPS is a page to open or a suite to run. The page is reloaded between suites.
Through devtools(), a suite can press keys, touch the screen, and change its size and theme.
"""
import json
import os
import signal
import sys
from pathlib import Path


class Browser:
    def __init__(self, command):
        commands, replies = os.pipe(), os.pipe()
        # The browser reads descriptor 3 and writes 4. Copies from 10 up cannot clash with those.
        moves = [(commands[0], 10), (replies[1], 11), (10, 3), (11, 4)]
        self.pid = os.posix_spawnp(command[0], [*command, "--remote-debugging-pipe"], os.environ,
                                   file_actions=[(os.POSIX_SPAWN_DUP2, *move) for move in moves])
        os.close(commands[0])
        os.close(replies[1])
        self.commands, self.replies = commands[1], replies[0]
        self.unread, self.messages, self.last_id, self.session = b"", [], 0, {}

    def send(self, method, **params):
        self.last_id += 1
        message = {"id": self.last_id, "method": method, "params": params, **self.session}
        os.write(self.commands, json.dumps(message).encode() + b"\0")
        return self.last_id

    def wait(self, wanted):
        while True:
            for message in filter(wanted, self.messages):
                self.messages.remove(message)
                return message
            data = os.read(self.replies, 1 << 20) or sys.exit("the browser ended early")
            *whole, self.unread = (self.unread + data).split(b"\0")
            self.messages += map(json.loads, whole)

    def call(self, method, **params):
        sent = self.send(method, **params)
        reply = self.wait(lambda message: message.get("id") == sent)
        return reply["result"] if "result" in reply else sys.exit(f"{method}: {reply}")

    def load(self, method, **params):
        self.call(method, **params)
        self.wait(lambda message: message.get("method") == "Page.loadEventFired")

    def run(self, suite):
        self.call("Runtime.evaluate", expression=Path(__file__).with_name("page-checks.js").read_text())
        sent = self.send("Runtime.evaluate", expression=f"runSuite('{suite}')", awaitPromise=True)
        while True:
            message = self.wait(lambda m: m.get("id") == sent or m.get("method") == "Runtime.bindingCalled")
            if "id" in message:
                return message["result"]["result"].get("value", message)
            method, params = json.loads(message["params"]["payload"])
            self.call(method, **params)
            self.call("Runtime.evaluate", expression="devtoolsDone()")


def main(steps, *command):
    browser = Browser(command)
    try:
        target = browser.call("Target.createTarget", url="about:blank")
        browser.session = browser.call("Target.attachToTarget", flatten=True, **target)
        browser.call("Page.enable")
        browser.call("Runtime.enable")
        browser.call("Runtime.addBinding", name="askDevtools")
        browser.call("Emulation.setFocusEmulationEnabled", enabled=True)
        browser.call("Page.addScriptToEvaluateOnNewDocument",
                     source="var errors = []; onerror = message => errors.push(message);")
        fresh = False
        for step in steps.split():
            browser.messages.clear()
            if step.endswith(".html"):
                browser.load("Page.navigate", url=Path(step).resolve().as_uri())
            else:
                if not fresh:
                    browser.load("Page.reload")
                print(browser.run(step), flush=True)
            fresh = step.endswith(".html")
    finally:
        os.kill(browser.pid, signal.SIGTERM)
        os.waitpid(browser.pid, 0)


if __name__ == "__main__":
    main(*sys.argv[1:])

# SPDX-License-Identifier: GPL-2.0
"""Use each operation of the family through ynl, and print what it decoded as JSON."""

import json
import os
import select
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE / "ynl"))

from lib import YnlFamily


def final_package(family, pid):
    while select.select([family.sock], [], [], 60)[0]:
        family.check_ntf()
        for event in family.async_msg_queue:
            if event["name"] == "package-ntf" and event["msg"]["pid"] == pid:
                return event["msg"]
    raise TimeoutError("no final package")


family = YnlFamily(str(HERE / "ynl/invpkg.yaml"), str(HERE / "ynl/genetlink-legacy.yaml"))
seen = {
    "pid": os.getpid(),
    "info": family.do("info-get", {}),
    "dump": family.dump("package-get", {"pid": os.getpid(), "threads": True}),
    "all": [package["kind"] for package in family.dump("package-get", {})],
    "specified": family.msgs["package-ntf"]["event"]["attributes"],
}
family.do("subscribe", {})
with subprocess.Popen(["loop", "10000000"]) as child:
    child.wait()
seen["final"] = final_package(family, child.pid)
seen["unsubscribed"] = family.do("unsubscribe", {})
json.dump(seen, sys.stdout, default=sorted)

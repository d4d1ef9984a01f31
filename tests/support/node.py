"""Running Node in a folder that has its own packages."""

import os
import shutil
import subprocess
from functools import cache

from tests.support.common import ROOT, require


@cache
def _version():
    printed = shutil.which("node") and subprocess.check_output(["node", "--version"], text=True)
    return tuple(map(int, printed.removeprefix("v").split(".")[:2])) if printed else ()


def node_folder(name):
    # From 22.18 Node runs TypeScript as it is.
    require(_version() >= (22, 18), "Node 22.18 or later")
    require((ROOT / name / "node_modules").is_dir(), f"`npm ci` in {name}")
    return ROOT / name


def run_in(folder, *command, statuses=(0,), **variables):
    """What the command printed."""
    options = {"cwd": folder, "env": os.environ | variables, "stdin": subprocess.DEVNULL, "encoding": "utf-8"}
    ran = subprocess.run(command, capture_output=True, timeout=180, **options)
    assert ran.returncode in statuses, ran.stdout + ran.stderr
    return ran.stdout

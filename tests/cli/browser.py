"""Lays a page out in a real browser."""
import html
import json
import os
import re
import shutil
import subprocess
from collections import namedtuple
from pathlib import Path

import pytest

from harness import not_sanitized

PHONE = 360
Box = namedtuple("Box", "text left top width height")


def needs_browser(test):
    return not_sanitized(pytest.mark.skipif(
        not shutil.which("chromium"), reason="Chromium is not installed")(test))


def boxes(page, *selectors, width=PHONE):
    """For each selector, where its elements lie. The page must not scroll sideways."""
    script = f"""const d = contentDocument; document.title = JSON.stringify([
        d.documentElement.scrollWidth, ...{json.dumps(selectors)}.map(s =>
            [...d.querySelectorAll(s)].map(e => {{ const r = e.getBoundingClientRect();
                return [e.textContent, r.left, r.top, r.width, r.height] }}))])"""
    Path("frame.html").write_text(
        f'<meta charset="utf-8"><iframe style="width:{width}px" srcdoc="{html.escape(page)}" '
        f'onload="{html.escape(script)}"></iframe>')
    dom = subprocess.check_output([
        "chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
        "--disable-background-networking", "--disable-component-update", "--disable-sync",
        f"--user-data-dir={Path.cwd()}/profile", *(["--no-sandbox"] if os.geteuid() == 0 else []),
        "--dump-dom", Path("frame.html").resolve().as_uri()], text=True, stderr=subprocess.DEVNULL)
    page_width, *found = json.loads(html.unescape(re.search("<title>(.*?)</title>", dom, re.S)[1]))
    assert page_width <= width
    return [[Box(*box) for box in each] for each in found]

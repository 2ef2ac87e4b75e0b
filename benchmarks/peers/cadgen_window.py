"""What our_window.py does, for cadgen's viewer. It runs in cadgen's environment, which has Playwright.

cadgen python cadgen_window.py LAUNCHER MODEL SECONDS
"""

import json
import socket
import subprocess
import sys
import time
from urllib.parse import quote

from playwright.sync_api import sync_playwright  # pyright: ignore[reportMissingImports]

_PATIENCE_S = 300
_IS_READY = "window.__cadViewerQuality?.firstPreviewReady && window.__cadMeshCost?.final"
_TWO_FRAMES = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"
_FRAMES_A_SECOND = """(seconds) => new Promise((done) => {
    let first, count = 0;
    requestAnimationFrame(function tick() {
        const now = performance.now();
        first ??= now;
        if (now - first > 1000 * seconds) done(1000 * count / (now - first));
        else { count++; requestAnimationFrame(tick); }
    });
})"""


def start_server(launcher: str) -> tuple[subprocess.Popen[bytes], int]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    return subprocess.Popen([launcher, "viewer", "--port", str(port)], stdout=subprocess.DEVNULL), port


def wait_for(server: subprocess.Popen[bytes], port: int) -> None:
    deadline = time.monotonic() + _PATIENCE_S
    while not server.poll() and time.monotonic() < deadline:
        with socket.socket() as client:
            if client.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.02)
    sys.exit("cadgen's viewer did not start.")


def main(launcher: str, model: str, play_s: float) -> None:
    server, port = start_server(launcher)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch().new_page(viewport={"width": 1440, "height": 900}, reduced_motion="reduce")
        page.set_default_timeout(1000 * _PATIENCE_S)
        wait_for(server, port)
        page.goto(f"http://127.0.0.1:{port}/?file={quote(model)}")
        page.wait_for_function(_IS_READY)
        page.evaluate(_TWO_FRAMES)
        print("shown", flush=True)
        if play_s:
            for name in ("Preview", "Play animation"):
                page.get_by_role("button", name=name, exact=True).first.dispatch_event("click")
            page.evaluate(_TWO_FRAMES)
            print("facts", json.dumps({"fps": page.evaluate(_FRAMES_A_SECOND, play_s)}), flush=True)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], float(sys.argv[3]))

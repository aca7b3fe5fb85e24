"""Headless Chromium that can reach nothing but one page's saved assets."""

import asyncio
import atexit
import io
import os
from contextlib import suppress
from functools import cache
from typing import Any

from playwright import async_api as playwright

from relctx_extractors.assets import Assets
from relctx_extractors.layout.image_files import header_size
from relctx_extractors.rendering.programs import installation_advice
from relctx_extractors.style.css import WINDOW_HEIGHT, WINDOW_WIDTH
from relctx_files.errors import InputError, Unreadable
from relctx_files.limits import check_size

_FLAGS = [
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--disable-quic",
    "--disable-gpu",
]
"""Chromium's options.

`_visit` answers or refuses every request. The resolver rule also stops connections that are not
requests, such as `<link rel=preconnect>`, and it covers IP addresses too.
"""
_CLOSING_SECONDS = 5


class Browser:
    """A Chromium process for use by one thread. Each page is opened in a new tab."""

    def __init__(self, program: str | None) -> None:
        self._program = program
        self._loop = asyncio.new_event_loop()
        self._driver: playwright.Playwright | None = None
        self._context: playwright.BrowserContext | None = None

    def start(self) -> playwright.BrowserContext:
        if self._context is None:
            try:
                self._context = self._loop.run_until_complete(self._launch())
            except playwright.Error as error:
                self.stop()
                cause = f"{self._program} does not start" if self._program else "none was found"
                detail = f" ({error.message.splitlines()[0]})" if self._program else ""
                raise InputError(
                    f"--render needs Chromium, Chrome or Edge, and {cause}{detail}.\n"
                    + installation_advice()
                ) from None
        return self._context

    def stop(self) -> None:
        """Stop Playwright's driver, which also ends the browser, even if it hangs."""
        if self._driver:
            with suppress(TimeoutError, playwright.Error):
                self._loop.run_until_complete(
                    asyncio.wait_for(self._driver.stop(), _CLOSING_SECONDS)
                )
        self._driver = self._context = None

    def evaluate(
        self, html: str, assets: Assets, script: str, seconds: float, with_screenshot: bool
    ) -> tuple[Any, bytes | None]:
        """Load a page. Return what `script` finds in it, and a screenshot if one is asked for."""
        visit = _visit(self.start(), html, assets, script, with_screenshot)
        try:
            return self._loop.run_until_complete(asyncio.wait_for(visit, seconds))
        except TimeoutError:
            reason = f"rendering took more than the limit of {seconds:g} seconds"
        except playwright.Error as error:
            reason = f"Chromium failed on it ({error.message.splitlines()[0]})"
        self.stop()
        raise Unreadable(reason)

    async def _launch(self) -> playwright.BrowserContext:
        self._driver = await playwright.async_playwright().start()
        launch = self._driver.chromium.launch
        is_root = hasattr(os, "geteuid") and os.geteuid() == 0
        try:
            browser = await launch(
                executable_path=self._program, args=_FLAGS, chromium_sandbox=not is_root
            )
        except playwright.Error:  # Containers and some clusters do not allow the sandbox.
            browser = await launch(executable_path=self._program, args=_FLAGS)
        context = await browser.new_context(
            viewport={"width": WINDOW_WIDTH, "height": WINDOW_HEIGHT},
            java_script_enabled=False,
            service_workers="block",
            accept_downloads=False,
            bypass_csp=True,
            reduced_motion="reduce",
        )
        context.set_default_timeout(0)
        return context


@cache
def thread_browser(program: str | None, thread_id: int) -> Browser:
    """Return a thread's browser. It is made on first use, and stopped when Python exits."""
    browser = Browser(program)
    atexit.register(browser.stop)
    return browser


async def _visit(
    context: playwright.BrowserContext,
    html: str,
    assets: Assets,
    script: str,
    with_screenshot: bool,
) -> tuple[Any, bytes | None]:
    """Load a page in a new tab, serving only its saved assets, and run `script` in it.

    Frames and refreshes are answered with "no content", which leaves the page as it is.
    """
    documents = [html.encode("utf-8", "replace")]

    async def answer(route: playwright.Route) -> None:
        kind, url = route.request.resource_type, route.request.url
        if kind == "document":
            status, body = (200, documents.pop()) if documents else (204, b"")
            await route.fulfill(status=status, body=body, content_type="text/html; charset=utf-8")
        elif kind in ("stylesheet", "image", "font") and (data := _read_asset(assets, url, kind)):
            headers = {"Access-Control-Allow-Origin": "*", "Content-Type": _media_type(kind, data)}
            await route.fulfill(body=data, headers=headers)
        else:
            await route.abort()

    tab = await context.new_page()
    await tab.route("**/*", answer)
    await tab.goto(assets.address)
    found = await tab.evaluate(script)
    screenshot = await tab.screenshot(caret="initial") if with_screenshot else None
    await tab.close()
    return found, screenshot


def _read_asset(assets: Assets, url: str, kind: str) -> bytes | None:
    asset = assets.requested(url)
    if asset is None:
        return None
    try:
        check_size(asset.length)
        with asset.open() as file:
            data = file.read()
        if kind == "image":
            header_size(io.BytesIO(data))  # Raises Unreadable for an image past the limits.
    except (Unreadable, OSError) as error:
        assets.refused[asset.key] = str(error)
        return None
    return data


def _media_type(kind: str, data: bytes) -> str:
    """Return an asset's Content-Type. Chromium recognises fonts and raster images without one."""
    if kind == "stylesheet":
        return "text/css"
    if b"<svg" in data[:4096] and data.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
        return "image/svg+xml"
    return "application/octet-stream"

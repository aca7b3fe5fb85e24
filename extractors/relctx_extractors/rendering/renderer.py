"""A page's size, image sizes and colours, as headless Chromium lays it out."""

import json
import re
import threading
from collections import defaultdict
from dataclasses import dataclass, replace
from importlib.resources import files
from typing import Self

from relctx_extractors.assets import Assets, placeholder_url
from relctx_extractors.layout.flow import PageSize
from relctx_extractors.layout.image_sources import is_lazy
from relctx_extractors.layout.images import Size
from relctx_extractors.markup.scan import as_written
from relctx_extractors.page import Page
from relctx_extractors.rendering.programs import find_browser
from relctx_extractors.style.colors import Colors, nearest_basic
from relctx_files import limits
from relctx_files.extras import require_extra

_BASE_TAG = re.compile(r"<base(?=\s)", re.IGNORECASE)
_PART_REFERENCE = re.compile(r"""(?<=[="'(])(?:cid|file):[^"'\s>)]+""", re.IGNORECASE)


@dataclass(frozen=True)
class Renderer:
    """The settings for rendering.

    Playwright is optional and slow to load, so the methods import the browser when they need it.
    """

    program: str | None
    """The browser's path, or None for the Chromium that Playwright installed."""
    seconds: float

    @classmethod
    def find(cls, program: str | None, seconds: float | None) -> Self:
        require_extra("render", "--render")
        return cls(find_browser(program or None), seconds or limits.RENDER_SECONDS)

    def check(self) -> None:
        """Start the browser, which raises InputError if it cannot be started."""
        from relctx_extractors.rendering.browser import thread_browser

        thread_browser(self.program, threading.get_ident()).start()

    def render(
        self, page: Page, assets: Assets, *, with_screenshot: bool
    ) -> tuple[Page, bytes | None]:
        """Return the page with the size, image sizes and colours that Chromium measures.

        Also return its first screen as a PNG file, if that is asked for.
        """
        from relctx_extractors.rendering.browser import thread_browser

        html = page.source.text
        if page.markup.stylesheets or page.markup.images:
            html = _PART_REFERENCE.sub(lambda found: placeholder_url(found[0]), html)
        if page.markup.base and not assets.uses_base:
            html = _BASE_TAG.sub("<meta", html)
        measure = files(__package__).joinpath("measure.js").read_text("utf-8")
        script = f"({measure})({json.dumps(_lazy_images(page))})"
        browser = thread_browser(self.program, threading.get_ident())
        found, screenshot = browser.evaluate(html, assets, script, self.seconds, with_screenshot)
        sizes = [Size(*sides) for sides in found["images"]]
        rendered = replace(
            page,
            size=PageSize(found["width"], found["height"]),
            images=replace(page.images, sizes=sizes),
            colors=Colors(nearest_basic(found["foreground"]), nearest_basic(found["background"])),
            is_rendered=True,
        )
        return rendered, screenshot


def _lazy_images(page: Page) -> dict[str, list[dict[str, object]]]:
    """Tell the browser what scripts for lazy loading would do, because it runs none.

    The result lists the page's images in order, under the `src` by which the browser finds them.
    """
    plans = defaultdict(list)
    for element in page.image_elements:
        if not element.tag.in_template:
            source = element.late_source
            src = as_written(element.tag.attributes.get("src", ""))
            plan: dict[str, object] = {
                "isDuplicate": element.is_duplicate,
                "isWaiting": element.file is None and is_lazy(element.tag),
                "srcset": source and f"{source.reference.replace(' ', '%20')} {source.density}x",
            }
            plans[placeholder_url(src)].append(plan)
    return plans

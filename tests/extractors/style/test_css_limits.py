"""Large CSS is read rightly, or is refused by name."""

import pytest

from relctx_extractors.extraction import Task, extract
from relctx_extractors.sources.folders import find_files
from relctx_extractors.style import css
from support import write

NAVY = "body{background:navy}"


def extracted(folder, stylesheet, assets=None):
    write(folder, {"page.html": f"<style>{stylesheet}</style><p>two words", **(assets or {})})
    [page] = find_files(folder)
    return extract(Task(page))


@pytest.mark.parametrize(
    "stylesheet",
    [
        pytest.param(
            "body," * 4999 + "body{" + "color:red;" * 5000 + "background:navy}", id="wide"
        ),
        pytest.param("body," * 999 + "body{" + "&{background:navy}" * 1000 + "}", id="wide parent"),
        pytest.param("body{" + "&&,&{" * 30 + "background:navy" + "}" * 31, id="doubling &"),
        pytest.param("body " * 5000 + "{color:red}" + NAVY, id="long selector"),
        pytest.param("p{width:" + "9" * 20_000 + "px;background:url(a)}" + NAVY, id="long number"),
    ],
)
def test_large_css_within_the_limits(here, stylesheet):
    record = extracted(here, stylesheet)
    assert (record.features["color_background"], record.shortfalls) == ("navy", [])


@pytest.mark.parametrize("value", ["var(--{0}) var(--{0})", "f(var(--{0}) var(--{0}))"])
@pytest.mark.parametrize("length", [30, 2000])
def test_variables_that_double_without_end_give_null(here, value, length):
    variables = "".join(f"--{n + 1}:{value.format(n)};" for n in range(length))
    record = extracted(here, f"body{{--0:navy;{variables}background:var(--{length})}}")
    assert record.features["color_background"] is None


@pytest.mark.parametrize(
    ("stylesheet", "limit"),
    [
        pytest.param("a{}" * 200_000, "200,000 rules", id="rules"),
        pytest.param(" " * 8_000_000, "8,000,000 characters", id="characters"),
        pytest.param("@media all{" * 33, "32 levels", id="blocks"),
        pytest.param(
            ":is(" * 5000 + "body" + ")" * 5000 + "{color:red}", "32 levels", id="brackets"
        ),
        pytest.param("@import '0.css';", "32 levels", id="imports"),
    ],
)
def test_past_a_limit_the_page_is_stored_without_its_css(here, stylesheet, limit):
    imports = {f"{n}.css": f"@import '{n + 1}.css';" for n in range(40)}
    record = extracted(here, stylesheet + NAVY, imports)
    [shortfall] = record.shortfalls
    assert shortfall.startswith("its CSS is left out")
    assert shortfall.endswith(f"limit of {limit}")
    unknown = ["color_foreground", "color_background", "bg_images", "bg_image_bytes"]
    assert [record.features[name] for name in unknown] == [None] * 4
    assert record.features["text_words"] == 2


def test_imports_that_double_count_towards_the_limit(here, monkeypatch):
    monkeypatch.setattr(css, "MAX_RULES", 1000)
    imports = {f"{n}.css": f"@import '{n + 1}.css';" * 2 for n in range(30)}
    [shortfall] = extracted(here, "@import '0.css';", imports).shortfalls
    assert "1,000 rules" in shortfall

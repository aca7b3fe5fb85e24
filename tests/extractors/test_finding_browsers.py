"""Finding a browser on other systems, which are mocked."""

from types import SimpleNamespace

import pytest

from relctx_extractors.rendering import programs

MAC_CHROME = "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"


@pytest.fixture
def machine(monkeypatch):
    def set_up(platform, installed=None):
        environ = {"PROGRAMFILES(X86)": r"C:\Program Files (x86)", "LOCALAPPDATA": r"C:\Local"}
        path = SimpleNamespace(
            isfile=lambda path: path == installed,
            expanduser=lambda path: path.replace("~", "/Users/me"),
        )
        monkeypatch.setattr(programs, "sys", SimpleNamespace(platform=platform))
        monkeypatch.setattr(programs, "os", SimpleNamespace(environ=environ, path=path))
        monkeypatch.setattr(programs, "shutil", SimpleNamespace(which=lambda _: None))

    return set_up


@pytest.mark.parametrize(
    ("platform", "installed"),
    [
        ("darwin", MAC_CHROME),
        ("darwin", "/Users/me/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge"),
        ("win32", r"C:\Local\Google\Chrome\Application\chrome.exe"),
        ("win32", r"C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe"),
    ],
)
def test_an_installed_browser_is_found_although_it_is_not_on_path(machine, platform, installed):
    machine(platform, installed)
    assert programs.find_browser(None) == installed


def test_a_mac_application_may_be_named_by_its_folder(machine):
    machine("darwin")
    assert programs.find_browser("/Applications/Google Chrome.app/") == MAC_CHROME


@pytest.mark.parametrize(
    ("platform", "tool"), [("darwin", "brew"), ("win32", "winget"), ("linux", "apt")]
)
def test_without_a_browser_the_advice_fits_the_system(machine, platform, tool):
    machine(platform)
    assert programs.find_browser(None) is None
    assert f"`{tool} install" in programs.installation_advice()

"""Find an installed Chromium, Chrome or Edge."""

import ntpath
import os
import posixpath
import shutil
import sys

_ON_PATH = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "microsoft-edge",
    "microsoft-edge-stable",
    "msedge",
)
_MACOS_APPLICATIONS = ("Chromium", "Google Chrome", "Microsoft Edge")
_WINDOWS_PROGRAMS = (
    r"Chromium\Application\chrome.exe",
    r"Google\Chrome\Application\chrome.exe",
    r"Microsoft\Edge\Application\msedge.exe",
)
_WINDOWS_FOLDERS = ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")
_INSTALL_COMMANDS = {
    "darwin": "brew install --cask google-chrome",
    "win32": "winget install Google.Chrome",
}


def find_browser(named: str | None) -> str | None:
    """Return the path of the named browser, or else of the first that is installed.

    A macOS application may be named by its folder, such as `/Applications/Chromium.app`.
    """
    if named is None:
        on_path = next(filter(None, map(shutil.which, _ON_PATH)), None)
        return on_path or next(filter(os.path.isfile, _usual_places()), None)
    if named.rstrip("/").endswith(".app"):
        return _macos_program(named.rstrip("/"))
    return shutil.which(named) or named


def installation_advice() -> str:
    command = _INSTALL_COMMANDS.get(sys.platform, "apt install chromium")
    return (
        f"Install one, as with `{command}` or `playwright install chromium`, or give its path in "
        "--chromium or RELCTX_CHROMIUM."
    )


def _usual_places() -> list[str]:
    """Return the paths at which macOS and Windows install browsers. Neither puts them on PATH."""
    places = {
        "darwin": [
            _macos_program(f"{folder}/{name}.app")
            for name in _MACOS_APPLICATIONS
            for folder in ("/Applications", os.path.expanduser("~/Applications"))
        ],
        "win32": [
            ntpath.join(os.environ[folder], program)
            for program in _WINDOWS_PROGRAMS
            for folder in _WINDOWS_FOLDERS
            if folder in os.environ
        ],
    }
    return places.get(sys.platform, [])


def _macos_program(application: str) -> str:
    return f"{application}/Contents/MacOS/{posixpath.basename(application).removesuffix('.app')}"

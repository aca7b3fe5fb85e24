"""The time zone that follows a time of day: an offset, an abbreviation or a name."""

import re
from datetime import timedelta, timezone, tzinfo
from functools import lru_cache
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from dateutil.parser import parserinfo

_HOURS_EAST = {
    -10: "HST, Hawaii Standard Time, Hawaii-Aleutian Standard Time",
    -9: "AKST, Alaska Standard Time",
    -8: "PST, Pacific Standard Time, AKDT, Alaska Daylight Time",
    -7: "MST, Mountain Standard Time, PDT, Pacific Daylight Time",
    -6: "Central Standard Time, MDT, Mountain Daylight Time",
    -5: "EST, Eastern Standard Time, Central Daylight Time",
    -4: "EDT, Eastern Daylight Time, Atlantic Standard Time",
    -3: "BRT, Brasilia Standard Time, Atlantic Daylight Time",
    0: "Z, UT, UTC, GMT, WET, Coordinated Universal Time, Greenwich Mean Time, "
    "Western European Standard Time",
    1: "CET, MEZ, WAT, WEST, Central European Standard Time, British Summer Time, "
    "Irish Standard Time, Western European Summer Time",
    2: "CEST, MESZ, EET, SAST, Central European Summer Time, Eastern European Standard Time",
    3: "EEST, MSK, EAT, Eastern European Summer Time, Moscow Standard Time",
    5: "PKT, Pakistan Standard Time",
    5.5: "India Standard Time",
    7: "WIB",
    8: "AWST, HKT, SGT, China Standard Time, Hong Kong Standard Time, Singapore Standard Time, "
    "Australian Western Standard Time",
    9: "JST, KST, Japan Standard Time, Korean Standard Time",
    9.5: "ACST, Australian Central Standard Time",
    10: "AEST, Australian Eastern Standard Time",
    10.5: "ACDT, Australian Central Daylight Time",
    11: "AEDT, Australian Eastern Daylight Time",
    12: "NZST, New Zealand Standard Time",
    13: "NZDT, New Zealand Daylight Time",
}
_ZONES = {
    name.lower(): timezone(timedelta(hours=hours))
    for hours, names in _HOURS_EAST.items()
    for name in names.split(", ")
}
_AMBIGUOUS = {
    "AST": "Atlantic or Arabia",
    "BST": "Britain or Bangladesh",
    "CDT": "central North America or Cuba",
    "CST": "central North America, China or Cuba",
    "IST": "India, Ireland or Israel",
}
_OFFSET = re.compile(
    r"\s*(?:[A-Z]{1,5}|gmt|utc)?\s*(?P<sign>[-+\N{MINUS SIGN}])"
    r"(?P<hours>[01]?\d)(?::?(?P<minutes>[0-5]\d))?(?![\d:/.-])"
    r"(?:\s*\([^)]*\)|\s*\[[^]]*]|\s+[A-Z]{2,5}\b)?"
)
"""An offset, which overrules any name beside it, as in JavaScript's `GMT+0100 (CET)`."""
_NAME = re.compile(
    r"\s*[(\[]?(?P<name>[A-Za-z]+(?:/[\w+-]+)+|(?:[A-Za-z-]+ ){1,4}[Tt]ime|[A-Za-z]{1,5})\b[)\]]?"
)
_DATE_WORDS = parserinfo()


class UnknownZoneError(ValueError):
    """A zone's name gives no one offset. The message says why."""


@lru_cache(maxsize=1024)
def split_zone(text: str) -> tuple[tzinfo | None, str]:
    """Split the text after a time of day into the zone at its start, if any, and the rest."""
    if offset := _OFFSET.match(text):
        east = timedelta(hours=int(offset["hours"]), minutes=int(offset["minutes"] or 0))
        return timezone(east if offset["sign"] == "+" else -east), text[offset.end() :]
    found = _NAME.match(text)
    if found is None or _is_part_of_date(found["name"]):
        return None, text
    return _named_zone(found["name"]), text[found.end() :]


def _is_part_of_date(name: str) -> bool:
    word = name.partition("/")[0]
    is_weekday = _DATE_WORDS.weekday(word) is not None
    return is_weekday or bool(_DATE_WORDS.month(word)) or _DATE_WORDS.jump(word)


def _named_zone(name: str) -> tzinfo:
    if zone := _ZONES.get(name.lower()):
        return zone
    if "/" in name:
        try:
            return ZoneInfo(name)
        except (ZoneInfoNotFoundError, OSError, ValueError):
            pass
    places = _AMBIGUOUS.get(name.upper())
    problem = f"is ambiguous ({places})" if places else "is unknown"
    raise UnknownZoneError(
        f'the time zone "{name}" {problem}; replace it by its offset, such as +01:00'
    )

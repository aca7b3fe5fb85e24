from pathlib import Path

import pytest

from relctx import InputError
from relctx_studies.importing.options import Options
from relctx_studies.importing.reading import read_study
from relctx_studies.importing.times.parsing import DateOrder


def stages(header, *lines, **options):
    Path("s.csv").write_text(
        "\n".join([f"page;grade;{header}", *(f"p;1;{line}" for line in lines)])
    )
    study, _ = read_study("s.csv", "s", Options(**options))
    return "".join(stage[-1] for stage in study.contexts["search_stage"].fillna("-"))


@pytest.mark.parametrize(
    "times",
    [
        ["0", "29.9", "30", "60", "90"],
        ["0,1", "0,15", "0,2", "0,3", "0,4"],  # In floats, 0.3 would fall short of two thirds.
        ["9:00:00", "9:00:29", "9:00:30", "9:01:00", "9:01:30"],
        ["11:30 AM", "11:59 AM", "12:00 PM", "12:30 PM", "1:00 PM"],
        [f"2025-03-{day}" for day in ("01 23:30", "01T23:59", "02", "02 00:30", "02 01:00")],
        [f"2025-03-01T{t}" for t in ("10:00Z", "11:10+01:00", "10:30Z", "06:00-05:00", "11:30Z")],
        [
            f"{day} 12:00"
            for day in ("27/02/2025", "27/02/2025", "28/02/2025", "01/03/2025", "02/03/2025")
        ],
        [f"3/4/2025 10:{minute}" for minute in ("00", "09", "10", "20", "30")],
        [f"2025/01/0{day} 10:00" for day in (1, 1, 2, 3, 4)],
        [f"4 Mar 2025 10:{minute}" for minute in ("00", "09", "10", "20", "30")],
    ],
)
def test_thirds_of_a_session(times):
    assert stages("user;time", *(f"u;{time}" for time in times)) == "11233"


def test_a_session_lies_within_a_participant():
    assert (
        stages("user;session;time", "a;1;0", "a;1;9", "b;1;9", "b;1;90", "a;2;9", "a;2;10")
        == "131313"
    )


def test_without_sessions_participant_and_topic_make_one():
    assert stages("user;topic;time", "a;x;0", "A;x;9", "a;y;9", "a;y;90") == "1313"


def test_a_given_start_and_end_bound_the_session():
    assert stages("user;session_start;time;session_end", "a;0;40;90", "a;;50;") == "22"
    assert stages("session_start;time;session_end", "0;10;90", "0;10;12") == "13"


def test_unjudged_rows_still_stretch_the_session():
    Path("s.csv").write_text("page,grade,user,time\na,,u,0\nb,1,u,40\nc,1,u,50\nd,,u,90")
    study, _ = read_study("s.csv", "s", Options())
    assert list(study.contexts["search_stage"][1:3]) == ["stage-2", "stage-2"]


def test_no_stage_is_guessed():
    assert stages("user;time", "alone;5", "b;0", "b;", "b;9", ";4") == "-1-3-"
    assert stages("time", "0", "9") == "--"


def test_a_given_stage_is_kept():
    assert stages("user;time;Search stage", "a;junk;3", "a;9;1") == "31"


def test_an_ambiguous_date_order_is_refused_only_where_it_matters():
    lines = ["u;01/01/2025", "u;02/01/2025", "u;01/02/2025", "u;02/02/2025"]
    with pytest.raises(InputError, match=r"line 2: .*\nGive --date-order"):
        stages("user;time", *lines)
    assert stages("user;time", *lines, date_order=DateOrder.DMY) == "1133"
    assert stages("user;time", *lines, date_order=DateOrder.MDY) == "1313"


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["u;0;soon;9"], '"soon" is not a number of seconds'),
        (["u;;March 2025;"], '"March 2025" is not'),
        (["u;0;10;9"], "outside its session"),
        (["u;2025-01-01;10;"], "mixes a date without a time zone with a number of seconds"),
        (["u;;23:50:00;", "u;;00:10:00;"], "may cross midnight"),
    ],
)
def test_times_that_cannot_be_trusted_stop_the_import(lines, message):
    with pytest.raises(InputError, match=message):
        stages("user;session_start;time;session_end", *lines)


@pytest.mark.parametrize(
    ("times", "expected"),
    [
        (["20250314095000", "20250314095900", "20250314100100", "20250314102000"], "1123"),
        (["00:10", "02:00", "15:30"], "113"),
        (["0", "NA", "9"], "1-3"),
        (["0", "1,200", "2"], "123"),
    ],
)
def test_times_as_other_programs_write_them(times, expected):
    assert stages("user;time", *(f"u;{time}" for time in times)) == expected


def test_a_comma_that_could_mark_thousands_is_refused():
    Path("s.csv").write_text('page,grade,user,time\np,1,u,900\np,1,u,"1,200"')
    with pytest.raises(InputError, match=r"line 3: .* decimals or thousands"):
        read_study("s.csv", "s", Options())


@pytest.mark.parametrize(
    "zone", ["GMT+0100", "GMT+0100 (Central European Standard Time)", "UTC+1", "CET", "+01:00"]
)
def test_a_zone_east_of_greenwich_is_ahead_of_bounds_in_utc(zone):
    bounds = "2025-03-04T09:00:00Z;2025-03-04T12:00:00Z"
    times = (f"u;{bounds};Tue Mar 04 2025 10:{minute}:00 {zone}" for minute in (10, 40))
    assert stages("user;session_start;session_end;time", *times) == "11"


def test_a_zone_is_read_by_its_name_unless_that_is_ambiguous():
    times = [f"u;2025/03/04 {time} EST" for time in ("11:50:00 AM", "12:10:00 PM", "1:05:00 PM")]
    assert stages("user;time", *times) == "113"
    with pytest.raises(InputError, match='the time zone "IST" is ambiguous'):
        stages("user;time", *(time.replace("EST", "IST") for time in times))


def test_a_time_with_32_digits_of_minutes_is_refused():
    with pytest.raises(InputError, match="is not a number of seconds"):
        stages("user;time", "u;0:00", f"u;2025-03-04 10:{'9' * 32}")

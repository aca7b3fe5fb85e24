"""Columns that an option names beside `--by`, such as that of `--cluster host`."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from relctx_files.errors import InputError, did_you_mean
from relctx_studies.grouping.design import HOST, TOPIC, host_numbers
from relctx_studies.grouping.groups import Splitter
from relctx_studies.grouping.sessions import session_numbers, value_numbers


def column_numbers(
    splitter: Splitter, name: str, page_urls: Iterable[object], option: str
) -> NDArray[np.int64]:
    """Number each judgement's value in a column, with -1 where it has none.

    Unless the study has a column `host`, that name stands for the host of the page's URL.
    `page_urls` gives the URL of each judgement's stored page, where there is one.
    """
    if name == "session" and "session" in splitter.columns:
        return session_numbers(splitter.columns, splitter.study.roles.get(TOPIC, ""))
    if name.partition(":")[0] in splitter.columns:
        return value_numbers(splitter.values(name))
    if name == HOST:
        numbers = host_numbers(splitter.study.judged, page_urls)
        if (numbers >= 0).any():
            return numbers
        raise InputError(
            f"Study {splitter.study.name}: no judged page has a URL, so their hosts are unknown.\n"
            f"Give the judgements a url column, or leave out --{option} host."
        )
    known = [*splitter.columns, HOST]
    hint = did_you_mean(name, known)
    raise InputError(
        f'Study {splitter.study.name} has no column "{name}".{hint}\n'
        f"Give --{option} one of: {', '.join(known)}. For another study, give --study."
    )

"""`--name-pattern`: columns from the names of files, and the choice of a folder's files."""

import os
import re
import shlex
from pathlib import Path

from relctx_files.compression import plain_name
from relctx_files.errors import InputError
from relctx_files.tables import snake_case
from relctx_files.tables.files import split_sheet

_PART = re.compile(r"\{(?P<column>[^{}:]*)(?::(?P<regex>(?:[^{}]|\{[\d,]+\})+))?\}|(?P<star>\*)|.")


class NamePattern:
    """A pattern such as `{judge}_{prompt}.txt`, which is matched with the end of a file's path."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._parts = list(_PART.finditer(text))
        self._fields = [part for part in self._parts if part["column"] is not None]
        self.columns = [snake_case(field["column"]) for field in self._fields]
        literal = [part[0] for part in self._parts if part.lastgroup is None]
        self._depth = 1 + literal.count("/")
        try:
            if not all(self.columns) or len(set(self.columns)) < len(self.columns):
                raise re.error("each pair of braces needs a name of its own")
            if "{" in literal or "}" in literal:
                raise re.error("its braces do not pair up")
            self._longest, self._shortest = self._compiled(""), self._compiled("?")
        except re.error as error:
            raise InputError(
                f"--name-pattern {text}: {error.msg}.\nWrite it as in '{{judge}}_{{prompt}}.txt'."
            ) from None

    def fits(self, path: str) -> bool:
        return self._ending(path) is not None

    def values(self, path: str) -> dict[str, str]:
        """Each column's value for a file. Refuse a name that fits in no way, or in several."""
        ending = self._ending(path)
        if ending is None:
            raise InputError(
                f"{path}: its name does not fit --name-pattern {self.text}\n"
                "Correct the pattern, or name only the files that fit it."
            )
        longest, shortest = (
            [found[f"field{field.start()}"] for field in self._fields]
            for pattern in (self._longest, self._shortest)
            if (found := pattern.fullmatch(ending))
        )
        for field, *readings in zip(self._fields, longest, shortest, strict=True):
            short, long = sorted(readings, key=len)
            if long != short:
                raise InputError(
                    f'{path}: by --name-pattern, {field["column"]} could be "{short}" or "{long}".'
                    f"\nSay what it can be with a regular expression, as in {self._settled(field)}"
                )
        return dict(zip(self.columns, longest, strict=True))

    def _ending(self, path: str) -> str | None:
        """The end of the path that fits, which may be without `.gz`, or None."""
        ending = "/".join(Path(os.path.abspath(split_sheet(path)[0])).parts[-self._depth :])
        return next(filter(self._longest.fullmatch, (plain_name(ending), ending)), None)

    def _compiled(self, laziness: str) -> re.Pattern[str]:
        pieces = []
        for part in self._parts:
            if part["star"]:
                pieces.append(f".*{laziness}")
            elif part["column"]:
                regex = part["regex"] or f".+{laziness}"
                pieces.append(f"(?P<field{part.start()}>{regex})")
            else:
                pieces.append(re.escape(part[0]))
        return re.compile("".join(pieces))

    def _settled(self, field: re.Match[str]) -> str:
        """The option in which a field cannot hold the mark that stands beside it."""
        before, after = self.text[: field.start()], self.text[field.end() :]
        mark = after[:1] if after[:1] not in ("", ".") else before[-1:]
        pattern = f"{before}{{{field['column']}:[^{re.escape(mark)}]+}}{after}"
        return f"--name-pattern {shlex.quote(pattern)}"

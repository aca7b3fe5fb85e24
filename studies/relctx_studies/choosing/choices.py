"""What the user chose to analyse, as a run stores it and as a report states it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

from relctx_files.errors import InputError
from relctx_files.tables import snake_case


@dataclass(frozen=True)
class Choices:
    """The options `--where`, `--derive`, `--relevant` and `--features`."""

    where: str | None = None
    derive: tuple[tuple[str, str], ...] = ()
    """The name and the SQL of each new context. A later one may use the earlier ones."""
    relevant: str | None = None
    features: tuple[str, ...] = ()

    @classmethod
    def parse(
        cls,
        conditions: list[str],
        definitions: Iterable[str],
        relevant: str | None,
        features: Iterable[str],
    ) -> Self:
        """Read the options as they are typed. A judgement must satisfy all the conditions."""
        if not all(map(str.strip, conditions)):
            raise InputError("--where is empty.\nGive a condition, as in \"task != 'practice'\".")
        if len(conditions) > 1:
            # A condition may end in a comment, which runs to the end of its line.
            conditions = [f"({text}\n)" if "--" in text else f"({text})" for text in conditions]
        names = {snake_case(name) for text in features for name in text.split(",")}
        return cls(
            " AND ".join(conditions).strip() or None,
            tuple(map(_definition, definitions)),
            relevant,
            tuple(sorted(names)),
        )

    @classmethod
    def from_stored(cls, settings: Mapping[str, Any]) -> Self:
        derive = tuple((name, sql) for name, sql in settings.get("derive", ()))
        features = tuple(settings.get("features", ()))
        return cls(settings.get("where"), derive, settings.get("relevant"), features)

    def as_stored(self) -> dict[str, Any]:
        """The choices that were made, for a run's settings."""
        return {option: value for option, value in vars(self).items() if value}


NO_CHOICES = Choices()


def _definition(text: str) -> tuple[str, str]:
    name, _, sql = text.partition("=")
    if not name.strip().replace(" ", "_").replace("-", "_").isidentifier() or not sql.strip():
        raise InputError(
            f'--derive is "{text}".\nWrite a name, an equals sign and SQL, as in '
            "--derive \"level=case when years > 5 then 'expert' else 'novice' end\"."
        )
    return snake_case(name), sql.strip()

"""Synthetic participants, who click pages and judge them."""

import math
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta
from random import Random

from relctx_studies.example.design import PARTICIPANTS, Design
from relctx_studies.example.web import ExamplePage

_STRICTNESS = 0.5  # Standard deviation among participants, in log odds.
_SESSION_SECONDS = 900
_FIRST_DAY = datetime(2025, 3, 3, 10)


def judgements(
    design: Design, pages: list[ExamplePage], rng: Random
) -> Iterator[dict[str, object]]:
    """Yield the rows of a study's table, participant by participant."""
    clicks = _clicks(design, pages, rng)
    planted = {effect.context for effect in design.effects}
    for participant in range(PARTICIPANTS):
        leniency = design.base_log_odds + rng.gauss(0, _STRICTNESS)
        for task, topic in enumerate(design.topics):
            contexts = {"topic": topic, **design.conditions[(participant + task) % 4]}
            if "search_experience" in planted:
                is_novice = participant < PARTICIPANTS / 2
                contexts["search_experience"] = "novice" if is_novice else "expert"
            start = _FIRST_DAY + timedelta(days=participant, minutes=20 * task)
            visited = clicks[participant, topic]
            seconds = sorted(rng.sample(range(_SESSION_SECONDS), len(visited)))
            for page, second in zip(visited, seconds, strict=True):
                stage = {"search_stage": f"stage-{3 * second // _SESSION_SECONDS + 1}"}
                log_odds = (
                    leniency + page.quality + _planted_log_odds(design, page, contexts | stage)
                )
                yield {
                    "participant": f"p{participant + 1:02}",
                    "session": task + 1,
                    **contexts,
                    **(_times(start, second) if "search_stage" in planted else {}),
                    "file": page.file,
                    "url": page.url,
                    "relevant": int(rng.random() < 1 / (1 + math.exp(-log_odds))),
                }


def _clicks(
    design: Design, pages: list[ExamplePage], rng: Random
) -> dict[tuple[int, str], list[ExamplePage]]:
    """Choose each session's pages. Every page is clicked once, and popular pages more often."""
    visitors = {page.file: {rng.randrange(PARTICIPANTS)} for page in pages}
    for _ in range(design.judgements - len(pages)):
        spare = [page for page in pages if len(visitors[page.file]) < PARTICIPANTS]
        seen_by = visitors[spare[int(len(spare) * rng.random() ** 2.5)].file]
        seen_by.add(rng.choice(sorted(set(range(PARTICIPANTS)) - seen_by)))
    clicks: dict[tuple[int, str], list[ExamplePage]] = defaultdict(list)
    for page in rng.sample(pages, len(pages)):
        for participant in visitors[page.file]:
            clicks[participant, page.topic].append(page)
    return clicks


def _planted_log_odds(design: Design, page: ExamplePage, contexts: dict[str, str]) -> float:
    """How much the planted effects change the log odds that the page is judged relevant."""
    total = 0.0
    for effect in design.effects:
        direction = {effect.favouring: 1, effect.avoiding: -1}.get(contexts[effect.context], 0)
        total += effect.log_odds * direction * (1 if page.traits[effect.trait] else -1)
    return total


def _times(start: datetime, second: int) -> dict[str, str]:
    offsets = {"session_start": 0, "time": second, "session_end": _SESSION_SECONDS}
    return {name: str(start + timedelta(seconds=offset)) for name, offset in offsets.items()}

"""The two studies' sizes, conditions and planted effects."""

from dataclasses import dataclass

PARTICIPANTS = 24

LARGE = 2.0
"""With an effect of so many log odds, a trait predicts about four judgements in five."""
REALISTIC = 0.75
"""With this effect, the groups' slopes differ by about 0.8."""


@dataclass(frozen=True)
class Effect:
    """One group favours pages with a trait, and another avoids them just as much.

    The two preferences cancel in any other split of the study, so no other context has an effect.
    """

    study: str
    context: str
    favouring: str
    avoiding: str
    trait: str
    sentence: str
    """The effect in words."""
    log_odds: float = LARGE
    """What the trait adds to a page in the favouring group, and what the lack of it takes away."""

    def __str__(self) -> str:
        return f"{self.study}, {self.context}: {self.sentence}"


@dataclass(frozen=True)
class Design:
    """The plan of one synthetic study."""

    name: str
    pages: int
    judgements: int
    topics: tuple[str, str, str, str]
    conditions: tuple[dict[str, str], ...]
    """Four conditions. Each participant meets each once, in a Latin square with the topics."""
    base_log_odds: float
    effects: tuple[Effect, ...]


LARGE_PICTURES = "large pictures"
MANY_FIGURES = "pages full of numbers"
MEASURES = {
    LARGE_PICTURES: ("image_mean_height", "image_mean_width", "image_area_pct", "image_bytes"),
    MANY_FIGURES: ("text_digits",),
}
"""The features that measure each trait directly."""

STUDIES = (
    Design(
        name="study-1",
        pages=569,
        judgements=824,
        topics=("topic-1", "topic-2", "topic-3", "topic-4"),
        conditions=tuple(
            {"interface": name} for name in ("baseline", "sentences", "thumbnail", "both")
        ),
        base_log_odds=-0.8,
        effects=(
            Effect(
                "study-1",
                "search_experience",
                "novice",
                "expert",
                LARGE_PICTURES,
                "Novices favour large pictures, and experts avoid them.",
            ),
        ),
    ),
    Design(
        name="study-2",
        pages=737,
        judgements=1041,
        topics=("topic-5", "topic-6", "topic-7", "topic-8"),
        conditions=tuple(
            {"interface": interface, "task_complexity": complexity}
            for interface in ("baseline", "workspace")
            for complexity in ("low", "high")
        ),
        base_log_odds=0.0,
        effects=(
            Effect(
                "study-2",
                "search_stage",
                "stage-3",
                "stage-1",
                MANY_FIGURES,
                "Searchers avoid pages full of numbers at first, and favour them at the end.",
            ),
            Effect(
                "study-2",
                "task_complexity",
                "low",
                "high",
                LARGE_PICTURES,
                "Large pictures help a little in simple tasks, and hurt in complex ones.",
                REALISTIC,
            ),
        ),
    ),
)
PLANTED = tuple(effect for design in STUDIES for effect in design.effects)

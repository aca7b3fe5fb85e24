"""One judge beside the reference, on the items that both labelled."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from relctx.contexts.effects.inference.note import CannotTest
from relctx.contexts.judges.labels import Labels, Pairs, Scale
from relctx.contexts.judges.panel import Items, Panel
from relctx.learning.arrays import Floats


@dataclass(frozen=True)
class Comparison:
    name: str
    labels: Labels
    pairs: Pairs
    scale: Scale
    items: Items

    @classmethod
    def of(cls, panel: Panel, name: str, labels: Labels) -> "Comparison":
        return cls(name, labels, Pairs.between(panel.reference, labels), panel.scale, panel.items)

    @cached_property
    def table(self) -> Floats:
        return self.pairs.table(len(self.scale.names))

    @cached_property
    def counts(self) -> dict[str, int]:
        """The numbers of shared items and of their topics."""
        shared = self.pairs.shared
        return {"items": len(shared), "topics": self.items.count_topics(shared)}

    def check(self) -> None:
        """Raise `CannotTest` if no number would mean anything."""
        if not len(self.labels.items):
            raise CannotTest("no_labels")
        if not self.counts["items"]:
            raise CannotTest("no_shared_items")
        if self.counts["topics"] == 1:
            raise CannotTest("one_topic")
        for side, axis in (("judge", 0), ("reference", 1)):
            if len(grades := np.flatnonzero(self.table.sum(axis=axis))) == 1:
                raise CannotTest("one_grade", side=side, grade=self.scale.names[grades[0]])

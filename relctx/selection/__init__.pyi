from .cfs import CFS as CFS
from .filters import FilterSelector as FilterSelector
from .genes.abduction import AbductionSelector as AbductionSelector
from .genes.anova import AnovaFilter as AnovaFilter
from .genes.lfss import LFSS as LFSS
from .wrappers import WrapperSelector as WrapperSelector

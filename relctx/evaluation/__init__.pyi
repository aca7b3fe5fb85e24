from .decomposition import Decomposition as Decomposition
from .decomposition import bias_variance as bias_variance
from .ranking import Ranking as Ranking
from .ranking import friedman as friedman
from .significance import TTest as TTest
from .significance import corrected_t as corrected_t
from .weka_splits import WekaHoldout as WekaHoldout
from .weka_splits import WekaKFold as WekaKFold

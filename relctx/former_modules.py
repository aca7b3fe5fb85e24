"""The names that modules had in earlier releases, so that pickled estimators still load.

A pickle names each class by its module. Importing a former name gives the module that holds its
classes today. When you move a class that an estimator stores, add a row to `FORMER_MODULES`.
"""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType

FORMER_MODULES = {
    "relctx.classifiers.aode": "relctx.classifiers.bayes.aode",
    "relctx.classifiers.attributes": "relctx.classifiers.bayes.attributes",
    "relctx.classifiers.binning": "relctx.classifiers.preprocessing.binning",
    "relctx.classifiers.coding": "relctx.learning.coding",
    "relctx.classifiers.counts": "relctx.learning.counts",
    "relctx.classifiers.decision_table": "relctx.classifiers.bayes.decision_table",
    "relctx.classifiers.gaussian": "relctx.classifiers.bayes.gaussian",
    "relctx.classifiers.grouped_aode": "relctx.classifiers.bayes.grouped_aode",
    "relctx.classifiers.imputing": "relctx.classifiers.preprocessing.imputing",
    "relctx.classifiers.mdl": "relctx.classifiers.preprocessing.mdl",
    "relctx.classifiers.naive_bayes": "relctx.classifiers.bayes.naive_bayes",
    "relctx.classifiers.networks": "relctx.classifiers.bayes.networks",
    "relctx.classifiers.one_dependence": "relctx.classifiers.bayes.one_dependence",
    "relctx.classifiers.pazzani": "relctx.classifiers.bayes.pazzani",
    "relctx.classifiers.preparation": "relctx.learning.preparation",
    "relctx.classifiers.selective": "relctx.classifiers.bayes.selective",
    "relctx.classifiers.snbg": "relctx.classifiers.bayes.snbg",
    "relctx.classifiers.voting": "relctx.classifiers.ensembles",
}


class FormerModuleFinder:
    """An import finder and loader for the names in `FORMER_MODULES`.

    It does not derive from `importlib.abc`, because importing that would slow every start.
    """

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        if name not in FORMER_MODULES:
            return None
        return ModuleSpec(name, self)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        """Leave it to Python to create an empty module."""

    def exec_module(self, module: ModuleType) -> None:
        """Put today's module in the place of the empty one. Python then returns that."""
        sys.modules[module.__name__] = import_module(FORMER_MODULES[module.__name__])


def install() -> None:
    """Add the finder after Python's own, so that it never hides a module that exists."""
    sys.meta_path.append(FormerModuleFinder())

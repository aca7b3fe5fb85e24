"""`help()` is enough to use a public name: its docstring is complete, and its example runs."""

import doctest
from importlib import import_module
from pkgutil import resolve_name

import pytest
from numpydoc.validate import validate

PACKAGES = ["relctx", "relctx.classifiers", "relctx.selection", "relctx.evaluation"]
PUBLIC_NAMES = [
    f"{package}.{name}" for package in PACKAGES for name in import_module(package).__all__
]
# Classifiers inherit this method, and scikit-learn does not document it.
PUBLIC_NAMES.append("relctx.classifiers.NaiveBayes.predict_or_abstain")

# Codes of numpydoc's checks that are matters of taste.
IGNORED_CHECKS = {
    "GL01",  # The summary starts on the line after the opening quotes.
    "ES01",  # There is an extended summary.
    "SA01",  # There is a See Also section.
}


@pytest.mark.parametrize("name", PUBLIC_NAMES)
def test_the_docstring_is_complete(name):
    errors = validate(name)["errors"]
    assert [f"{code}: {text}" for code, text in errors if code not in IGNORED_CHECKS] == []


@pytest.mark.parametrize("name", PUBLIC_NAMES)
def test_the_example_runs(name):
    """An example starts with no names defined, so it shows the imports that a user needs."""
    docstring = resolve_name(name).__doc__ or ""
    test = doctest.DocTestParser().get_doctest(docstring, {}, name, filename=None, lineno=0)
    assert test.examples, f"{name} has no example."

    report = []
    runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.NORMALIZE_WHITESPACE)
    results = runner.run(test, out=report.append)
    assert results.failed == 0, "".join(report)

"""What a release promises. Run this file to pin additions: `python tests/released/surface.py`."""

import dataclasses
import inspect
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from typer.main import get_command

import relctx
from relctx import classifiers, evaluation, selection
from relctx.cli.app import app

PINNED = Path(__file__).with_name("surface.txt")


def signatures():
    for package in (relctx, classifiers, selection, evaluation):
        for name in package.__all__:
            item, full = getattr(package, name), f"{package.__name__}.{name}"
            yield full
            if dataclasses.is_dataclass(item):
                yield from (f"{full}.{field.name}" for field in dataclasses.fields(item))
            if item is relctx.InputError:
                continue
            for place, own in enumerate(inspect.signature(item).parameters.values(), 1):
                position = "" if own.kind is own.KEYWORD_ONLY else f"{place}: "
                default = "" if own.default is own.empty else f"={own.default!r}"
                yield f"{full}({position}{own.name}{default})"


def members():
    """The methods and fitted attributes that an estimator has beyond scikit-learn's."""
    y = np.arange(40) % 2
    X = y[:, None] + np.random.default_rng(0).normal(size=(40, 3)) / 2
    inherited = set(dir(BaseEstimator))
    for package in (classifiers, selection):
        for name in package.__all__:
            needs = [classifiers.NaiveBayes()] if name == "WrapperSelector" else []
            fitted = getattr(package, name)(*needs).fit(X, y)
            own = (x for x in dir(fitted) if x not in inherited and not x.startswith(("_", "set_")))
            yield f"{name}: {' '.join(x for x in own if x not in fitted.get_params())}"


def options():
    program = get_command(app)
    yield from (f"relctx {option}" for own in program.params for option in own.opts)
    for name, command in program.commands.items():
        for own in command.params:
            default = "" if own.default in (None, False) else f"={own.default}"
            yield from (f"relctx {name} {option}{default}" for option in own.opts)


def outputs():
    """Each table's columns in order, from a tiny synthetic study."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        db, table, matrix, run = (folder / name for name in ("db", "s.csv", "m.csv", "run"))
        (folder / "pages").mkdir()
        for n in range(40):
            (folder / "pages" / f"{n}.html").write_text(f"{n}" + "<hr>" * (n % 2))
        table.write_text(
            "page,relevant,g\n" + "".join(f"{n},{n % 2},{n // 20}\n" for n in range(40))
        )
        values = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 3))).add_prefix("g")
        values.assign(**{"class": np.arange(20) % 2}).to_csv(matrix, index=False)
        run.write_text("1 Q0 0.html 1 1.0 tag\n")
        tables = {
            "extract": relctx.extract_pages(folder / "pages", db=db),
            "import": relctx.import_judgements(table, db=db),
            "status": relctx.study_status(db=db),
            "groups": relctx.context_groups(db=db),
            "plan": relctx.plan_study(6, trials=1),
            "contexts": relctx.context_gains(db=db, repeats=1),
            "impact": relctx.context_impact("g", db=db, permutations=1),
            "score": relctx.score_pages(db=db, repeats=1),
            "score --rerank": relctx.score_pages(db=db, repeats=1, rerank=run),
            "export": relctx.export_parquet(folder / "parquet", db=db),
            "remove": relctx.remove_data(db=db, missing_pages=True),
            "features --all": relctx.feature_catalogue(all_features=True),
            "features": relctx.feature_catalogue(),
            "compare": relctx.compare_models(matrix, scheme="cv:2x2", bias_variance=True),
        }
        for show in ("summary", "confusion", "genes", "samples"):
            tables[f"genes {show}"] = relctx.select_genes(matrix, show=show, scheme="cv:1x2")
        for show in ("summary", "rates", "slopes", "contrasts"):
            tables[f"effects {show}"] = relctx.context_effects("g", db=db, show=show)
        for view in tables["export"]["view"]:
            tables[f"view {view}"] = relctx.query(f"from {view} limit 0", db=db)
    tables["view judgements"].pop("g")
    return (f"{name}: {' '.join(rows.columns)}" for name, rows in tables.items())


def names():
    from relctx.experiments.genes.trials import METHODS
    from relctx.model_names import MODELS

    return (f"name {name}" for name in (*MODELS, *METHODS))


def surface():
    return [*signatures(), *members(), *options(), *names(), *outputs()]


def is_kept(promise, lines):
    """Whether a line is there, or was extended by further columns or by a default."""
    with_default = promise.removesuffix(")") + "="
    return any(line == promise or line.startswith((f"{promise} ", with_default)) for line in lines)


if __name__ == "__main__":
    current = surface()
    earlier = [line for line in PINNED.read_text().splitlines() if line not in current]
    lines = [old for old in earlier if not is_kept(old, current)]  # The tests fail on these.
    for line in current:
        lines += [*(old for old in earlier if is_kept(old, [line])), line]
    PINNED.write_text("".join(f"{line}\n" for line in lines))

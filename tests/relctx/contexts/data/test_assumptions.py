import pandas as pd
import pytest

import relctx


@pytest.mark.parametrize(
    ("unknown", "words"),
    [(48, "No participants are known"), (6, "No participant is known for 6 of 48"), (0, None)],
)
@pytest.mark.usefixtures("shuffles_as_asked")
def test_every_analysis_says_when_participants_are_unknown(here, cli, unknown, words):
    rows = pd.DataFrame({"page": [f"p{n}" for n in range(48)], "x": range(48)})
    rows.to_csv("x.csv", index=False)
    rows = rows.drop(columns="x").assign(grade=[0, 1] * 24, g=["a"] * 24 + ["b"] * 24)
    rows["participant"] = [None if n < unknown else f"u{n // 6}" for n in range(48)]
    rows.dropna(axis="columns", how="all").to_csv("s.csv", index=False)
    cli("import", "s.csv", "--page-features", "x.csv")
    impact = cli("impact", "--by", "g", "--permutations", 1, "--jobs", 1)
    texts = [impact.out, impact.err, cli("sql", "select note from context_impact").out]
    texts += (cli(command, "--repeats", 1).err for command in ("contexts", "score"))
    assert cli("report", "--run", 2).code == 0
    texts.append((here / "report.html").read_text("utf-8"))
    found = [(words or "No participant") in " ".join(text.split()) for text in texts]
    assert found == [bool(words)] * 6


def test_a_feature_of_judgements_needs_to_know_who_judged():
    rows = pd.DataFrame({"page": range(48), "grade": [0, 1] * 24, "dwell": range(48)})
    rows["rated_by"] = [f"u{n // 6}" for n in range(48)]
    relctx.import_judgements(rows, study="s", features="dwell")
    with pytest.raises(relctx.InputError, match="--column participant=rated_by"):
        relctx.context_gains(repeats=1)
    relctx.import_judgements(rows, study="s", features="dwell", columns={"participant": "rated_by"})
    assert relctx.context_gains(repeats=1, jobs=1)["held_fixed"][0] == "participant"

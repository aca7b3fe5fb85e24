"""Both tables of Hall and Frank's slides."""

from scripts.reproduction.experiment import Reproduction, by_name, run, tallies

MODELS = {"DTNB": "dtnb", "NB": "nb", "DT": "dt", "DTNB_AS": "dtnb-as", "NB_AS": "nb-as"}
TABLES = {"slides_auc": ["DTNB", "NB", "DT"], "slides_auc_as": ["DTNB_AS", "NB_AS", "DT"]}
ALLOWED = by_name({"DT": 0.002, "DTNB": 0.002, "DTNB_AS": 0.002, "NB_AS": 0.01})


def slides(work: Reproduction) -> None:
    frames = work.frames(work.printed("slides_auc").index, {}, two_class=True)
    experiment = run(frames, MODELS, "holdout:50x0.9")
    for file, names in TABLES.items():
        printed = work.printed(file)
        work.show(f"Slides, {names[0]}", experiment.means("auc"), printed[names], 4, ALLOWED)
        signs = printed[[f"{name}_sig" for name in names]].set_axis(names, axis=1)
        tallies(experiment.verdicts(names, "auc"), signs)

"""The thesis's Tables 3.2 to 3.7 and 3.9 to 3.13."""

import pandas as pd

from scripts.reproduction.experiment import BITS_PER_NAT, Reproduction, by_name, ranks, run, tallies

SEMI_NAIVE = {
    "NB": "nb",
    "SemiNB": "fssj",
    **{f"J_{name}": f"snbg:joining={name.lower()},grouping=none" for name in ("BDe", "L1O", "LRT")},
    **{f"G_{name}": f"snbg:grouping={name.lower()}" for name in ("BDe", "L1O", "LRT")},
}
RIVALS = {
    "SNB-G": "snbg",
    "NB": "nb",
    "WNB": "wrapper-nb",
    "WSNB": "fssj",
    "TAN": "tan-bayes",
    "AODE": "aode",
    "HNB": "hnb",
    "WAODE": "waode",
    "J48": "c45",
}
POINTS = dict.fromkeys(["NB", "AODE", "WAODE", "HNB", "TAN"], 0.05) | {
    "SNB-G": 0.5,
    "G_L1O": 0.5,
    "J48": 1,
}
NATS = 0.03

# Figures that the thesis prints only in its summary tables.
SECONDS = {"3.5": {"J_LRT": 1.12, "G_L1O": 0.54}, "3.7": {"SemiNB": 40.34, "G_L1O": 0.54}}
RANKS = {
    "3.12": {"SNB-G": (3.1, 2.9), "AODE": (2.6, 2.7), "HNB": (2.6, 2.2), "WAODE": (1.7, 2.2)},
    "3.13": {
        "SNB-G": (3.1, 2.3),
        "NB": (3.1, 3.9),
        "WNB": (3.5, 3.4),
        "J48": (3.0, 3.4),
        "TAN": (2.3, 2.2),
    },
}


def semi_naive(work: Reproduction) -> None:
    files = ("thesis_3_2a_joining_vs_nb", "thesis_3_2b_joining_vs_pazzani", "thesis_3_3_grouping")
    marked = dict(zip(("3.2a", "3.2b", "3.3"), map(work.printed, files), strict=True))
    printed = pd.concat(marked.values(), axis=1)
    printed = printed.loc[:, ~printed.columns.duplicated()]
    frames = work.frames(printed.index, {"vowel": ["1", "2"], "zoo": ["1"]})
    experiment = run(frames, SEMI_NAIVE, "cv:10x10")
    tables = {
        "3.2a": ["NB", "J_BDe", "J_L1O", "J_LRT"],
        "3.2b": ["SemiNB", "J_BDe", "J_L1O", "J_LRT"],
        "3.3": ["NB", "G_BDe", "G_L1O", "G_LRT"],
        "3.4": ["J_LRT", "G_L1O"],
        "3.6": ["SemiNB", "G_L1O", "NB"],
    }
    measures = (("accuracy", "acc", POINTS), ("log_likelihood", "ll_nats", {"G_L1O": NATS}))
    for number, names in tables.items():
        for measure, prefix, allowed in measures:
            figures = printed[[f"{prefix}_{name}" for name in names]].set_axis(names, axis=1)
            ours = experiment.means(measure)
            work.show(f"Table {number}, {measure}", ours, figures, 2, by_name(allowed))
            signs = marked.get(number)
            if signs is not None:
                signs = signs[[f"{prefix}_{name}_sig" for name in names]].set_axis(names, axis=1)
            tallies(experiment.verdicts(names, measure), signs)

    for number, averages in SECONDS.items():
        columns = {"train": "seconds", "test": "test_seconds"}
        times = {step: experiment.means(name)[list(averages)] for step, name in columns.items()}
        print(f"\nTable {number}, seconds\n{pd.concat(times, axis=1).round(4).to_string()}")
        means = (
            f"{name} {times['train'][name].mean():.3f} ({averages[name]})" for name in averages
        )
        print(f"  Mean training time: {', '.join(means)}")


def rivals(work: Reproduction) -> None:
    files = ("thesis_A1_memory_kb", "thesis_A3_accuracy", "thesis_A4_loglik_bits")
    memory, accuracy, likelihood = map(work.printed, files)
    frames = work.frames(accuracy.index, {"vowel": ["1", "2"], "splice": ["1"]})
    experiment = run(frames, RIVALS, "cv:10x10")

    memory = memory[[name for name in RIVALS if name in memory]]
    sizes = experiment.means("parameters")[list(memory)] * 8 / 1024
    work.show("Table 3.9, KB at 8 bytes a parameter", sizes, memory, 1, by_name({}))
    both = sizes.where(memory.notna()), memory  # The thesis's WSNB did not finish on some.
    for number, pair in {
        "3.9": both,
        "3.10": [each.div(each["SNB-G"], axis=0) for each in both],
    }.items():
        ours, theirs = (
            each.agg(["mean", "std", "min", "max"]).map("{:.1f}".format) for each in pair
        )
        print(f"\nTable {number}\n{(ours + ' (' + theirs + ')').to_string()}")

    measures = (
        ("accuracy", accuracy, 1.0, POINTS),
        ("log_likelihood", likelihood, BITS_PER_NAT, {"SNB-G": round(NATS * BITS_PER_NAT, 4)}),
    )
    for position, (measure, printed, scale, allowed) in enumerate(measures):
        ours = experiment.means(measure) * scale
        work.show(f"Table 3.11, {measure}", ours, printed[list(RIVALS)], 2, by_name(allowed))
        for name in list(RIVALS)[1:]:
            gaps = [
                (each[name] - each["SNB-G"])[printed[name].notna()]
                for each in (ours.round(2), printed)
            ]
            ours_shown, theirs = (f"{(gap > 0).sum()}/{(gap < 0).sum()}" for gap in gaps)
            print(f"  {name} against SNB-G, higher/lower: {ours_shown} ({theirs})")
        for number, given in RANKS.items():
            theirs = [each[position] for each in given.values()]
            ranks(f"Table {number}, {measure}", ours[list(given)], theirs)

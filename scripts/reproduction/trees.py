"""The thesis's Tables 4.2 to 4.4."""

from scripts.reproduction.experiment import BITS_PER_NAT, Reproduction, advantage, ranks, run

DROPPED = {"vowel": ["1"], "zoo": ["1"], "sponge": ["1"]}
SIZES = {"1": "1", "2": "2", "K": "classes"}
KINDS = {
    "plain": "smooth=false,nonuniform=false",
    "smooth": "nonuniform=false",
    "smooth_nup": "nonuniform=true",
}
MODELS = {"J48": "c45"} | {
    f"{kind}_S{name}": f"bayes-tree:sample_size={size},{settings}"
    for kind, settings in KINDS.items()
    for name, size in SIZES.items()
}
# J48's and each sample size's printed rank, by accuracy and by log likelihood.
RANKS = {
    ("4.2", "plain"): ([2.2, 2.5, 2.3, 3.0], [2.3, 3.0, 2.3, 2.4]),
    ("4.3", "smooth"): ([2.1, 2.7, 2.2, 2.9], [2.8, 2.5, 2.0, 2.7]),
    ("4.4", "smooth_nup"): ([2.4, 2.6, 2.3, 2.7], [3.0, 2.6, 2.0, 2.4]),
}


def trees(work: Reproduction) -> None:
    accuracy, likelihood = map(
        work.printed, ("thesis_A5_tree_accuracy", "thesis_A6_tree_loglik_bits")
    )
    experiment = run(work.frames(accuracy.index, DROPPED), MODELS, "cv:10x10", ["impute", "bins5"])
    bits = experiment.means("log_likelihood") * BITS_PER_NAT
    measures = (
        ("accuracy", experiment.means("accuracy"), accuracy, _points),
        ("log_likelihood", bits, likelihood, _bits),
    )
    for (number, kind), given in RANKS.items():
        names = ["J48", *(f"{kind}_S{size}" for size in SIZES)]
        for (measure, ours, printed, allowed), theirs in zip(measures, given, strict=True):
            work.show(f"Table {number}, {measure}", ours, printed[names], 2, allowed)
            ranks("  Ranks", ours[names], theirs)

    print("\nDoes smoothing improve the log likelihood?")
    for size in SIZES:
        advantage(f"S = {size}", bits[f"smooth_S{size}"] - bits[f"plain_S{size}"])


def _points(name: str, dataset: str) -> float | None:
    """Return the tolerance for accuracy, in percentage points."""
    if name == "J48":
        return None
    return 3.5 if dataset in ("zoo", "glass2") else 1.5


def _bits(name: str, _: str) -> float | None:
    """Return the tolerance for the log likelihood, in bits."""
    return None if name == "J48" else 0.12

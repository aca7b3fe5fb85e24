"""How often `effects`, with its default options, finds a planted effect.

A trial that is refused, or that gets no test, counts as a miss.
"""

import sys
from dataclasses import replace

from scripts.running import verdict
from scripts.simulations.effects.planted_studies import ANOVA, FOUND, PLANTED_STUDIES
from scripts.simulations.effects.trials import argument_parser, simulator


def main() -> bool:
    arguments = argument_parser(__doc__, PLANTED_STUDIES, trials=200).parse_args()
    is_met = True
    with simulator(arguments) as simulate:
        for name in arguments.only:
            planted = PLANTED_STUDIES[name]
            results = simulate.run(name, planted.study, planted.score, range(arguments.trials))
            results = replace(results, scores=results.scores.fillna(0))
            results.print(name, results.shares())
            shares, target = results.scores.mean(), planted.least_power
            if planted.most_behind_anova is not None:
                target = shares.get(ANOVA, 1) - planted.most_behind_anova
            if target is not None:
                is_met &= verdict(round(shares.get(FOUND, 0) - target, 9) >= 0, f"{target:.1%}")
    return is_met


if __name__ == "__main__":
    sys.exit(not main())

"""A pilot has the judgements that `effects` would test."""

import numpy as np
import pandas as pd

import relctx


def test_a_group_without_a_place_in_the_order_is_no_part_of_a_planned_trend():
    people, pages = np.divmod(np.arange(480), 40)
    study = pd.DataFrame({"participant": people, "page": pages})
    study["skill"] = np.array(["1", "2", "3", "NA"])[pages // 10]
    study["relevant"] = np.random.default_rng(0).random(480) < 0.5
    relctx.import_judgements(study, study="s")
    plan = relctx.plan_study(12, by="skill", question="trend", trials=2, jobs=1)
    assert (plan["judgements"].item(), plan["failed"].item()) == (12 * 30, 0)

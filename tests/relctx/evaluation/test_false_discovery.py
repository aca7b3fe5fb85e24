import numpy as np
from scipy.stats import false_discovery_control

from relctx.evaluation.false_discovery import q_values


def test_q_values_equal_scipys_also_with_ties():
    p_values = np.random.default_rng(0).beta(0.3, 1, 200).round(2)
    assert q_values(p_values).tolist() == false_discovery_control(p_values).tolist()

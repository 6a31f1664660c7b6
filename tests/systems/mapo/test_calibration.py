import pytest
import torch

from lit_rl.systems.mapo.calibration import PlattScaling


def test_it_recovers_the_probabilities_of_an_overconfident_agent():
    generator, scaling = torch.Generator().manual_seed(0), PlattScaling()
    log_odds = 2 * torch.randn(20_000, generator=generator)
    shares, truths = (2 * log_odds + 1).sigmoid(), log_odds.sigmoid()
    assert scaling(shares) == pytest.approx(shares.double(), abs=1e-4)
    scaling.fit(shares, torch.bernoulli(truths, generator=generator))
    assert scaling(shares) == pytest.approx(truths.double(), abs=0.02)


def test_a_few_answers_change_nothing_and_unanimous_ones_stay_finite():
    scaling = PlattScaling()
    scaling.fit(torch.full((20,), 0.9), torch.zeros(20))
    assert scaling.line.tolist() == [1, 0]
    scaling.fit(torch.ones(500), torch.ones(500))
    assert scaling.line.isfinite().all() and scaling(torch.ones(1)) > 0.99

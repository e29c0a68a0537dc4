import subprocess
import sys

import numpy as np
import pytest
import torch
from botorch.models import SingleTaskGP
from botorch.optim import optimize_acqf
from gpytorch.mlls import ExactMarginalLogLikelihood
from scipy.special import ive

from prefwidgets.ranges import Heaviside, LogToleranceBall, ToleranceBall
from prefwidgets.ranges.botorch import _log_within, as_single_task
from prefwidgets.ranges.model.gp import GaussianProcess, Kernel, negative_log_posterior
from prefwidgets.ranges.targets import Ball


@pytest.fixture
def own_model():
    torch.manual_seed(0)
    x = torch.rand(12, 2, dtype=torch.float64)
    return SingleTaskGP(x, torch.stack([x.sum(1), x[:, 0] - x[:, 1]], dim=1)).eval()


@pytest.fixture
def points():
    return torch.tensor(np.random.default_rng(1).random((6, 1, 2)))


def test_tb_matches_monte_carlo_on_a_users_own_model(own_model, points):
    posterior = own_model.posterior(points, observation_noise=True)
    sd = posterior.variance.mean(-1, keepdim=True).sqrt()
    samples = posterior.mean + sd * torch.randn(6, 200_000, 2)
    counted = ((samples - torch.tensor([1.0, 0.0])).norm(dim=-1) <= 0.5).double().mean(1)
    assert counted.max() - counted.min() > 0.5
    assert torch.allclose(ToleranceBall(own_model, [1, 0], 0.5)(points), counted, atol=0.005)


@pytest.mark.parametrize("acquisition", [ToleranceBall, LogToleranceBall, Heaviside])
def test_gradients_pass_gradcheck(own_model, points, acquisition):
    score = acquisition(own_model, [1, 0], 0.3, scale=[1, 2])
    assert torch.autograd.gradcheck(score, points.requires_grad_())
    assert torch.autograd.grad(score(points).sum(), points)[0].abs().max() > 0.1


def test_hv_is_one_inside_and_tb_outside(own_model, points):
    inside = (own_model.posterior(points).mean[:, 0] - torch.tensor([1, 0])).norm(dim=1) < 0.5
    tb, hv = (each(own_model, [1, 0], 0.5)(points) for each in (ToleranceBall, Heaviside))
    assert 0 < inside.sum() < len(points)
    assert torch.allclose(hv, torch.where(inside, 1, tb), atol=1e-6)


def test_optimize_acqf_finds_the_ball(own_model):
    bounds = torch.tensor([[0.0, 0.0], [1.0, 1.0]], dtype=torch.float64)
    best, _ = optimize_acqf(ToleranceBall(own_model, [1, 0.2], 0.1), bounds, 1, 2, 32)
    assert best[0].tolist() == pytest.approx([0.6, 0.4], abs=0.08)


def test_log_tb_is_the_logarithm_of_tb(own_model, points):
    tb, log = (each(own_model, [1, 0], 0.5)(points) for each in (ToleranceBall, LogToleranceBall))
    assert torch.allclose(log, tb.log(), atol=1e-8)


@pytest.mark.parametrize("degrees", [1, 2, 3, 24])
@pytest.mark.parametrize("radius", [0.01, 1.0, 50.0])
def test_log_tb_matches_the_bessel_series_far_into_the_tail(degrees, radius):
    distance = radius + np.geomspace(1, 1e5, 20)
    orders = degrees / 2 + np.arange(2000)[:, None]
    series = ((radius / distance) ** orders * ive(orders, radius * distance)).sum(0)
    ours = _log_within(torch.tensor(np.full(20, radius)), torch.tensor(distance), degrees)
    assert ours.numpy() == pytest.approx(np.log(series) - (distance - radius) ** 2 / 2, rel=1e-9)


def test_log_tb_has_a_slope_where_tb_is_flat(own_model, points):
    tb, log = (each(own_model, [100, 0], 0.1) for each in (ToleranceBall, LogToleranceBall))
    points.requires_grad_()
    assert not torch.autograd.grad(tb(points).sum(), points)[0].any()
    assert torch.autograd.grad(log(points).sum(), points)[0].abs().min() > 1
    assert torch.autograd.gradcheck(log, points)


def test_log_tb_has_a_gradient_on_the_centre_itself(own_model, points):
    point = points[:1].requires_grad_()
    log = LogToleranceBall(own_model, own_model.posterior(point).mean.detach(), 0.1)
    assert torch.autograd.gradcheck(log, point)


def test_bad_arguments_are_refused(own_model):
    with pytest.raises(ValueError, match="has 2 outputs"):
        ToleranceBall(own_model, 1, 0.1)
    with pytest.raises(ValueError, match="above 0"):
        ToleranceBall(own_model, [1, 0], 0)


def test_the_studys_model_is_its_surrogate(lab):
    study = lab.study(targets=Ball({"y": 1, "z": 0}, 0.4, name="both"))
    rows = lab.designs(30, seed=1)
    x, (mean, sd) = torch.tensor(study.to_unit(rows)), study.predict(rows)
    posterior = study.model.posterior(x, observation_noise=True)
    assert posterior.mean.detach().numpy() == pytest.approx(mean.to_numpy(), abs=1e-6)
    assert posterior.variance.sqrt().detach().numpy() == pytest.approx(sd.to_numpy(), rel=1e-3)
    tb = ToleranceBall(study.model, [1, 0], 0.4)(x[:, None]).detach().numpy()
    assert tb == pytest.approx(study.probability(rows, "tb")["both"], abs=1e-3)


def test_a_joint_surrogate_does_not_pose_as_independent_models(lab):
    with pytest.raises(ValueError, match="correlated=True"):
        _ = lab.study(correlated=True).model


def test_the_fitted_objective_is_gpytorchs_marginal_likelihood():
    rng = np.random.default_rng(0)
    x, y, none = rng.random((20, 3)), rng.normal(size=20), np.zeros(20)
    for z in rng.normal(size=(3, 10)):
        model = as_single_task(GaussianProcess(Kernel.at(z, x), x, y, none), 0.0, 1.0).train()
        likelihood = ExactMarginalLogLikelihood(model.likelihood, model)
        theirs = 20 * likelihood(model(*model.train_inputs), model.train_targets).item()
        ours = z @ z / 2 - negative_log_posterior(z, x, y, none)[0] - 10 * np.log(2 * np.pi)
        assert ours == pytest.approx(theirs, rel=1e-6)


def test_a_study_runs_without_torch():
    code = (
        "import sys, prefwidgets as pw;"
        "study = pw.RangeStudy({'a': (0.0, 1.0)}, 'y', pw.Ball({'y': 1}, 0.1));"
        "study.run(lambda row: row['a'], 4, progress=False);"
        "assert 'torch' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0

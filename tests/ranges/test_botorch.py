import numpy as np
import pandas as pd
import pytest

pytest.importorskip("botorch")

import torch
from botorch.models import ModelListGP, SingleTaskGP
from botorch.models.transforms import Log
from botorch.optim import optimize_acqf
from gpytorch.mlls import ExactMarginalLogLikelihood

from prefwidgets.ranges import Heaviside, LogToleranceBall, ToleranceBall
from prefwidgets.ranges.botorch.twin import Twin
from prefwidgets.ranges.model.fit import Posterior, Readings
from prefwidgets.ranges.model.gp import GaussianProcess
from prefwidgets.ranges.model.kernel import KernelFamily
from prefwidgets.ranges.model.scales import LINEAR
from prefwidgets.ranges.study import RangeStudy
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


def test_the_studys_model_keeps_its_scales_floors_and_descriptors(lab):
    rows = lab.designs(60).assign(salt=[*"pqr"] * 20)
    told = rows.assign(y=10 ** (4 * rows["a"] ** 0.5), z=(rows["b"] - 0.4).clip(0)).head(40)
    sizes = {"salt": pd.DataFrame({"size": [1, 2, 5]}, [*"pqr"])}
    study = RangeStudy(lab.space | {"salt": [*"pqr"]}, ["y", "z"], descriptors=sizes)
    study.tell(told)
    assert study.surrogate.scales == {"y": "logarithmic", "z": "linear, with a floor at 0"}
    posterior = study.model.posterior(torch.tensor(study.to_unit(rows)), observation_noise=True)
    mean, sd = (each.to_numpy() for each in study.predict(rows))
    assert posterior.mean.detach().numpy() == pytest.approx(mean, rel=1e-4, abs=1e-6)
    assert posterior.variance.sqrt().detach().numpy() == pytest.approx(sd, rel=1e-2, abs=1e-4)


def test_the_fitted_objective_is_gpytorchs_marginal_likelihood(lab):
    rng, inputs = np.random.default_rng(0), lab.study().surrogate.inputs
    x, y, none = rng.random((20, 2)), rng.normal(size=20), np.zeros(20)
    y, family = (y - y.mean()) / y.std(), KernelFamily(inputs, x)
    posterior = Posterior(family, Readings.exact(x, y, none), LINEAR)
    gaps = []
    for z in rng.normal(size=(3, family.size)):
        model = Twin(GaussianProcess(family.at(z), x, y, none), LINEAR, 0.0, 1.0).train()
        likelihood = ExactMarginalLogLikelihood(model.likelihood, model)
        theirs = 20 * likelihood(model(*model.train_inputs), model.train_targets).item()
        gaps.append(z @ z / 2 - posterior.cost(z)[0] - theirs)
    assert np.ptp(gaps) < 1e-5


@pytest.mark.parametrize("wrap", [lambda model: model, ModelListGP])
def test_a_skewed_model_is_refused(points, wrap):
    x = points[:, 0]
    model = wrap(SingleTaskGP(x, x.sum(1, keepdim=True).exp(), outcome_transform=Log())).eval()
    with pytest.raises(ValueError, match="outcome transform"):
        ToleranceBall(model, 2, 1)(points)

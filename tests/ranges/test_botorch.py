import numpy as np
import pandas as pd
import pytest

pytest.importorskip("botorch")

import torch
from botorch.acquisition import qLogNoisyExpectedImprovement
from botorch.models import ModelListGP, SingleTaskGP
from botorch.models.transforms import Log, Normalize
from botorch.optim import optimize_acqf
from botorch.sampling import SobolQMCNormalSampler
from gpytorch.kernels import MaternKernel
from scipy.spatial.distance import cdist, pdist
from scipy.stats import multivariate_normal, norm

from prefwidgets.ranges import Heaviside, LogToleranceBall, ToleranceBall, qToleranceBall
from prefwidgets.ranges.model.fit import Posterior, Readings
from prefwidgets.ranges.model.kernel import KernelFamily
from prefwidgets.ranges.model.scales import LINEAR
from prefwidgets.ranges.study import RangeStudy
from prefwidgets.ranges.targets import Ball, Window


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
    assert study.scales == {"y": "logarithmic", "z": "linear, with a floor at 0"}
    posterior = study.model.posterior(torch.tensor(study.to_unit(rows)), observation_noise=True)
    mean, sd = (each.to_numpy() for each in study.predict(rows))
    assert posterior.mean.detach().numpy() == pytest.approx(mean, rel=1e-4, abs=1e-6)
    assert posterior.variance.sqrt().detach().numpy() == pytest.approx(sd, rel=1e-2, abs=1e-4)


def test_the_fitted_objective_is_the_marginal_likelihood_of_gpytorchs_kernels(lab):
    rng, inputs = np.random.default_rng(0), lab.study().fit().structure.inputs
    x, y = rng.random((20, 3)) * [1, 1, 0], rng.normal(size=20)
    y, family = (y - y.mean()) / y.std(), KernelFamily(inputs, x)
    posterior = Posterior(family, Readings.exact(x, y, np.zeros(20)), LINEAR)

    def matern(points):
        kernel = MaternKernel(2.5).double()
        kernel.lengthscale = 1
        return kernel(torch.tensor(points)).to_dense().detach().numpy()

    gaps = []
    for z in rng.normal(size=(3, family.size)):
        k = family.at(z)
        covariance = k.signal * matern(k.warped(x) * np.sqrt(k.weights / 5)) + 0.5
        for j, variance in enumerate(k.main_effects[0]):
            covariance += variance * matern(x[:, [j]] / k.main_lengthscale)
        theirs = multivariate_normal(cov=covariance + k.noise * np.eye(20)).logpdf(y)
        gaps.append(z @ z / 2 - posterior.cost(z)[0] - theirs)
    assert np.ptp(gaps) < 1e-5


@pytest.mark.parametrize("wrap", [lambda model: model, ModelListGP])
def test_a_skewed_models_chance_is_the_lognormals(points, wrap):
    x = points[:, 0]
    model = SingleTaskGP(x, x.sum(1, keepdim=True).exp(), outcome_transform=Log()).eval()
    logs = SingleTaskGP(x, x.sum(1, keepdim=True), outcome_transform=None).eval()
    logs = logs.posterior(1 - points, observation_noise=True)
    normal = norm(logs.mean.detach().ravel(), logs.variance.detach().sqrt().ravel())
    chance = ToleranceBall(wrap(model), 2, 1)(1 - points).detach()
    assert chance.numpy() == pytest.approx(normal.cdf(np.log(3)) - normal.cdf(0), abs=0.01)


@pytest.fixture
def skewed(lab):
    rows, noise = lab.designs(25), np.random.default_rng(5).normal(0, 0.5, 25)
    targets = [Ball({"y": 4}, 2.5, name="y"), Window({"y": (4, None), "z": (None, 0.5)}, "both")]
    study = RangeStudy(lab.space, ["y", "z"], targets)
    study.tell(rows.assign(y=np.exp(4 * rows["a"] + noise), z=rows["b"] + noise))
    assert study.scales["y"] != "linear" and study.fit().correlation[0, 1] != 0
    return study


def test_the_studys_model_gives_the_studys_chances_on_any_scale(lab, skewed):
    rows = lab.designs(20, seed=1)
    x, chances = torch.tensor(skewed.to_unit(rows))[:, None], skewed.probability(rows)
    ball = ToleranceBall(skewed.model.subset_output([0]), 4, 2.5)
    assert ball(x).detach().numpy() == pytest.approx(chances["y"], abs=0.01)
    draws = SobolQMCNormalSampler(torch.Size([4096]), 0)(skewed.model.posterior(x, None, True))
    counted = ((draws[..., 0] >= 4) & (draws[..., 1] <= 0.5)).double().mean(0).ravel()
    assert counted.numpy() == pytest.approx(chances["both"], abs=0.01)


@pytest.mark.parametrize("outputs", [["y"], ["y", "z"]])
def test_fantasies_leave_the_mean_and_lower_the_variance(lab, points, outputs):
    study, rows = RangeStudy(lab.space, outputs), lab.designs(7)
    study.tell(rows.assign(y=300 + 20 * np.sin(5 * rows["a"]), z=rows["b"] / 99)[[*"ab", *outputs]])
    model, at = study.model, points[:, 0]
    before = model.posterior(at)
    after = model.fantasize(at[:3], SobolQMCNormalSampler(torch.Size([512]), 0)).posterior(at)
    assert ((after.mean.mean(0) - before.mean).abs() < 0.05 * before.variance.sqrt()).all()
    assert (after.variance[0, :3] < 0.9 * before.variance[:3]).all()
    total = after.variance.mean(0) + after.mean.var(0)
    assert torch.allclose(total, before.variance, rtol=0.05)


def test_botorchs_own_acquisitions_run_on_the_studys_model(skewed):
    bounds = torch.tensor([[0.0, 0.0], [1.0, 1.0]], dtype=torch.float64)
    seen = torch.tensor(skewed.to_unit(skewed.results))
    gain = qLogNoisyExpectedImprovement(skewed.model.models[0], seen, cache_root=False)
    assert optimize_acqf(gain, bounds, 2, 2, 32)[0][:, 0].max() > 0.8


@pytest.mark.parametrize("sequential", [False, True])
@pytest.mark.parametrize(("unit", "normalised"), [(1, False), (50, True)])
def test_a_batch_is_of_different_hits_away_from_what_is_pending(unit, normalised, sequential):
    torch.manual_seed(0)
    x = unit * torch.rand(30, 2, dtype=torch.float64)
    transform = Normalize(2) if normalised else None
    model = SingleTaskGP(x, x.sum(1, keepdim=True) / unit, input_transform=transform)
    bounds = unit * torch.tensor([[0.0, 0.0], [1.0, 1.0]], dtype=torch.float64)
    score = qToleranceBall(model, [1.0], 0.1)
    first = optimize_acqf(score, bounds, 4, 3, 64, sequential=sequential)[0]
    score.set_X_pending(first)
    second = optimize_acqf(score, bounds, 2, 3, 64, sequential=sequential)[0]
    assert ((torch.cat([first, second]).sum(1) / unit - 1).abs() < 0.1).all()
    assert pdist(first / unit).min() > 0.15 and cdist(first, second).min() / unit > 0.08


def test_a_batch_of_one_scores_log_tb_and_a_copy_far_less(own_model, points):
    score = qToleranceBall(own_model, [1, 0], 0.5)
    assert torch.allclose(score(points), LogToleranceBall(own_model, [1, 0], 0.5)(points))
    assert (score(points.repeat(1, 2, 1)) < 2 * score(points) - 10).all()
    assert torch.autograd.gradcheck(score, points.reshape(2, 3, 2).requires_grad_())


@pytest.mark.filterwarnings("ignore:.*far from every other")
def test_the_studys_model_keeps_a_reading_that_is_set_aside_possible(lab):
    study, rows = lab.study(told=0), lab.measure(lab.designs(20))
    study.tell(rows.assign(y=rows["y"].mask(rows.index == 4, 30)))
    posterior = study.model.posterior(torch.tensor(study.to_unit(rows)), observation_noise=True)
    mean = study.predict(rows)[0]
    assert mean["y"][4] > 10
    assert posterior.mean.detach().numpy() == pytest.approx(mean.to_numpy(), abs=1e-6)

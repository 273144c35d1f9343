import numpy as np
import pytest

torch = pytest.importorskip("torch")

from edge_export.research.plasticity import renewal, runs  # noqa: E402
from edge_export.research.plasticity.mixup import mix, mixed_targets  # noqa: E402
from edge_export.research.plasticity.network import Network  # noqa: E402
from edge_export.research.plasticity.record import Record  # noqa: E402
from edge_export.research.plasticity.settings import NETWORKS, TREATMENTS  # noqa: E402
from edge_export.research.plasticity.tasks import draw_task, pair  # noqa: E402
from edge_export.research.plasticity.trainer import Trainer  # noqa: E402


@pytest.fixture(autouse=True)
def one_thread():
    """On networks this small, threads only wait for each other."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


def noise(count):
    return torch.randn(count, 3, 32, 32, generator=torch.Generator().manual_seed(0))


def fresh(name, **options):
    network = Network(NETWORKS[name], **options)
    network.initialise(np.random.default_rng(0))
    return network


def test_a_round_of_tasks_shows_each_class_once_and_rounds_differ():
    first, second = ([pair(10, 0, n) for n in range(start, start + 5)] for start in (0, 5))
    assert sorted(np.ravel(first)) == sorted(np.ravel(second)) == list(range(10))
    assert not np.array_equal(first, second)


def test_a_task_is_balanced_and_tests_on_other_pictures(thumbnails):
    task = draw_task(thumbnails, 0, 3, shots=100)
    assert task.train.labels.tolist() == [0] * 8 + [1] * 8
    assert task.test.labels.tolist() == [0, 0, 1, 1]
    assert torch.cdist(task.train.pictures.flatten(1), task.test.pictures.flatten(1)).min() > 1


def test_a_network_that_stretches_twice_a_layer_has_the_exponent_log_two():
    network = Network([4, 4, 4])
    for layer in network.layers:
        layer.weight.data = (
            torch.eye(*layer.weight.shape) * torch.linspace(2, 1, 4)[: len(layer.weight), None]
        )
        layer.bias.data.fill_(100)  # Every ReLU is open.
    assert network.exponents(noise(2)) == pytest.approx([np.log(2)] * 2)
    network.layers[1].bias.data.fill_(-1000)
    assert (network.exponents(noise(2)) < -10).all()


@pytest.mark.parametrize("name", NETWORKS)
def test_exponents_agree_with_the_jacobian_taken_row_by_row(name):
    network, pictures = fresh(name, layer_norm=name == "large"), noise(2)
    jacobian = torch.func.jacrev(lambda x: network.activations(x)[-1])(pictures[1:])
    stretch = np.linalg.norm(jacobian.detach().reshape(-1, 3072), 2)
    expected = np.log(stretch) / len(NETWORKS[name])
    assert network.exponents(pictures)[1] == pytest.approx(expected, abs=1e-4)


def test_layer_norm_makes_a_layer_deaf_to_the_size_of_its_weights():
    network = fresh("small", layer_norm=True)
    before = network(noise(3)).detach()
    for layer in network.layers[:-1]:
        layer.weight.data *= 10
    assert network(noise(3)).detach().numpy() == pytest.approx(before.numpy(), abs=1e-3)


def test_mixup_targets_follow_the_poster():
    shares, ones = torch.tensor([0, 0.25, 0.5, 1]), torch.ones(4, dtype=int)
    classical = mixed_targets(ones, 1 - ones, shares, 0)
    assert classical[:, 1].tolist() == shares.tolist()
    between = mixed_targets(1 - ones, ones, shares, 0.2)
    assert between[:, 0].tolist() == pytest.approx([0.1, 0.3, 0.5, 0.9])
    within = mixed_targets(ones, ones, shares, 0.2)
    assert within[:, 1].tolist() == pytest.approx([0.9, 0.95, 1, 0.9])
    assert within[:, 0].tolist() == pytest.approx([0.1, 0.05, 0, 0.1], abs=1e-6)


def test_a_blend_and_its_target_share_their_proportions():
    labels = torch.tensor([0, 1, 1, 0, 0, 1])
    pictures = labels.float().view(-1, 1, 1, 1).repeat(1, 3, 32, 32)
    blends, targets = mix(pictures, labels, 0, np.random.default_rng(0))
    assert blends[:, 0, 0, 0].tolist() == pytest.approx(targets[:, 1].tolist(), abs=1e-6)
    assert not torch.equal(blends, pictures)


@pytest.mark.parametrize("place", range(3))
def test_continual_backprop_renews_the_idlest_mature_unit_without_changing_the_output(place):
    network, pictures, random = fresh("small"), noise(8), np.random.default_rng(0)
    layer = network.layers[place]
    layer.bias.data[5] = -1e3  # Dead.
    weights, answers = layer.weight.detach().clone(), network(pictures).detach()
    activations = network.activations(pictures)
    optimiser = torch.optim.SGD(network.parameters())
    renewer = renewal.Renewal(network, optimiser, 1 / len(weights))
    for _ in range(renewal.MATURITY):
        renewer.step(activations, random)
    assert torch.equal(layer.weight, weights)

    for other in set(range(3)) - {place}:
        renewer.ages[other][:] = 0
    renewer.step(activations, random)
    assert (layer.weight != weights).flatten(1).any(1).nonzero().tolist() == [[5]]
    assert (layer.bias[5], renewer.ages[place][5], renewer.utilities[place][5]) == (0, 0, 0)
    assert network.activations(pictures)[place][:, 5].any()
    assert torch.allclose(network(pictures), answers, atol=1e-6)


def test_utility_is_output_times_outgoing_weight():
    network = Network([2])
    network.layers[1].weight.data = torch.tensor([[1.0, -2], [-3, 0]])
    renewer = renewal.Renewal(network, torch.optim.SGD(network.parameters()), 0)
    renewer.step([torch.tensor([[1.0, 0], [3, 10]])], np.random.default_rng(0))
    assert renewer.utilities[0].tolist() == pytest.approx([0.01 * 2 * 4, 0.01 * 5 * 2])


def test_l2_holds_the_weights_near_their_start(short, thumbnails):
    def drift(treatment):
        trainer = Trainer(short(treatment, "collapse", steps=60, l2=1))
        start = trainer.network.layers[0].weight.detach().clone()
        trainer.learn(draw_task(thumbnails, 0, 0, 8))
        return (trainer.network.layers[0].weight - start).norm()

    assert 0 < drift("l2-init") < drift("none") / 3


@pytest.mark.parametrize(
    ("treatment", "preset"), [*((name, "chaos") for name in TREATMENTS), ("cbp", "collapse")]
)
def test_a_resumed_run_equals_an_unbroken_one(
    treatment, preset, short, thumbnails, tmp_path, monkeypatch
):
    monkeypatch.setattr(runs, "SECONDS_BETWEEN_CHECKPOINTS", 0)
    monkeypatch.setattr(renewal, "MATURITY", 5)
    run, seen = short(treatment, preset, replacement_rate=0.01), []

    def interrupt(done):
        if done == 2:
            raise KeyboardInterrupt

    (whole := tmp_path / "whole").mkdir()
    runs.carry_out(run, thumbnails, whole, "cpu", int)
    with pytest.raises(KeyboardInterrupt):
        runs.carry_out(run, thumbnails, tmp_path, "cpu", interrupt)
    runs.carry_out(run, thumbnails, tmp_path, "cpu", seen.append)
    unbroken, resumed = (Record(f, run, thumbnails.digest) for f in (whole, tmp_path))
    assert seen == [3, 4, 5]
    assert np.isfinite(resumed.run).all() and resumed.run[:, 1].mean() > 0.7
    np.testing.assert_array_equal(resumed.run, unbroken.run)
    np.testing.assert_array_equal(resumed.twin, unbroken.twin)

import csv
import pickle
import shutil

import numpy as np
import pytest
from PIL import Image

from edge.errors import EdgeError
from edge.evaluation.core50 import frame_id, read_core50
from edge.evaluation.plan import Plan


def streams(path, scenario, **options):
    plan = Plan("core50", path, scenario=scenario, **options)
    dataset = plan.dataset()
    return dataset, plan.protocol(dataset).streams


def write_lists(root, folder, runs):
    """Write lists in the official form, with labels that mean nothing, as NC's do."""
    for run, batches in enumerate(runs):
        (root / folder / f"run{run}").mkdir(parents=True)
        for number, paths in enumerate(batches):
            file = root / folder / f"run{run}" / f"train_batch_{number:02}_filelist.txt"
            file.write_bytes("".join(f"{path} 0\r\n" for path in paths).encode())


def write_npz(root, paths, frames, save=np.savez):
    save(root / "core50_imgs.npz", x=frames)
    (root / "paths.pkl").write_bytes(pickle.dumps(paths, protocol=0))


@pytest.fixture
def whole(tmp_path, data, make):
    """Every frame's real name, over pictures of one pixel."""
    with (data / "core50" / "frames_per_clip.tsv").open() as file:
        rows = [row for row in csv.reader(file, delimiter="\t") if row and row[0].startswith("o")]
    paths = [
        make.frame(session, thing, number)
        for session in range(1, 12)
        for thing, row in enumerate(rows, 1)
        for number in range(300 - int(row[session]), 300)  # A short clip lacks its first frames.
    ]
    write_npz(tmp_path, paths, np.zeros((len(paths), 1, 1, 3), np.uint8))
    return tmp_path


def test_the_real_frames_get_their_real_names(data, pixels):
    dataset = read_core50(data / "core50")
    assert dataset.classes == (data / "core50" / "core50_class_names.txt").read_text().split()
    assert len(dataset.train) + len(dataset.test) == 90
    assert set(dataset.sessions[dataset.test]) == {3, 7}  # None of the 90 is from session 10.
    index = dataset.frames[9, 50, 12]
    assert dataset.classes[dataset.labels[index]] == "remote_control5"
    expected = Image.open(data / "core50" / "frames" / "C_09_50_012.png").convert("RGB")
    np.testing.assert_array_equal(pixels(dataset, [index])[0], expected)
    by_category = read_core50(data / "core50", categories=True)
    assert by_category.classes[by_category.labels[dataset.frames[1, 22, 6]]] == "can"


def test_the_reduced_test_set_is_the_official_list(whole, data):
    official = data / "core50" / "test_filelist_reduced.txt"
    lines = official.read_text().splitlines()
    derived = read_core50(whole, reduced=True)
    assert derived.departures == ()
    assert derived.test.tolist() == [derived.frames[frame_id(line)] for line in lines]
    assert derived.labels[derived.test].tolist() == [int(line.split()[1]) for line in lines]
    shutil.copy(official, whole)
    np.testing.assert_array_equal(read_core50(whole, reduced=True).test, derived.test)


GROUPS = {
    "ni": {tuple(range(1, 51))},
    "nc": {(2, 7, 12, 17, 22), (27, 32, 37, 42, 47), (30, 35, 40, 45, 50)},
    "nic": {(1, 6, 11, 16, 21), (7, 14, 27, 29, 33), (2, 5, 13, 25, 49)},
}
"""Some of the objects that the official scripts put in a batch together."""


@pytest.mark.parametrize(
    "scenario, clips", [("ni", [50] * 8), ("nc", [80] + [40] * 8), ("nic", [10] + [5] * 78)]
)
def test_built_scenarios_have_the_official_shape(whole, scenario, clips):
    dataset, (first, second) = streams(whole, scenario, runs=2)
    assert dataset.departures == ()
    assert [len(set(dataset.sessions[b] * 100 + dataset.objects[b])) for b in first] == clips
    np.testing.assert_array_equal(np.sort(np.concatenate(first)), np.sort(dataset.train))
    assert len(set((dataset.objects[first[0]] - 1) // 5)) == 10
    orders = [[int(batch.min()) for batch in stream] for stream in (first, second)]
    assert orders[0] != orders[1]
    assert {frozenset(batch) for batch in first} == {frozenset(batch) for batch in second}
    groups = {tuple(np.unique(dataset.objects[batch])) for batch in first}
    assert groups >= GROUPS[scenario] and len(groups) == {"ni": 1, "nc": 9, "nic": 11}[scenario]
    assert scenario == "nc" or all(len(set(dataset.sessions[batch])) == 1 for batch in first)


@pytest.mark.parametrize("form", ["folder", "zip", "350", "npz", "compressed npz"])
@pytest.mark.parametrize("direct", [True, False])
def test_every_edition_gives_the_same_frames(tmp_path, make, pixels, form, direct):
    path = tmp_path / ("core50_350x350" if form == "350" else "core50_128x128")
    make.core50(tmp_path, edition=path.name)
    make.save(path / "s1" / "o1" / "D_01_01_000.png", 9, 9)
    if form == "zip":
        path = make.pack(path)
    elif "npz" in form:
        files = sorted(path.rglob("C_*"), reverse=True)
        frames = np.array([Image.open(file) for file in files])
        save = np.savez if form == "npz" else np.savez_compressed
        write_npz(tmp_path, [file.relative_to(path).as_posix() for file in files], frames, save)
        shutil.rmtree(path)
        path = tmp_path / "core50_imgs.npz"
    dataset = read_core50(path if direct else tmp_path)
    assert (len(dataset.train), dataset.labels[dataset.test].tolist()) == (12, [0, 0, 1, 1, 5, 5])
    expected = [make.picture(thing, 30 + number) for thing in (1, 2, 6) for number in range(2)]
    np.testing.assert_array_equal(pixels(dataset, dataset.test), expected)


@pytest.mark.parametrize("packed", [True, False])
@pytest.mark.parametrize(
    "scenario, folder",
    [("nc", "NC_inc"), *((f"nicv2_{n}", f"NIC_v2_{n}") for n in (79, 196, 391))],
)
def test_official_lists_set_the_batches_of_each_run(tmp_path, make, packed, scenario, folder):
    make.core50(tmp_path)
    things = np.random.default_rng(0).choice([1, 2, 6], (2, 120))  # Past two digits.
    runs = [[[make.frame(1, t, 0), make.frame(1, t, 299)] for t in run] for run in things]
    write_lists(tmp_path / "batches_filelists", folder, runs)
    if packed:
        make.pack(tmp_path / "batches_filelists")
    dataset, found = streams(tmp_path / "core50_128x128", scenario, runs=2)
    np.testing.assert_array_equal(dataset.labels[np.array(found)][..., 0], things - 1)
    with pytest.raises(EdgeError, match="no run 2, only 0, 1"):
        streams(tmp_path, scenario, runs=3)


def test_missing_and_damaged_lists_are_explained(tmp_path, make):
    make.core50(tmp_path)
    with pytest.raises(EdgeError, match=r"batches_filelists_NICv2\.zip"):
        streams(tmp_path, "nicv2_79")
    write_lists(tmp_path, "NIC_v2_79", [[[make.frame(1, 1, 0)], [make.frame(1, 2, 0), "s1/o"]]])
    with pytest.raises(EdgeError, match=r"Line 2 of .*batch_01"):
        streams(tmp_path, "nicv2_79", runs=1, lists=tmp_path / "NIC_v2_79")
    (tmp_path / "NIC_v2_79" / "run0" / "train_batch_00_filelist.txt").unlink()
    with pytest.raises(EdgeError, match="lack batch 0"):
        streams(tmp_path, "nicv2_79", runs=1)


def test_an_npz_needs_its_paths(tmp_path, make):
    write_npz(tmp_path, [make.frame(1, 1, 0)], np.zeros((2, 4, 4, 3), np.uint8))
    with pytest.raises(EdgeError, match=r"2 frames, but paths\.pkl names 1"):
        read_core50(tmp_path)
    (tmp_path / "paths.pkl").unlink()
    with pytest.raises(EdgeError, match=r"needs the official paths\.pkl"):
        read_core50(tmp_path)


def test_lists_that_stop_short_are_not_comparable(tmp_path, make, run):
    write_lists(
        make.core50(tmp_path), "NIC_v2_391", [[[make.frame(1, 1, 0)], [make.frame(1, 2, 0)]]]
    )
    result = run("core50", tmp_path, "--scenario", "nicv2_391", "--runs", 1, "--json")
    assert "the lists name only 2 of" in result.stderr
    assert result.figures["last"] == pytest.approx(200 / 3, abs=0.01)
    (tmp_path / "NIC_v2_391" / "run0" / "train_batch_01_filelist.txt").write_text("")
    assert "is empty" in run("core50", tmp_path, "--scenario", "nicv2_391", "--runs", 1).stderr

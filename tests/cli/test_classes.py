import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from edge.cli import main


def test_rename_forget_and_undo(memory, run, known):
    run("rename", "mug", "tasse/à café")
    run("forget", "bottle")
    assert run("classes").stdout == "tasse/à café  12 frames in 1 lesson\n"
    assert "bottle" in run("undo").stdout
    assert known() == {"bottle": 12, "tasse/à café": 12}


def test_redo_history_restore_and_purge(memory, run, known, refused):
    run("forget", "bottle")
    run("undo")
    assert run("history").stdout.splitlines()[0].endswith('forgetting "bottle" (undone)')
    assert run("redo").stdout == 'Redid forgetting "bottle".\n'
    assert run("history").stdout.endswith("bottle: 12 frames in 1 lesson\n")
    found = json.loads(run("history", "--json").stdout)
    assert (found["undo"], found["redo"]) == (found["changes"][0], None)
    assert "Did you mean 'bottle'?" in refused("restore", "botle")
    run("restore", "bottle")
    assert known() == {"bottle": 12, "mug": 12}
    run("forget", "bottle")
    assert run("purge").stdout == "Erased 1 item from the bin.\n"
    assert "in the bin" in refused("restore", "bottle")
    assert b"bottle" not in memory.read_bytes()


def test_a_copy_holds_nothing_that_was_removed(memory, run, refused, tmp_path):
    run("forget", "bottle")
    assert "Classes in it: 1" in run("copy", tmp_path / "shared.edge").stdout
    assert b"bottle" not in (tmp_path / "shared.edge").read_bytes()
    assert "already exists" in refused("copy", tmp_path / "shared.edge")


def test_merging_twice_counts_nothing_twice(run, known, taught, tmp_path):
    assert known() == {}
    (tmp_path / "other.edge").write_bytes(taught)
    for _ in range(2):
        assert run("merge", tmp_path / "other.edge").exit_code == 0
        assert known() == {"bottle": 12, "mug": 12}


def test_mistakes_get_one_line(memory, refused, tmp_path):
    assert "Did you mean 'mug'?" in refused("forget", "mugg")
    assert "empty" in refused("rename", "mug", "")
    assert "gone.edge" in refused("merge", tmp_path / "gone.edge")
    memory.write_text("not a memory")
    assert memory.name in refused("classes")


def test_an_option_before_the_command_is_used_or_refused(memory):
    assert "mug" in CliRunner().invoke(main, ["--memory", str(memory), "classes"]).stdout
    result = CliRunner().invoke(main, ["--port", "0", "classes", "--memory", str(memory)])
    assert result.exit_code == 2
    assert "--port cannot come before 'classes'" in result.stderr


@pytest.mark.parametrize("word", ["--help", "classes"])
def test_quick_commands_import_nothing_heavy(word, memory):
    command = [sys.executable, "-X", "importtime", "-m", "edge", "--memory", memory, word]
    trace = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.split()[-1] for line in trace.splitlines()}
    assert "click" in imported
    assert not imported & {"numpy", "cv2", "PIL", "onnxruntime", "fastapi", "torch"}

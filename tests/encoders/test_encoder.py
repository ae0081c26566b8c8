import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from unbraid.core.errors import ModelError
from unbraid.encoders import encoder, fetching, runtime
from unbraid.encoders.spec import MINILM

EXAMPLE = Path(__file__).parents[2] / "examples" / "help-channel.log"


def analyze_offline(cache, *options):
    environment = os.environ | {"HF_HUB_OFFLINE": "1", "UNBRAID_CACHE": str(cache), "HF_HOME": str(cache)}
    environment.pop(fetching.FOLDER_VARIABLE, None)
    command = [sys.executable, "-m", "unbraid", "analyze", EXAMPLE, *options]
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)


def test_without_the_encoder_the_command_says_so_once_and_uses_lite(tmp_path):
    result = analyze_offline(tmp_path)
    assert result.returncode == 0
    assert result.stderr.count("Using the `lite` model") == 1
    assert result.stdout == analyze_offline(tmp_path, "--model", "lite").stdout


def test_a_model_that_was_named_is_not_swapped(tmp_path):
    result = analyze_offline(tmp_path, "--model", "default")
    assert (result.returncode, result.stdout) == (1, "")
    assert fetching.FOLDER_VARIABLE in result.stderr
    assert "Traceback" not in result.stderr


def test_another_encoder_is_refused(tmp_path, monkeypatch):
    (tmp_path / "model_quantized.onnx").write_bytes(b"something else")
    monkeypatch.setenv(fetching.FOLDER_VARIABLE, str(tmp_path))
    with pytest.raises(ModelError, match="is not the file that the model was trained with"):
        encoder.Encoder(MINILM)


@pytest.mark.usefixtures("needs_encoder")
def test_a_wrong_width_is_found_at_loading():
    with pytest.raises(ModelError, match="vectors of 384 numbers"):
        encoder.Encoder(replace(MINILM, dimensions=768))


@pytest.mark.usefixtures("needs_encoder")
@pytest.mark.filterwarnings("ignore:Specified provider")
def test_a_gpu_that_does_not_start_is_found_at_loading(monkeypatch):
    monkeypatch.setattr(runtime, "check_device", lambda _: None)
    monkeypatch.setattr(runtime.onnxruntime.InferenceSession, "get_providers", lambda _: [])
    with pytest.raises(ModelError, match="CUDA did not start"):
        encoder.Encoder(MINILM, "cuda")


@pytest.mark.usefixtures("needs_encoder")
def test_a_missing_text_is_an_empty_one():
    assert encoder.load_encoder().encode([None, "hello"]).any(axis=1).tolist() == [False, True]


@pytest.mark.usefixtures("needs_encoder")
def test_vectors_have_meaning_and_do_not_depend_on_their_company():
    texts = ["my wifi keeps dropping", "the wireless connection is unstable", "who wants pizza", "", "\ud83d"]
    vectors = encoder.load_encoder().encode(texts)
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.3
    assert not vectors[3].any()
    np.testing.assert_array_equal(encoder.Encoder(MINILM).encode(texts[1:2])[0], vectors[1])


WITHOUT_NETWORK = """
import os, sys

def refuse(event, _):
    if event in ("socket.connect", "socket.getaddrinfo"):
        os._exit(9)

sys.addaudithook(refuse)
from unbraid.cli.main import main
main()
"""


@pytest.mark.usefixtures("needs_encoder")
@pytest.mark.parametrize("place", ["UNBRAID_ENCODER", "HF_HOME", "UNBRAID_CACHE"])
def test_a_fetched_encoder_needs_no_network_and_leaves_nothing_at_home(tmp_path, place):
    layouts = {
        "UNBRAID_ENCODER": "all-MiniLM-L6-v2",
        "HF_HOME": f"hub/models--Xenova--all-MiniLM-L6-v2/snapshots/{MINILM.revision}",
        "UNBRAID_CACHE": "encoder",  # As version 0.1 filled it.
    }
    for file in (MINILM.weights, MINILM.tokenizer):
        (path := tmp_path / layouts[place] / file.path).parent.mkdir(parents=True, exist_ok=True)
        path.symlink_to(fetching.fetch(MINILM, file))
    (home := tmp_path / "home").mkdir()
    command = [sys.executable, "-c", WITHOUT_NETWORK, "analyze", EXAMPLE, "--model", "default"]
    result = subprocess.run(
        command, env={"HOME": str(home), place: str(tmp_path)}, capture_output=True, check=False
    )
    assert (result.returncode, list(home.iterdir())) == (0, [])


def test_a_worker_switches_telemetry_off_for_itself():
    script = "import os, unbraid.engine.executors.processes; print(*os.environ.items())"
    printed = subprocess.run(
        [sys.executable, "-c", script], env={}, capture_output=True, text=True, check=True
    )
    assert "('ORT_DISABLE_TELEMETRY', '1')" in printed.stdout
    assert "('HF_HUB_DISABLE_TELEMETRY', '1')" in printed.stdout

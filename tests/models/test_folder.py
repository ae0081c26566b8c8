import json
import shutil

import pytest

from unbraid.core.errors import ModelError
from unbraid.models.folder import CARD, SHIPPED_MODELS, Manifest, ModelFolder, write_model
from unbraid.models.loading import SHIPPED, load_model, open_folder

MANIFEST = Manifest(
    "heads", "toy", "A toy.", ["threads"], training_data={"toys": "CC0"}, scores={"F1": 12.34}
)


@pytest.fixture
def path(tmp_path):
    return write_model(tmp_path / "toy", MANIFEST, {"weights": b"123"}).path


def edit(path, **changes):
    manifest = path / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | changes))


def test_a_model_is_read_back_and_has_a_card(path):
    assert ModelFolder.open(path).read("weights") == b"123"
    card = (path / "README.md").read_text()
    assert "| toys | CC0 |" in card
    assert "| F1 | 12.3 |" in card


def test_changed_or_missing_weights_are_named(path):
    (path / "weights").write_bytes(b"124")
    with pytest.raises(ModelError, match="weights does not match its checksum"):
        ModelFolder.open(path).read("weights")
    (path / "weights").unlink()
    with pytest.raises(ModelError, match="weights cannot be read"):
        ModelFolder.open(path).read("weights")


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"format_version": 99}, "Upgrade unbraid"),
        ({"format_version": "one"}, "is damaged"),
        ({"checksums": ["weights"]}, r"is damaged .*checksums"),
        ({"scores": {"F1": "high"}}, r"is damaged .*scores"),
        ({"settings": {"feature_version": 1, "heads": [], "encoder": None}}, "damaged setting, 'heads'"),
        ({"settings": {"feature_version": 1, "heads": {}, "encoder": "a/b"}}, "damaged setting, 'encoder'"),
        ({"kind": "os:system"}, "is unknown"),
        ({}, "missing or damaged setting"),
    ],
)
def test_a_bad_manifest_is_explained(path, changes, complaint):
    edit(path, **changes)
    with pytest.raises(ModelError, match=complaint):
        load_model(path)


def test_only_a_model_is_replaced(path, tmp_path):
    write_model(path, MANIFEST, {"other": b"4"})
    assert {file.name for file in path.iterdir()} == {"README.md", "manifest.json", "other"}
    with pytest.raises(ModelError, match="is not a model folder"):
        write_model(tmp_path, MANIFEST, {})


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(ModelError, match=r"default, lite, .*, previous"):
        load_model("lihgt")


def test_each_shipped_weight_is_stored_once():
    stored = [
        path.read_bytes() for path in SHIPPED_MODELS.glob("*/*") if path.name not in (CARD, "manifest.json")
    ]
    listed = {folder.read(name) for folder in map(open_folder, SHIPPED) for name in folder.manifest.checksums}
    assert (len(stored), set(stored) == listed) == (len(listed), True), "Run scripts/share-weights."


@pytest.mark.parametrize("damage", [{"temperature": "warm"}, {"members": 2}, {"shape": {"width": 96}}])
def test_a_mistyped_setting_of_a_head_is_found_at_loading(tmp_path, damage):
    path = shutil.copytree(open_folder("lite").path, tmp_path / "copy")
    settings = ModelFolder.open(path).manifest.settings
    settings["heads"]["parser"] |= damage
    edit(path, settings=settings)
    with pytest.raises(ModelError, match=r"manifest\.json .*parser"):
        load_model(path)

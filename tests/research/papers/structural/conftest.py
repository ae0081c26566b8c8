import pytest
from tiny_encoders import save_tiny_bert

WORDS = "ann bob cat dan how do i mount a disk use the tool thanks my wifi is down try reboot who what"
LOG = [
    ("[10:00] <ann> how do i mount a disk", 0),
    ("[10:00] <cat> my wifi is down", 1),
    ("=== dan has joined #help", 2),
    ("[10:00] <bob> ann: use the tool", 0),
    ("[10:00] <dan> cat: try a reboot", 1),
    ("[10:00] <ann> bob: what tool", 3),
    ("[10:00] <cat> thanks", 4),
    ("[10:00] <bob> the mount tool", 5),
]


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    return save_tiny_bert(tmp_path_factory.mktemp("bert"), words=[*WORDS.split(), "00", "10"])


@pytest.fixture(scope="session")
def tiny_corpus(tmp_path_factory):
    """An IRC corpus whose every split is one short log of two tangled conversations."""
    data = tmp_path_factory.mktemp("data")
    for split in ("train", "dev", "test"):
        folder = data / "irc" / split
        folder.mkdir(parents=True)
        (folder / "log.ascii.txt").write_text("".join(f"{line}\n" for line, _ in LOG))
        links = [f"{parent} {position} -\n" for position, (_, parent) in enumerate(LOG)]
        (folder / "log.annotation.txt").write_text("".join(links))
    return data

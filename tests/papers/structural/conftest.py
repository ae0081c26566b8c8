import pytest
from tiny_encoders import save_tiny_bert

WORDS = "ann bob cat dan how do i mount a disk use the tool thanks my wifi is down try reboot who what"


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    return save_tiny_bert(tmp_path_factory.mktemp("bert"), words=[*WORDS.split(), "00", "10"])

import pytest

from unbraid.core.errors import InputError
from unbraid.formats import read


def meeting(folder, name="", chat_time="00:00:30"):
    folder.mkdir(exist_ok=True)
    cues = [
        f"00:00:{at}.000 --> 00:00:{at + 5}.000\n{who}: {name}{at}.\n"
        for at, who in [(10, "Bo"), (40, "Ann")]
    ]
    (folder / f"{name}call.vtt").write_text("WEBVTT\n\n" + "\n".join(cues))
    (folder / f"{name}chat.txt").write_text(f"{chat_time}\tPia:\t{name}typed\n")
    return folder


def test_chat_stays_a_channel_of_its_own_unless_asked(tmp_path):
    assert len({message.channel for message in read(meeting(tmp_path))}) == 2
    woven = list(reading := read(tmp_path, with_chat=True))
    assert [(m.speaker, m.kind) for m in woven] == [("Bo", "message"), ("Pia", "chat"), ("Ann", "message")]
    assert len({(m.channel, m.single_thread) for m in woven}) == 1
    assert reading.summary.formats == {"webvtt": 1, "zoom-chat": 1}


@pytest.mark.parametrize("folders", ["ab", "aa"])
def test_each_chat_goes_to_its_own_meeting(tmp_path, folders):
    for folder, name in zip(folders, ["may", "june"], strict=True):
        meeting(tmp_path / folder, name)
    channels = {m.text: m.channel for m in read(tmp_path, with_chat=True)}
    assert channels["maytyped"] == channels["may10."] != channels["junetyped"] == channels["june10."]


def test_chat_on_another_clock_is_refused(tmp_path):
    with pytest.raises(InputError, match="different clocks"):
        list(read(meeting(tmp_path, chat_time="17:01:30"), with_chat=True))


def test_a_missing_chat_is_reported(tmp_path):
    with pytest.raises(InputError, match="no chat file"):
        list(read(meeting(tmp_path) / "call.vtt", with_chat=True))

import json

import pytest

from unbraid.core.errors import InputError
from unbraid.formats import read


@pytest.mark.parametrize(
    "header",
    [
        "3/19/24, 5:01\u202fPM - ",
        "19/03/2024, 5:01 pm - ",
        "19/3/2024 5:01 p.\u00a0m. - ",
        "19.03.24, 17:01 - ",
        "19.03.24 à 17:01 - ",
        "19-03-2024 17:01 - ",
        "[19/03/2024, 5:01:30 p.m.] ",
        "[2024-03-19, 17:01:30] ",
        "[2024/3/19 17:01:30] ",
        "19/03/2024 17:01:30: ",
        "19.3.2024 klo 17.01 - ",
        "[2024/3/19 下午5:01:30] ",
        "2024. 3. 19. 오후 5:01 - ",
        "١٩\u200f/٣\u200f/٢٠٢٤، ٥:٠١ م - ",
        "\u200f[١٩\u200f/٣\u200f/٢٠٢٤، ٥:٠١:٣٠ م] ",
        "۱۴۰۲/۱۲/۲۹، ۱۷:۰۱ - ",
        "19/3/2567 17:01 น. - ",
        "19/03/2024, 5:01 da tarde - ",
        "2024-03-19 17 h 01 - ",
        "[17:01, 19/03/2024] ",
    ],
)
def test_locales(fields, header):
    [(speaker, time, text)] = fields(f"{header}Ines Varga: who has the key?\n", "speaker time text")
    assert (speaker, time[:16], text) == ("Ines Varga", "2024-03-19T17:01", "who has the key?")


def android(*lines):
    return "".join(f"19/03/2024, 17:{minute:02} - {line}\n" for minute, line in enumerate(lines))


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("Ines added Tomo", ("system", None, "Ines added Tomo")),
        ('Ines renamed it "Plan: B"', ("system", None, 'Ines renamed it "Plan: B"')),
        ("Ines gaf de groep de naam Plan: B", ("system", None, "Ines gaf de groep de naam Plan: B")),
        ("Ines: <Medien ausgeschlossen>", ("media", "Ines", "<Medien ausgeschlossen>")),
        ("Ines: <Без медиафайлов>", ("media", "Ines", "<Без медиафайлов>")),
        ("Ines: a.opus (archivo adjunto)", ("media", "Ines", "a.opus (archivo adjunto)")),
        ("Ines: a.jpg (file attached)\nthe shed", ("message", "Ines", "the shed")),
        ("Ines:", ("media", "Ines", "")),
        ("Ines: Se eliminó este mensaje.", ("deleted", "Ines", "Se eliminó este mensaje.")),
        ("Ines: at six <This message was edited>", ("message", "Ines", "at six")),
        ("Ines: note: one\n\ntwo", ("message", "Ines", "note: one\n\ntwo")),
        ("~\u202fBo: @\u2068Ines Varga\u2069 hi", ("message", "Bo", "@Ines Varga hi")),
        ("\u202a+44 7700 900123\u202c: @447700900123", ("message", "+44 7700 900123", "@+44 7700 900123")),
    ],
)
def test_android_lines(fields, line, expected):
    assert fields(android("Ines: hello", line), "kind speaker text")[1] == expected


@pytest.mark.parametrize(
    ("start", "body", "kind"),
    [
        ("", "\u200eInes added Tomo", "system"),
        ("\u200e", "\u200eimage omitted", "media"),
        ("\u200e", "\u200ekuva jätetty pois", "media"),
        ("\u200e", "\u200e<attached: 001-PHOTO.jpg>", "media"),
        ("\u200e", "the shed \u200eimage omitted", "message"),
        ("", "\u200eLocation: https://maps.google.com/?q=1,2", "media"),
        ("", "\u200ePOLL:\nLunch?\n\u200eOPTION: yes (1 vote)", "message"),
        ("", "\u200eThis message was deleted.", "deleted"),
    ],
)
def test_ios_lines(fields, start, body, kind):
    assert fields(f"{start}[19/03/2024, 17:01:30] Ines: {body}\r\n", "kind") == [kind]


def test_a_name_may_hold_a_colon(fields):
    chat = android("Work: Bo: hi", "Ines: note: one", "Work: Bo: bye", "Ines: ok")
    assert fields(chat, "speaker") == ["Work: Bo", "Ines", "Work: Bo", "Ines"]


@pytest.mark.parametrize(
    "pasted", ["[18/03/2024, 09:00] Bo: old", "19/3/24, 9:00 am - Bo: old", "02/01/2023, 09:00 - Bo: old"]
)
def test_a_pasted_excerpt_stays_in_its_message(fields, pasted):
    chat = android("Ines: hi", f"Tomo: look\n{pasted}", "Ines: I see")
    assert fields(chat, "text") == ["hi", f"look\n{pasted}", "I see"]


def test_one_wrong_date_swallows_nothing(fields):
    chat = android("Ines: a") + "19/03/2031, 17:00 - Bo: b\n" + android("Ines: c", "Bo: d")
    assert fields(chat, "text") == list("abcd")


def test_day_and_month_are_settled_by_the_whole_file(fields, caplog):
    chat = "".join(f"{day}, 17:00 - Ines: hi\n" for day in ("01/12/24", "02/01/24", "02/02/24"))
    assert [time[:10] for time in fields(chat, "time")] == ["2024-01-12", "2024-02-01", "2024-02-02"]
    assert not caplog.text


def test_an_open_order_is_reported_and_can_be_given(fields, caplog):
    chat = "09/03/2024, 17:01 - Ines: hi\n"
    assert fields(chat, "time", date_order="mdy") == ["2024-09-03T17:01"]
    assert not caplog.text
    assert fields(chat, "time") == ["2024-03-09T17:01"]
    assert "--date-order" in caplog.text
    with pytest.raises(InputError, match="--date-order"):
        fields(chat, "time", since="2024-01-01")


def test_files_in_the_zip_are_not_chats(save_zip):
    chat = android("Ines: list.txt (file attached)", "Bo: thanks")
    members = {"WhatsApp Chat with Shed.txt": chat, "list.txt": "text\nnails\n", "a.jpg": b"\xff\xd8"}
    reading = read(save_zip(members))
    assert [(message.channel, message.kind) for message in reading] == [
        ("Shed", "media"),
        ("Shed", "message"),
    ]
    assert reading.summary.skipped == {"media files": 2}


def test_public_samples(samples):
    expected = json.loads((samples / "whatsapp/target.json").read_text())
    for path in (samples / "whatsapp").glob("*.txt"):
        found = {(m.time + ":00", m.speaker, m.text.replace("\n", " ")) for m in read(path)}
        assert {tuple(row.values()) for row in expected} <= found


def test_someone_who_sends_only_polls_or_locations_keeps_their_name(fields):
    bodies = ["Bo: Standort: https://maps.google.com/?q=1,2", "Al: UMFRAGE:\nWann?\nOPTION: heute"] * 2
    chat = "".join(f"13.03.24, 17:03 - {body}\n" for body in bodies)
    assert fields(chat, "speaker kind") == [("Bo", "media"), ("Al", "message")] * 2


def test_notices_about_someone_whose_name_has_a_colon(fields):
    chat = android("Al: hi", "Al added Gym: Bo", "Gym: Bo: one", "Gym: Bo: two", "Gym: Bo left")
    assert fields(chat, "speaker") == ["Al", None, "Gym: Bo", "Gym: Bo", None]


def test_no_space_after_a_name_and_the_layout_of_whatsapp_viewer(fields):
    chat = android("Al: hi", "Bo Li:one", "Bo Li:see: two")
    assert fields(chat, "speaker text") == [("Al", "hi"), ("Bo Li", "one"), ("Bo Li", "see: two")]
    assert fields("19.03.2024 - 08:00:01; ME: hi\n", "speaker time") == [("ME", "2024-03-19T08:00:01")]

import pytest

from unbraid.core.errors import InputError
from unbraid.formats import read


def test_zoom_chat_threads_and_reactions(save):
    reading = read(
        save(
            "00:18:12\tInes Varga:\tcan anyone else hear an echo?\r\n"
            '00:18:23\tDe Vries:\tReplying to "can anyone else hear..."\n\nyes, since the slides\r\n'
            '00:18:30\tBo:\tReacted to "can anyone else hear..." with 👍\r\n'
            '00:18:31\tBo:\tHat auf "yes, since the slide…" mit 👍 reagiert\r\n'
            '00:18:40\tBo:\tRépondre à "can anyone else hear…"\noui\r\n'
        )
    )
    root, *replies = reading
    assert [(m.speaker, m.text, m.thread_root) for m in replies] == [
        ("De Vries", "yes, since the slides", root.id),
        ("Bo", "oui", root.id),
    ]
    assert root.thread_root == root.id and not root.single_thread
    assert reading.summary.skipped == {"reactions": 2}


def test_zoom_chat_leaves_out_private_messages(fields):
    chat = (
        "17:01:30 From Ines Varga to Everyone:\n\tone\n\ttwo\n"
        "17:01:31 From Ines Varga to Tomo(Direct Message):\n\tsecret\n"
        "17:01:32\t From Bo : time: now\n"
        "17:01:33\t From  Bo  to  Allen(Privately) : secret\n"
        "17:01:34 Von Tomo an Alle:\n\tja\n"
    )
    assert fields(chat, "speaker text") == [("Ines Varga", "one\ntwo"), ("Bo", "time: now"), ("Tomo", "ja")]
    assert fields(chat, "text", private=True).count("secret") == 2


def test_zoom_private_messages_are_left_out_with_a_capital_to(fields):
    chat = "14:02:11 From Ines To Everyone:\n\thello\n14:02:15 From Tomo To Ines(privately):\n\tsecret\n"
    assert fields(chat, "text") == ["hello"]
    assert fields(chat, "speaker", private=True) == ["Ines", "Tomo"]


def test_zoom_text_on_the_line_of_its_header_keeps_its_colons(fields):
    chat = "14:02:20 From Bo to Everyone: the agenda:\n14:02:21 From Bo to Everyone: ratio 1 : 2\n"
    assert fields(chat, "speaker text") == [("Bo", "the agenda:"), ("Bo", "ratio 1 : 2")]


def test_zoom_removing_a_keycap_reaction_is_no_message(fields):
    chat = '00:00:01\tBo:\tvote\n00:00:02\tAl:\tRemoved a 1\ufe0f\u20e3 reaction from "vote"\n'
    assert fields(chat, "text") == ["vote"]


@pytest.mark.parametrize("layout", ["10:00:0{} {} : {}\n", "10:00:0{}\t {} : {}\r", "10:00:0{} {}:\n\t{}\n"])
@pytest.mark.parametrize(
    ("public", "private"),
    [
        ("From Ines to Everyone", "From Ines to Hosts and panelists"),
        ("From Ines to Meeting Group Chat", "From Ines to Waiting room participants"),
        ("From Ines", "From Ines To Tomo"),
        ("From Ines to Everyone", "From Ines to Everyone Else Ltd"),
        ("From Ines to Everyone", "From Ines to Alla(Direct Message)"),
        ("De Ines à Tout le monde", "De Ines à Tomo"),
        ("開始 Ines 終了 全員", "開始 Ines 終了 Tomo（ダイレクトメッセージ）"),
        ("발신자 Ines 수신자 모두", "발신자 Ines 수신자 Tomo"),
        ("Frá Ines til Everyone", "Frá Ines til Tomo(einkaskilaboð)"),
    ],
)
def test_only_a_recipient_known_to_mean_everyone_is_public(save, layout, public, private):
    said = [(public, "one"), (private, "secret"), (public, "two")]
    path = save("".join(layout.format(n, *each) for n, each in enumerate(said)))
    reading = read(path)
    assert [(m.speaker, m.text) for m in reading] == [("Ines", "one"), ("Ines", "two")]
    assert reading.summary.skipped == {"private messages (--private reads them)": 1}
    assert [m.text for m in read(path, private=True)] == ["one", "secret", "two"]


def test_a_chat_in_an_unknown_language_is_withheld_whole(save):
    path = save("10:00:00 Frá Ines til Allra : one\n10:00:05 Frá Bo til Ines : secret\n")
    with pytest.raises(InputError, match="--private reads them"):
        list(read(path))


def test_a_lone_cr_is_a_line_break(fields):
    assert fields("00:00:01 Bo:\tone\rtwo\r\n00:00:02 Al:\tthree\r\n", "text") == ["one\ntwo", "three"]


def test_reactions_in_every_form(fields):
    long = "a question that goes on " * 9
    said = [
        long,
        f'Reacted to "{long}" with 👍',
        'Reacted to a quest... with "👍"',
        "Reacted to nuts with hives",
    ]
    assert fields("".join(f"00:00:01\tBo:\t{text}\n" for text in said), "text") == [long.strip(), said[-1]]
    newer = "2026-01-05 10:00:00 From Bo to Everyone:\n\tBring\n\tTools: 🔨\n\tAl, Wren:👍\n\t\n"
    assert fields(newer, "time text") == [("2026-01-05T10:00:00", "Bring\nTools: 🔨")]


def test_saved_captions_join_into_turns(fields):
    captions = "[Bo Li] 09:00:01\nShall we\n\n[Bo Li] 09:00:03\nstart?\n\n[Al] 09:00:09\nNote: yes.\n"
    assert fields(captions, "speaker time text") == [
        ("Bo Li", "09:00:01", "Shall we start?"),
        ("Al", "09:00:09", "Note: yes."),
    ]


def test_the_words_of_a_private_message_cannot_make_it_public(fields):
    chat = "09:00:00 From Bo to Everyone: hello\n09:00:01 From Bo to Al: never say to Everyone: secret\n"
    assert fields(chat, "text") == ["hello"]


def test_a_title_in_brackets_is_no_mark_of_privacy(fields):
    chat = "00:00:01\tDr. Bo Li (Executive Director):\thi\n00:00:02\tAl (Privately):\tsecret\n"
    assert fields(chat, "text") == ["hi"]


def test_a_twelve_hour_clock(fields):
    assert fields("1:02:03 PM From Bo to Everyone:\n\thi\n", "speaker time") == [("Bo", "13:02:03")]


def test_an_unknown_layout_is_never_read_as_a_transcript(save):
    with pytest.raises(InputError, match="private"):
        list(
            read(
                save(
                    "10:00:00 Al から 全員 : one\n10:00:01 Bo から Al : secret\n10:00:02 Al から 全員 : two\n"
                )
            )
        )

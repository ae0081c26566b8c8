from unbraid.formats import read


def said(id, **rest):
    sender = {"from": "Tomo", "from_id": "user12"}
    return {"id": id, "type": "message", "date": "2024-03-09T17:01:30", "text": "hi", **sender} | rest


def chat(*messages, id=5):
    return {"name": "Shed", "type": "private_supergroup", "id": id, "messages": messages}


def test_kinds_and_text(fields):
    mention = ["ask ", {"type": "mention_name", "text": "T", "user_id": 12}]
    export = chat(
        said(1, text=mention),
        said(2, text="", photo="(File not included.)") | {"from": None},
        {"id": 3, "type": "unsupported"},
        {"id": 4, "type": "service", "actor": "Bo", "action": "invite_members", "members": ["Ines"]},
    )
    assert fields(export, "kind speaker text") == [
        ("message", "Tomo", "ask @Tomo"),
        ("media", "Deleted Account", "[photo]"),
        ("system", None, "unsupported message"),
        ("system", "Bo", "invite members: Ines"),
    ]
    assert fields(export, "permalink")[0] == "https://t.me/c/5/1"


def test_the_epoch_is_preferred_to_local_time(fields):
    times = fields(chat(said(1, date_unixtime="1710000090"), said(2)), "time")
    assert times == ["2024-03-09T16:01:30+00:00", "2024-03-09T17:01:30"]


def test_a_parent_in_another_chat_is_not_a_local_one(fields):
    export = chat(said(1), said(2, reply_to_message_id=1, reply_to_peer_id="channel9"))
    assert fields(export, "reply_to") == [None, "channel9/1"]


def test_forum_topics_are_channels(fields):
    opening = {"id": 1, "type": "service", "action": "topic_created", "title": "Tools"}
    export = chat(opening, said(2, reply_to_message_id=1), said(3), said(4, reply_to_message_id=2))
    assert fields(export, "thread_title") == ["Tools", None, None, None]
    assert fields(export, "channel reply_to")[1:] == [
        ("Shed / Tools", None),
        ("Shed", None),
        ("Shed / Tools", "2"),
    ]


def test_a_whole_account(save, fields):
    contacts = {"list": [{"first_name": "x" * 100}] * 1000}
    account = {"about": "", "contacts": contacts, "chats": {"list": [chat(said(1))]}}
    save("text\nnot a chat\n", "export/chats/chat_1/files/list.csv")
    folder = save(account | {"left_chats": {"list": [chat(said(1), id=6)]}}, "export/result.json").parent
    assert fields(folder, "channel id") == [("Shed", "1"), ("Shed (6)", "1")]


def test_public_samples(samples):
    for path in (samples / "telegram").iterdir():
        assert len(list(read(path))) == path.read_text().count('"type": "message"') + path.read_text().count(
            '"service"'
        )


def supergroup(*records):
    messages = [{"id": id, "type": "message", "text": "hi"} | record for id, record in enumerate(records, 50)]
    return {"name": "Shed", "type": "private_supergroup", "id": 7, "messages": messages}


def test_polls_and_checklists_keep_all_their_words(fields):
    poll = {"question": ["When", {"type": "bold", "text": "?"}], "answers": [{"text": ["Now"]}]}
    checklist = {"text": "", "todo_list": {"title": "Jobs", "answers": [{"text": "sweep"}]}}
    assert fields(supergroup({"poll": poll}, checklist), "text") == ["hi\nWhen?\n- Now", "Jobs\n- sweep"]


def test_a_topic_opened_before_the_export_is_no_parent(fields):
    posts = [{"reply_to_message_id": parent} for parent in (4, 4, 50, 4, 9)]
    assert fields(supergroup(*posts), "reply_to") == ["4", "4", "50", "4", "9"]
    forum = supergroup(*posts, {"type": "service", "action": "topic_created", "title": "New"})
    topic = "Shed / topic 4"
    assert fields(forum, "channel reply_to")[:5] == [
        (topic, None),
        (topic, None),
        (topic, "50"),
        (topic, None),
        ("Shed", "9"),
    ]

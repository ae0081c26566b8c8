INES, TOMO = "@ines:example.org", "@tomo:example.org"


def event(id, body="hi", sender=TOMO, relation=None, **content):
    content = {"msgtype": "m.text", "body": body, "m.relates_to": relation} | content
    return {
        "type": "m.room.message",
        "event_id": id,
        "sender": sender,
        "origin_server_ts": 1710000090000,
        "content": content,
    }


def room(*events):
    return {"room_name": "Shed", "export_date": "3/9/2024", "messages": events}


def test_only_a_reply_loses_its_quotation(fields):
    body = f"> <{INES}> lunch?\n> today\n\nat one"
    export = room(
        event("$a", "> a proverb\n\nindeed"),
        event("$b", body, relation={"m.in_reply_to": {"event_id": "$z"}}),
    )
    assert fields(export, "reply_to text") == [(None, "> a proverb\n\nindeed"), ("$z", "at one")]


def test_a_fallback_is_not_a_reply(fields):
    thread = {"rel_type": "m.thread", "event_id": "$a", "m.in_reply_to": {"event_id": "$a"}}
    export = room(
        event("$a"), event("$b", relation=thread | {"is_falling_back": True}), event("$c", relation=thread)
    )
    assert fields(export, "thread_root reply_to") == [("$a", None), ("$a", None), ("$a", "$a")]


def test_only_its_sender_edits_a_message(fields):
    def edit(id, text, sender):
        new = {"m.new_content": {"body": text}}
        return event(id, f"* {text}", sender, {"rel_type": "m.replace", "event_id": "$a"}, **new)

    export = room(
        event("$a"),
        edit("$b", "hello", TOMO),
        edit("$c", "other", INES),
        event("$d") | {"type": "m.reaction"},
    )
    assert fields(export, "id text") == [("$a", "hello"), ("$c", "other")]


def test_kinds_names_and_mentions(fields):
    joined = {
        "type": "m.room.member",
        "state_key": INES,
        "content": {"displayname": "Ines V", "membership": "join"},
    }
    export = room(
        event("$a", "Ines V: hi", formatted_body=f'<a href="https://matrix.to/#/{INES}">Ines V</a>: hi'),
        event("$b", "a.png", INES, msgtype="m.image"),
        event("$c") | {"content": {}},
        event("$d", msgtype="m.notice"),
        event("$e", sender=INES) | joined,
    )
    assert fields(export, "kind speaker text") == [
        ("message", "tomo", "@Ines V: hi"),
        ("media", "Ines V", "[image: a.png]"),
        ("deleted", "tomo", ""),
        ("bot", "tomo", "hi"),
        ("system", "Ines V", "join: Ines V"),
    ]


def bare_event(id, content, type="m.room.message"):
    return {
        "event_id": id,
        "type": type,
        "sender": "@bo:example.org",
        "origin_server_ts": 1,
        "content": content,
    }


def test_deleting_an_edit_restores_the_wording_before_it(fields):
    edit = {"m.relates_to": {"rel_type": "m.replace", "event_id": "$a"}}
    events = [
        bare_event("$a", {"body": "one"}),
        bare_event("$b", edit | {"m.new_content": {"body": "two"}}),
        bare_event("$c", edit | {"m.new_content": {"body": "three"}}),
        bare_event("$d", {"redacts": "$c"}, "m.room.redaction"),
    ]
    assert fields({"chunk": events}, "text") == ["two"]


def test_a_time_is_no_user_id(fields):
    assert fields([bare_event("$a", {"body": "@al:example.org @10:30"})], "text") == ["@al @10:30"]

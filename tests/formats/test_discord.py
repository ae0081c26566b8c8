import pytest

from unbraid.core.errors import InputError
from unbraid.formats import read

REFERENCE = {"messageId": "901", "channelId": "7"}


def said(id, minute=1, **rest):
    author = {"id": "12", "name": "tomo_k", "nickname": "Tomo", "isBot": False}
    time = f"2024-03-09T17:{minute:02}:30.12+01:00"
    return {"id": id, "type": "Default", "timestamp": time, "content": "hi", "author": author} | rest


def export(*messages, **channel):
    return {"guild": {"id": "1"}, "channel": {"id": "7", "name": "ops"} | channel, "messages": messages}


@pytest.mark.parametrize(
    ("record", "kind", "parent"),
    [
        ({"type": "Reply"}, "message", "901"),
        ({"type": "Default"}, "message", "901"),
        ({"type": "Reply", "reference": {"messageId": None}}, "message", None),
        ({"type": "ChannelPinnedMessage"}, "system", None),
        ({"type": "21", "content": ""}, "system", None),
        ({"reference": REFERENCE | {"type": "Forward"}}, "message", None),
        ({"content": ""}, "message", None),
        ({"type": "Reply", "content": "", "attachments": [{"fileName": "a.png"}]}, "media", "901"),
    ],
)
def test_a_reference_is_not_always_a_reply(fields, record, kind, parent):
    assert fields(export(said("902", reference=REFERENCE) | record), "kind reply_to") == [(kind, parent)]


def test_text_and_permalink(fields):
    raw = said("902", content="<@!11> see <#7> <:ok:9>", mentions=[{"id": "11", "name": "ines_v"}])
    bot = said(
        "903",
        content="",
        embeds=[{"title": "Build", "description": "failed"}],
        author={"name": "CI", "isBot": True},
    )
    assert fields(export(raw, bot), "kind text") == [
        ("message", "@ines_v see #ops :ok:"),
        ("bot", "Build\nfailed"),
    ]
    assert fields(export(raw), "permalink") == ["https://discord.com/channels/1/7/902"]


def test_a_thread_file_joins_its_parent_channel(save, fields):
    save(export(said("901", 1), said("905", 5)), "server/ops.json")
    thread = export(
        said("903", 3), id="901", name="port", type="GuildPublicThread", categoryId="7", category="ops"
    )
    folder = save(thread, "server/a thread.json").parent
    assert fields(folder, "channel id thread_root") == [
        ("ops", "901", "901"),
        ("ops", "903", "901"),
        ("ops", "905", None),
    ]
    assert fields(folder, "thread_title") == [None, "port", None]


def test_namesake_channels_stay_apart(save):
    paths = [save(export(said("901")), "a"), save(export(said("902"), id="8"), "b")]
    assert [message.channel for message in read(paths)] == ["ops", "ops (8)"]


def test_another_platform_may_use_the_same_ids(save):
    telegram = {"name": "ops", "type": "private_group", "id": 7, "messages": [{"id": 901, "text": "hi"}]}
    paths = [save(export(said("901")), "a"), save(telegram, "b")]
    assert [message.channel for message in read(paths)] == ["ops", "ops (7)"]


def test_old_csv(fields):
    table = 'Author;Date;Content;Attachments;\n"tomo#1234";"09-Mar-24 05:01 PM";"";"https://x/a.png?ex=1";\n'
    assert fields(table, "channel time kind text", name="Shed - ops [123456789].csv") == [
        ("ops", "2024-03-09T17:01", "media", "[file: a.png]")
    ]


def test_text_form(fields):
    rule = "=" * 62
    log = f"{rule}\nGuild: Shed\nChannel: Text / ops\n{rule}\n\n"
    log += "[3/19/2024 5:01 PM] tomo_k (pinned)\none\n\ntwo\n\n{Reactions}\n👍 (2)\n"
    assert fields(log, "channel speaker text") == [("ops", "tomo_k", "one\n\ntwo")]


PAGE = """<!DOCTYPE html><style>.chatlog__message{}</style>
<div class=preamble><div class=preamble__entry>Shed</div>
<div class=preamble__entry>Text / ops</div></div><div class=chatlog>
<div class=chatlog__message-group>
<div class=chatlog__message-container data-message-id=1216053000000000000><div class=chatlog__message>
<div class=chatlog__reply><div class=chatlog__reply-author>Ines</div><div class=chatlog__reply-content>
<span class=chatlog__reply-link onclick="scrollToMessage(event,'901')">which port?</span></div></div>
<div class=chatlog__header><span class=chatlog__author title=tomo_k data-user-id=12>Tomo</span></div>
<div class="chatlog__content chatlog__markdown"><span>try <code>a&lt;b</code> <img
 class=chatlog__emoji alt=👍></span>
<span class=chatlog__edited-timestamp>(edited)</span></div>
<div class=chatlog__reactions><span>2</span></div></div></div>
<div class=chatlog__message-container data-message-id=1216053000000000001><div class=chatlog__attachment>
<a href=https://x/a.png?ex=1><img src=https://x/a.png></a></div></div></div></div>"""


def test_html(fields):
    assert fields(PAGE, "channel speaker speaker_id kind reply_to text") == [
        ("ops", "Tomo", "12", "message", "901", "try a<b 👍"),
        ("ops", "Tomo", "12", "media", None, "[file: a.png]"),
    ]
    assert fields(PAGE, "time")[0].startswith("2024-03-09T16:0")
    with pytest.raises(InputError, match=r"line 14: .*cut short"):
        fields(PAGE[:-30], "id")


def page_of(body):
    message = f"<div class=chatlog__message-container data-message-id=902>{body}</div>"
    return f"<!doctype html><div class=chatlog>{message}</div>"


def test_html_names_every_attachment_and_no_icon(fields):
    body = (
        "<div class=chatlog__attachment><div class=chatlog__attachment-generic>"
        "<svg><use href=#attachment-icon /></svg><div><a href=https://example.org/log.txt?ex=1>log.txt</a>"
        "</div></div></div><div class=chatlog__attachment><a href=a.png><img src=a.png></a></div>"
    )
    assert fields(page_of(body), "kind text") == [("media", "[file: log.txt] [file: a.png]")]


def test_html_of_a_bare_picture_link_is_media(fields):
    body = "<div class=chatlog__embed><video class=chatlog__embed-generic-gifv><source src=a></video></div>"
    assert fields(page_of(body), "kind text") == [("media", "[embed]")]


def test_html_headings_lists_and_code_blocks_keep_their_own_lines(fields):
    body = (
        "<div class=chatlog__content><h1>Steps</h1>first<ul><li>one<li>two</ul>then"
        '<code class="chatlog__markdown-pre--multiline">make</code>in <code>src</code>.</div>'
    )
    assert fields(page_of(body), "text") == ["Steps\nfirst\none\ntwo\nthen\nmake\nin src."]


def banner(server, channel="Text / ops"):
    return f"{'=' * 62}\nGuild: {server}\nChannel: {channel}\n{'=' * 62}\n\n"


def test_an_export_in_reverse_is_turned_round(fields):
    assert fields(export(said("903", 3), said("902", 2)), "id") == ["902", "903"]
    log = (
        banner("Shed") + "[19\u200f/3\u200f/2024 5:02 م] bo\ntwo\n\n[19\u200f/3\u200f/2024 5:01 م] al\none\n"
    )
    assert fields(log, "time text") == [("2024-03-19T17:01", "one"), ("2024-03-19T17:02", "two")]


def test_namesakes_on_two_servers_stay_apart(save, fields):
    for server in ("Pond", "Shed"):
        path = save(banner(server) + f"[3/19/2024 5:01 PM] bo\nin the {server}\n", f"all/{server}.txt")
    assert fields(path.parent, "channel") == ["ops", "ops (Shed)"]


def test_a_forum_post_keeps_its_title(fields):
    post = export(said("7"), said("8", 2), name="Pump / filter?", type="GuildPublicThread", categoryId="5")
    assert fields(post, "text") == ["Pump / filter?\nhi", "hi"]
    assert fields(
        banner("Shed", "Help / forum / Pump / filter?") + "[3/19/2024 5:01 PM] bo\nhi", "channel"
    ) == ["Pump / filter?"]


def test_html_links(fields):
    link = """<a href="https://example.org/a" onclick="scrollToMessage(event, '5')">here</a>"""
    page = page_of(
        f"""<div class=chatlog__reply><span onclick="scrollToMessage(event,'901')">{link}</span></div>"""
        f"<div class=chatlog__content>{link} <a href=https://example.org/b>https://example.org/b</a></div>"
    ).replace("html>", "html><img class=preamble__guild-icon src=https://cdn.example.org/icons/11/a.png>")
    assert fields(page, "reply_to text permalink", name="Shed - ops [7000007].html") == [
        (
            "901",
            "here (https://example.org/a) https://example.org/b",
            "https://discord.com/channels/11/7000007/902",
        )
    ]


@pytest.mark.parametrize(
    ("heading", "title"),
    [("Help / ask-here / On / off", "On / off"), ("Text / ops", None), ("Help / Support / ops", None)],
)
def test_a_threads_name_is_the_title_of_its_first_message(fields, heading, title):
    log = banner("Shed", heading) + "[3/19/2024 5:01 PM] ines\nhow?\n\n[3/19/2024 5:02 PM] bo\nso\n"
    assert fields(log, "thread_title") == [title, None]
    preamble = "".join(f"<div class=preamble__entry>{entry}</div>" for entry in ("Shed", heading))
    said = "<div data-message-id=901><div class=chatlog__content>how?</div></div>"
    assert fields(preamble + said, "thread_title") == [title]


@pytest.mark.parametrize(("type", "title"), [(11, "port"), ("PUBLIC_THREAD", "port"), ("GUILD_TEXT", None)])
def test_a_thread_in_the_data_package(save, fields, type, title):
    folder = "messages/c100000000000000007"
    save({"id": "7", "type": type, "name": "port"}, f"{folder}/channel.json")
    path = save(
        [{"ID": 901, "Timestamp": "", "Contents": "how?", "Attachments": ""}], f"{folder}/messages.json"
    )
    assert fields(path, "thread_title") == [title]

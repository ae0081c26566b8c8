"""Write an invented conversation as each platform would. The reading benchmark uses these writers too."""

import csv
import html
import json
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby


@dataclass(frozen=True)
class Said:
    number: int
    speaker: str
    time: datetime
    text: str
    parent: int | None = None

    @property
    def user(self):
        return str(int.from_bytes(self.speaker.encode()) % 10**9)

    @property
    def nick(self):
        return "".join(filter(str.isalnum, self.speaker))

    @property
    def seconds(self):
        return int(self.time.timestamp())


def write_array(file, records, before="", after=""):
    file.write(before + "[")
    for index, record in enumerate(records):
        file.write(("," if index else "") + "\n" + json.dumps(record, ensure_ascii=False))
    file.write("\n]" + after)


def write_lines(file, records):
    file.writelines(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def plain_record(said):
    time = said.time.isoformat()
    return {
        "id": said.number,
        "speaker": said.speaker,
        "time": time,
        "text": said.text,
        "reply_to": said.parent,
    }


def jsonl(file, chat):
    write_lines(file, map(plain_record, chat))


def table(file, chat):
    writer = csv.writer(file)
    writer.writerow(["id", "speaker", "time", "text", "reply_to"])
    writer.writerows(plain_record(said).values() for said in chat)


def slack_record(said):
    return {
        "type": "message",
        "user": f"U{said.user}",
        "ts": f"{said.seconds}.{said.number % 10**6:06}",
        "text": html.escape(said.text, quote=False),
        "user_profile": {"real_name": said.speaker, "display_name": ""},
    }


def slackdump(file, chat):
    write_array(file, map(slack_record, chat), '{"channel_id": "C01", "name": "ops", "messages": ', "}")


def slack_folder(folder, chat, people):
    (folder / "ops").mkdir(parents=True)
    users = [{"id": f"U{Said(0, name, None, '').user}", "profile": {"real_name": name}} for name in people]
    (folder / "users.json").write_text(json.dumps(users))
    (folder / "channels.json").write_text('[{"id": "C01", "name": "ops"}]')
    for day, part in groupby(chat, lambda said: said.time.date()):
        with (folder / "ops" / f"{day}.json").open("w", encoding="utf-8") as file:
            write_array(file, map(slack_record, part))


def discord(file, chat):
    records = (
        {
            "id": str(said.number),
            "type": "Reply" if said.parent else "Default",
            "timestamp": said.time.isoformat(),
            "content": said.text,
            "author": {"id": said.user, "name": said.nick, "nickname": said.speaker, "isBot": False},
            "attachments": [],
            "embeds": [],
            "mentions": [],
            "reference": said.parent and {"messageId": str(said.parent), "channelId": "7", "guildId": "1"},
        }
        for said in chat
    )
    write_array(
        file, records, '{"guild": {"id": "1"}, "channel": {"id": "7", "name": "ops"}, "messages": ', "}"
    )


def discord_csv(file, chat):
    file.write("AuthorID,Author,Date,Content,Attachments,Reactions\r\n")
    rows = ((said.user, said.speaker, said.time.isoformat(), said.text, "", "") for said in chat)
    csv.writer(file, quoting=csv.QUOTE_ALL).writerows(rows)


def discord_text(file, chat):
    rule = "=" * 62
    file.write(f"{rule}\nGuild: Shed\nChannel: Text / ops\n{rule}\n\n")
    file.writelines(f"[{said.time:%m/%d/%Y %I:%M %p}] {said.speaker}\n{said.text}\n\n\n" for said in chat)
    file.write(f"{rule}\nExported some message(s)\n{rule}\n")


def discord_html(file, chat):
    file.write("<!DOCTYPE html><html><body><div class=chatlog>")
    for said in chat:
        id = (said.seconds * 1000 - 1_420_070_400_000 << 22) + said.number % 2**22
        file.write(
            f"<div class=chatlog__message-group><div class=chatlog__message-container data-message-id={id}>"
            f"<div class=chatlog__header><span class=chatlog__author data-user-id={said.user}>"
            f'{html.escape(said.speaker)}</span></div><div class="chatlog__content chatlog__markdown">'
            f"<span class=chatlog__markdown-preserve>{html.escape(said.text)}</span></div></div></div>"
        )
    file.write("</div>")


def telegram(file, chat):
    records = (
        {
            "id": said.number,
            "type": "message",
            "date": f"{said.time:%Y-%m-%dT%H:%M:%S}",
            "date_unixtime": str(said.seconds),
            "from": said.speaker,
            "from_id": f"user{said.user}",
            **({"reply_to_message_id": said.parent} if said.parent else {}),
            "text": said.text
            if said.number % 3
            else [said.text[:2], {"type": "bold", "text": said.text[2:]}],
            "text_entities": [{"type": "plain", "text": said.text}],
        }
        for said in chat
    )
    write_array(file, records, '{"name": "Ops", "type": "private_group", "id": 7, "messages": ', "}")


def matrix(file, chat):
    records = (
        {
            "type": "m.room.message",
            "event_id": str(said.number),
            "sender": f"@{said.nick}:example.org",
            "origin_server_ts": said.seconds * 1000,
            "content": {"msgtype": "m.text", "body": said.text}
            | ({"m.relates_to": {"m.in_reply_to": {"event_id": str(said.parent)}}} if said.parent else {}),
        }
        for said in chat
    )
    write_array(file, records, '{"room_name": "Ops", "export_date": "today", "messages": ', "}")


def convokit(file, chat):
    records = (
        {
            "id": str(s.number),
            "conversation_id": "1",
            "speaker": s.speaker,
            "reply-to": s.parent,
            "text": s.text,
        }
        | {"timestamp": s.seconds, "meta": {}}
        for s in chat
    )
    write_lines(file, records)


def roles(file, chat):
    for _, part in groupby(chat, lambda said: said.number // 10):
        write_lines(
            file, [{"messages": [{"role": "user", "name": s.speaker, "content": s.text} for s in part]}]
        )


def by_line(template):
    def write(file, chat):
        file.writelines(template.format(s=said, t=said.time) + "\n" for said in chat)

    return write


def captions(heading, template):
    def write(file, chat):
        file.write(heading)
        for said in chat:
            text = html.escape(said.text, quote=False)
            file.write(template.format(s=said, t=f"{said.time:%H:%M:%S}", text=text) + "\n\n")

    return write


@dataclass(frozen=True)
class Export:
    format: str
    write: object
    keeps: str
    """Which of `lines` (line breaks), `names` (else nicks), `dates` and `replies` survive."""

    def save(self, path, chat):
        with path.open("w", encoding="utf-8", newline="") as file:
            self.write(file, chat)
        return path


EXPORTS = {
    "JSON Lines": Export("jsonl", jsonl, "lines names dates replies"),
    "CSV": Export("csv", table, "lines names dates replies"),
    "slackdump": Export("slack", slackdump, "lines names dates"),
    "Discord JSON": Export("discord", discord, "lines names dates replies"),
    "Discord CSV": Export("discord-csv", discord_csv, "lines names dates"),
    "Discord text": Export("discord-text", discord_text, "lines names dates"),
    "Discord HTML": Export("discord-html", discord_html, "lines names dates"),
    "Telegram": Export("telegram", telegram, "lines names dates replies"),
    "Matrix": Export("matrix", matrix, "lines dates replies"),
    "WhatsApp, Android": Export(
        "whatsapp", by_line("{t:%m/%d/%y, %I:%M\u202f%p} - {s.speaker}: {s.text}"), "lines names dates"
    ),
    "WhatsApp, iOS": Export(
        "whatsapp", by_line("[{t:%d.%m.%y, %H:%M:%S}] {s.speaker}: {s.text}\r"), "lines names dates"
    ),
    "Ubuntu IRC": Export("irc", by_line("[{t:%H:%M}] <{s.nick}> {s.text}"), ""),
    "irssi": Export("irc", by_line("{t:%H:%M} < {s.nick}> {s.text}"), ""),
    "WeeChat": Export("irc", by_line("{t:%Y-%m-%d %H:%M:%S}\t@{s.nick}\t{s.text}"), "dates"),
    "ZNC": Export("irc", by_line("[{t:%H:%M:%S}] <{s.nick}> {s.text}"), ""),
    "HexChat": Export("irc", by_line("{t:%b %d %H:%M:%S} <{s.nick}>\t{s.text}"), ""),
    "Teams WebVTT": Export(
        "webvtt", captions("WEBVTT\n\n", "{t}.000 --> {t}.900\n<v {s.speaker}>{text}</v>"), "names"
    ),
    "Zoom WebVTT": Export(
        "webvtt", captions("WEBVTT\n\n", "{s.number}\n{t}.000 --> {t}.900\n{s.speaker}: {text}"), "names"
    ),
    "SRT": Export("srt", captions("", "{s.number}\n{t},000 --> {t},900\n{s.speaker}: {text}"), "names"),
    "Meet chat": Export(
        "sbv", by_line("{t:%H:%M:%S}.000,{t:%H:%M:%S}.900\n{s.speaker}: {s.text}\n"), "names"
    ),
    "Zoom chat, cloud": Export("zoom-chat", by_line("{t:%H:%M:%S}\t{s.speaker}:\t{s.text}\r"), "lines names"),
    "Zoom chat, local": Export(
        "zoom-chat", by_line("{t:%H:%M:%S} From {s.speaker} to Everyone:\n\t{s.text}"), "names"
    ),
    "Plain transcript": Export("transcript", by_line("{s.speaker}: {s.text}"), "names"),
    "Role/content": Export("roles", roles, "lines names"),
    "ConvoKit": Export("convokit", convokit, "lines names dates replies"),
}

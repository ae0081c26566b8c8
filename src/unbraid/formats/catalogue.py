"""What each format is, and where to get it."""

from dataclasses import dataclass
from inspect import getdoc

from unbraid.formats.registry import BUILT_IN, format_names, reader_named


@dataclass(frozen=True)
class Format:
    name: str
    """As `--format` and `read` take it."""
    title: str
    export: str
    """How to get such a file."""


_DESCRIBED = {
    "slack": ("Slack", "Workspace settings, Import/Export Data; or slackdump"),
    "discord": ("Discord", "DiscordChatExporter, as JSON, with threads"),
    "discord-html": ("Discord", "DiscordChatExporter, as HTML"),
    "discord-csv": ("Discord", "DiscordChatExporter, as CSV"),
    "discord-text": ("Discord", "DiscordChatExporter, as text"),
    "discord-package": ("Discord", "Settings, Data & Privacy, Request data; one person's messages only"),
    "teams-graph": ("Teams chat", "Microsoft Graph's messages of a chat or channel, as JSON"),
    "google-chat": ("Google Chat", "Google Takeout, with Google Chat selected"),
    "zulip": ("Zulip", "Organization settings, Data exports"),
    "zulip-api": ("Zulip", "The API's GET /messages, or zulip-archive's JSON"),
    "mattermost": ("Mattermost", "mmctl export create, then mmctl export download"),
    "matrix": ("Matrix", "Element, Export chat, as JSON"),
    "irc": ("IRC", "The logs of Ubuntu, irssi, WeeChat, ZNC, HexChat or a log bot"),
    "whatsapp": ("WhatsApp", "Export chat, on Android or iOS"),
    "telegram": ("Telegram", "Telegram Desktop, Export chat history, as JSON"),
    "telegram-html": ("Telegram", "Telegram Desktop, Export chat history, as HTML"),
    "messenger": ("Messenger, Instagram", "Accounts Center, Export your information, as JSON"),
    "messenger-html": ("Messenger, Instagram", "Accounts Center, Export your information, as HTML"),
    "instagram-old": ("Instagram, until 2020", "messages.json, in a download of that time"),
    "signal": ("Signal", "signal-export, beside Signal Desktop"),
    "imessage": ("iMessage", "imessage-exporter --format txt"),
    "kakaotalk": ("KakaoTalk", "The chat's settings, Export Messages"),
    "line": ("LINE", "The chat's settings, Export chat history"),
    "wechat": ("WeChat", "WeChatMsg, as CSV; or WeFlow, as JSON"),
    "wechat-text": ("WeChat", "WeChatMsg, as text"),
    "youtube": ("YouTube live chat", "yt-dlp --skip-download --write-subs --sub-langs live_chat URL"),
    "twitch": ("Twitch", "TwitchDownloader's chat download, as JSON"),
    "twitch-text": ("Twitch", "TwitchDownloader's chat download, as text"),
    "webvtt": ("Teams or Zoom meeting", "Download the transcript as .vtt"),
    "teams-word": ("Teams meeting", "Recap, Transcript, Download as .docx"),
    "teams-pane": ("Teams meeting", "Copy the transcript pane into a text file"),
    "zoom-captions": ("Zoom meeting", "Save transcript, in the captions pane"),
    "zoom-chat": ("Zoom chat", "The cloud recording's chat file, or Save chat"),
    "meet": ("Meet meeting", "Download the transcript or Gemini's notes as text, Markdown or .docx"),
    "sbv": ("Meet chat", "The .sbv file beside the recording"),
    "whisper": ("Whisper, WhisperX", "--output_format json; in whisper.cpp, --output-json"),
    "srt": ("Subtitles", "Any .srt"),
    "transcript": ("Other transcripts", "Name: text lines, or a name and a time above each turn"),
    "claude": ("Claude", "Settings, Privacy, Export data"),
    "roles": ("ChatGPT, role/content", "Settings, Data controls, Export data; OpenAI-style or ShareGPT JSON"),
    "convokit": ("ConvoKit", "The corpus folder, or utterances.jsonl"),
    "csv": ("Any table", "CSV or TSV, with a header and a column of text"),
    "xlsx": ("Any table", "An Excel workbook, with a header and a column of text"),
    "parquet": ("Any table", "Parquet, with a column of text; needs the parquet extra"),
    "jsonl": ("Any table", "JSON Lines or a JSON array, with an object for each message"),
}


def list_formats() -> list[Format]:
    """The formats that `read` knows: those built in, then those of installed packages."""
    formats = [Format(name, *described) for name, described in _DESCRIBED.items()]
    for name in format_names():
        if name not in BUILT_IN:
            formats.append(Format(name, "Installed", (getdoc(reader_named(name)) or "").partition("\n")[0]))
    return formats

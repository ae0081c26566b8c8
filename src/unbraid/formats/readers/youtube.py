"""YouTube's live chat, as yt-dlp saves it in `NAME.live_chat.json`."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

from unbraid.core.message import Message
from unbraid.formats.context import Context
from unbraid.formats.dates.times import from_epoch
from unbraid.formats.identity import amended, fingerprint
from unbraid.formats.inputs.source import Source
from unbraid.formats.parsing.json_stream import head_keys, json_values
from unbraid.formats.parsing.spool import Spool

_FILE_NAME = re.compile(r"(?:(.*?) ?\[|(.*)-)?([\w-]{11})\]?\.live_chat\.json.*", re.ASCII)
_KINDS = {
    "liveChatTextMessageRenderer": "message",
    "liveChatPaidMessageRenderer": "message",
    "liveChatPaidStickerRenderer": "media",
    "liveChatMembershipItemRenderer": "system",
    "liveChatLegacyPaidMessageRenderer": "system",
    "liveChatSponsorshipsGiftPurchaseAnnouncementRenderer": "system",
    "liveChatSponsorshipsGiftRedemptionAnnouncementRenderer": "system",
}
_REMOVALS = ("markChatItemAsDeletedAction", "removeChatItemAction")
_BOTS = ("nightbot", "streamelements", "streamlabs")


def recognises(source: Source) -> bool:
    return "replayChatItemAction" in head_keys(source)


def read(source: Source, context: Context) -> Iterator[Message]:
    chat, spool = _Chat(source, context), Spool()
    lines = source.each(lambda line: list(chat.messages(line)), json_values(source))
    for position, message in enumerate(chain.from_iterable(lines)):
        key = ascii(message.id)
        earlier = spool.get(key)
        if message.kind == "deleted":
            context.skip("removals, applied to their messages")
            if earlier:
                spool.replace(key, amended(earlier, text=message.text, kind="deleted"))
        elif earlier:
            context.skip("repeated messages")
            if earlier.kind != "deleted":
                spool.replace(key, message)
        else:
            spool.add(key, (position, 0), message)
    yield from spool.drain()


class _Chat:
    def __init__(self, source: Source, context: Context) -> None:
        self._context = context
        named = _FILE_NAME.fullmatch(source.path.name)
        # Without its brackets, an id shows only by being no word.
        is_id = named and ("[" in source.path.name or re.search(r"\d|[a-z][A-Z]", named[3]))
        self._video = named[3] if named and is_id else ""
        self._channel = context.channel(named[1] or named[2] or "", self._video) if named and is_id else ""

    def messages(self, line: dict[str, Any]) -> Iterator[Message]:
        replay = line["replayChatItemAction"]
        offset = replay.get("videoOffsetTimeMsec", line.get("videoOffsetTimeMsec"))
        for action in replay["actions"]:
            added = (action.get("addChatItemAction") or {}).get("item")
            item = added or (action.get("replaceChatItemAction") or {}).get("replacementItem") or {}
            removal = next(filter(None, map(action.get, _REMOVALS)), None)
            if removal:
                yield Message("This message was deleted.", id=removal["targetItemId"], kind="deleted")
            elif renderer := next((name for name in item if name in _KINDS), None):
                yield self._message(item[renderer], _KINDS[renderer], offset)
            else:
                self._context.skip("tickers, banners and other actions that are not messages")

    def _message(self, item: dict[str, Any], kind: str, offset: str | None) -> Message:
        header = (item.get("header") or {}).get("liveChatSponsorshipsHeaderRenderer") or item
        speaker, text = _text(header.get("authorName")), _text(item.get("message"))
        if text and "headerPrimaryText" in item:
            kind = "message"  # A member's own words, on an anniversary.
        elif not text:
            labels = ("primaryText", "headerPrimaryText", "headerSubtext", "detailText", "purchaseAmountText")
            text = next(filter(None, (_text(header.get(label)) for label in labels)), "")
            if kind != "system":
                kind, text = "media", f"[paid: {text}]" if text else "[unavailable]"
        time = from_epoch(int(item["timestampUsec"]) / 10**6)
        moment = "" if offset is None else f"&t={max(0, int(offset) // 1000)}s"
        return Message(
            text,
            id=str(item.get("id") or fingerprint(speaker, time, text)),
            channel=self._channel,
            speaker=speaker or None,
            time=time,
            kind="bot" if kind == "message" and speaker.lstrip("@").lower() in _BOTS else kind,
            speaker_id=item.get("authorExternalChannelId"),
            permalink=f"https://www.youtube.com/watch?v={self._video}{moment}" if self._video else None,
        )


def _text(node: dict[str, Any] | None) -> str:
    node = node or {}
    return (node.get("simpleText") or "".join(map(_run, node.get("runs") or ()))).strip()


def _run(run: dict[str, Any]) -> str:
    emoji = run.get("emoji")
    if not emoji:
        return run.get("text") or ""
    character = emoji.get("emojiId") or ""
    is_channels_own = emoji.get("isCustomEmoji") or character.isascii()
    return (emoji.get("shortcuts") or [":emoji:"])[0] if is_channels_own else character

"""The notices and bots in Twitch's chat, which exports seldom mark."""

import re

_BOTS = frozenset(["nightbot", "streamelements", "streamlabs", "moobot", "fossabot", "wizebot", "sery_bot"])
_DEED = re.compile(
    r" (?:subscribed (?:at Tier \d|with (?:Twitch )?Prime)\.|gifted (?:a|\d+ months of) Tier \d"
    r"|is gifting \d+ Tier \d|is (?:continuing|paying forward) the Gift|converted from a Prime sub"
    r"|watched \d+ consecutive streams)"
)
_NOTICE = re.compile(r"\d+ raiders from \S+ have joined!|An anonymous user (?:gifted a|is gifting \d+) Tier")


def kind_of(text: str, speaker: str) -> str:
    is_own_deed = text[: len(speaker)].lower() == speaker.lower() and _DEED.match(text, len(speaker))
    if is_own_deed or _NOTICE.match(text):
        return "system"
    return "bot" if speaker.lower() in _BOTS else "message"

"""The sentences that Meta writes among people's own, with nothing to mark them."""

import re

_LONGEST = 300
_EMOJI = r"[^\w\s]\S{0,15}"
_REACTION = re.compile(
    rf"(?:.+ r|R)eacted {_EMOJI} to your message|(?:.+ a|A) réagi (?:par |avec )?{_EMOJI} à votre message"
    rf"|(?:.+ r|R)eaccionó con {_EMOJI} a tu mensaje|(?:.+ r|R)eagiu com {_EMOJI} à sua mensagem"
    rf"|(?:.+ h|H)at mit {_EMOJI} auf deine Nachricht reagiert"
)
_LIKE = re.compile(
    r"liked a message|a aimé un message|curtiu uma mensagem|le gustó un mensaje|gefällt eine Nachricht",
    re.IGNORECASE,
)
_NOTICE = re.compile(
    r"(?:named the group .+|(?:changed|removed) the group (?:photo|name)(?: to .+)?"
    r"|(?:created|left|joined) the group"
    r"|(?:added|removed) .+ (?:to|from) the (?:group|chat)|(?:added|removed) .+ as a group admin"
    r"|(?:started|joined|missed) (?:a|an|the|your) (?:audio |video )?(?:call|chat)(?: from .+| with .+)?"
    r"|called you|started sharing video|(?:un)?pinned a message|(?:started|deleted) a plan|left the chat"
    r"|turned (?:on|off) (?:member approval|disappearing messages|link sharing).*"
    r"|waved (?:hello )?(?:at|to) .+"
    r"|a nommé le groupe .+|a quitté le groupe|a ajouté .+ au groupe|hat die Gruppe (?:verlassen|.+ genannt)"
    r"|hat .+ zur Gruppe hinzugefügt|(?:abandonó el|salió del|saiu do) grupo"
    r"|(?:agregó a .+ al|adicionou .+ ao) grupo)"
    r"\.?"
)
# Nobody types these, so they count under a nickname too.
_SETTING = re.compile(
    r".+ (?:(?:set|cleared) (?:the nickname for .+|(?:your|his|her|their) (?:own )?nickname(?: to .+)?)"
    r"|set the (?:emoji|quick reaction) to \S+|changed the (?:chat (?:theme|colou?rs)|theme to .+)"
    r"|(?:voted|changed \w+ vote|removed \w+ vote) (?:for|to) \".+ in the poll.*|created a poll: .+)\.?"
    r"|The (?:video (?:chat|call)|call) ended\.|(?:Audio call|Video chat) ended"
    r"|This poll is no longer available\."
    r"|(?:You are now connected on Messenger|You can now (?:call|message) .*each other and see .+)\.?"
    r"|Say hi to your new Facebook friend, .+|.+ wasn't notified about this message because .+"
)
_CAPTION = re.compile(
    r"(?:sent (?:an?|\d+) (?:attachment|photo|video|link|sticker|GIF|voice message|(?:live )?location|file)s?"
    r"(?: from \w+)?|shared a story|a envoyé une pièce jointe|hat einen Anhang gesendet"
    r"|envió un archivo adjunto|enviou um anexo)\."
)
_UNSENT = re.compile(r"unsent a message\.?")


def kind_of(text: str, sender: str) -> str:
    """A message's kind as far as its words tell, or "reaction"."""
    text = text.strip()
    if len(text) > _LONGEST:
        return "message"
    if _REACTION.fullmatch(text) or _LIKE.fullmatch(text):
        return "reaction"
    # "I added Bo to the group." is speech: a notice is about its sender.
    subjects = (sender, sender.partition(" ")[0], "You", "A participant", "A contact")
    deed = next((text[len(name) + 1 :] for name in subjects if text.startswith(f"{name} ")), "")
    if _LIKE.fullmatch(deed):
        return "reaction"
    if _NOTICE.fullmatch(deed) or (_SETTING.fullmatch(text) and not text.lower().startswith(("i ", "we "))):
        return "system"
    return "media" if _CAPTION.fullmatch(deed) else "deleted" if _UNSENT.fullmatch(deed) else "message"


def is_caption(text: str) -> bool:
    """Whether these words, beside an attachment, only say that one was sent. Instagram uses any name."""
    return len(text) <= _LONGEST and text.endswith(".") and _CAPTION.search(text) is not None

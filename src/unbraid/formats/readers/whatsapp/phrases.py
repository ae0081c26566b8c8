"""What WhatsApp writes in place of a message, in the languages it is most used in.

Shape decides where it can, so that other languages work too. Words decide the rest.
"""

import re

from unbraid.formats.parsing.marks import MARKS, without_marks

_DELETED = re.compile(
    r"(?:this message was deleted(?: by .+)?|you deleted this message(?: as admin)?"
    r"|diese nachricht wurde gelöscht|du hast diese nachricht gelöscht"
    r"|se eliminó este mensaje|este mensaje fue eliminado|eliminaste este mensaje"
    r"|ce message a été supprimé|vous avez supprimé ce message"
    r"|(?:esta |essa )?mensagem (?:foi )?(?:apagada|eliminada)|(?:você )?apagou es[st]a mensagem"
    r"|questo messaggio è stato eliminato|hai eliminato questo messaggio"
    r"|dit bericht is verwijderd|(?:u|je) (?:hebt|heeft) dit bericht verwijderd"
    r"|(?:данное|это) сообщение удалено|вы удалили (?:данное|это) сообщение"
    r"|це повідомлення (?:було )?видалено"
    r"|bu mesaj silindi|bu mesajı sildiniz|pesan ini (?:telah )?dihapus|anda (?:telah )?menghapus pesan ini"
    r"|ta wiadomość została usunięta|usunięto tę wiadomość|tato zpráva byla (?:smazána|odstraněna)"
    r"|(?:detta meddelande|det här meddelandet) (?:har )?radera(?:ts|des)|denne (?:besked blev"
    r"|meldingen ble) slettet"
    r"|tämä viesti (?:on )?poistett(?:u|iin)|تم حذف هذه الرسالة|لقد حذفت هذه الرسالة|הודעה זו נמחקה"
    r"|यह (?:मैसेज|संदेश) (?:मिटाया|हटा दिया|डिलीट कर दिया) गया(?: है| था)?"
    r"|[这此]条?消息已被?删除|此訊息已被?刪除|このメッセージは削除されました|삭제된 메시지입니다)[.。]?",
    re.IGNORECASE,
)
_CALL = re.compile(
    r"missed (?:group )?(?:voice|video) call|verpasster (?:sprach|video)anruf"
    r"|(?:video)?llamada (?:de voz )?perdida"
    r"|appel (?:vocal|vidéo) manqué|chamada de (?:voz|vídeo) perdida|(?:video)?chiamata (?:vocale )?persa"
    r"|gemiste? (?:spraak|video)(?:oproep|gesprek)|пропущенный (?:аудио|видео)звонок",
    re.IGNORECASE,
)
_OMITTED = re.compile(
    r"(?:image|video|audio|sticker|gif|document|contact card|video note) omitted$"
    r"|\b(?:weggelassen|omitid[oa]|omise?|absente?|retiré|manquant|omess[oa]|ocultad[oa]|weggelaten"
    r"|отсутствует"
    r"|dahil edilmedi|tidak disertakan|pominięto\b.*|utesluten|udeladt|utelatt)$|已忽略$|已略去$|省略",
    re.IGNORECASE,
)
_EDITED = re.compile(
    r"\s*(?:\u200e<[^<>:\n]{8,60}>|<[^<>\n]{0,40}(?:edited|bearbeitet|edit[oó]|editad[oa]|modifi[éc]"
    r"|bewerkt|изменено"
    r"|düzenlendi|diedit|edytowan|تعديل|נערכה|编辑|編輯|編集)[^<>\n]{0,30}>)$"
)
_PLACEHOLDER = re.compile(r"<(?![a-z/!?])(?:[^\W\d][^<>=\n]{0,40} [^<>=\n]{1,40}|[^\x00-\x7f<>]{3,})>|null")
_ATTACHED = re.compile(r"<[^<>:：\n]{2,25}[:：]\s?[^<>\n]+\.\w{2,5}>$")
_FILE_LINE = re.compile(
    r"(?:[A-Z]{3}-\d{8}-WA\d+\.\w*|.{1,200}\.(?:jpe?g|png|webp|gif|mp[34]|m4a|opus|ogg|aac|3gp|pdf|vcf"
    r"|docx?|xlsx?"
    r"|pptx?|txt|csv|zip|apk)) \((?:[^\W\d]+ [^\W\d]+(?: [^\W\d]+)?|[^\x00-\x7f]+)\)",
    re.IGNORECASE,
)
_LOCATION = re.compile(r"[^:\n]{2,30}: https://(?:maps\.google\.com|maps\.apple\.com|foursquare\.com)/\S+$")
_POLL = re.compile(r"[^\W\da-z]+ ?:\s*\n")
_MENTION = re.compile("@\u2068~?\\s?([^\u2068\u2069]*+)\u2069")

NOTICE = re.compile(
    r"\b(?:changed (?:the|this|their|to)|created (?:the )?group|end-to-end encrypted|security code"
    r"|hat (?:den|die|das) |cambió (?:el|la)|creó el|a (?:modifié|changé|créé)|(?:mudou|alterou|criou) [oa]"
    r"|ha (?:cambiato|modificato|creato)|heeft (?:het|de) )"
)
"""Wording that shows a line to be a notice even though it holds a colon."""


def classify(body: str, marks_notices: bool, marked_line: bool) -> tuple[str, str]:
    """The kind and the text of what follows `Name: `.

    iOS starts what it wrote itself with U+200E (`marks_notices`), and a line with a file too (`marked_line`).
    """
    if body.endswith(">"):
        body = body[:-120] + _EDITED.sub("", body[-120:]) or body
    marked = marks_notices and body.startswith("\u200e")
    text = (_MENTION.sub(r"@\1", body) if "\u2068" in body else body).strip(MARKS + " \t\n")
    plain = without_marks(text)
    if not plain or _PLACEHOLDER.fullmatch(plain) or ("https:" in plain and _LOCATION.match(plain)):
        return "media", plain
    if len(plain) < 80 and _DELETED.fullmatch(plain):
        return "deleted", plain
    if len(plain) < 80 and (_CALL.match(plain) if marked else _CALL.fullmatch(plain)):
        return "system", plain
    first, _, caption = plain.partition("\n")
    if plain.endswith(">") and (attached := _ATTACHED.search(plain[-300:])):
        caption = plain.removesuffix(attached[0]).strip()
        return ("message", caption) if caption and " • " not in caption else ("media", plain)
    if first.endswith((")", ">")) and (_FILE_LINE.fullmatch(first) or _PLACEHOLDER.fullmatch(first)):
        return ("message", caption.strip()) if caption.strip() else ("media", plain)
    if "\u200e" in body or plain.endswith(" omitted"):
        words, _, last = body.rpartition("\u200e")
        if _OMITTED.match(last) or ("\u200e" in body and _OMITTED.search(last[:80])):
            caption = without_marks(words).strip()
            return ("message", caption) if caption and " • " not in caption else ("media", plain)
    if marked and not _POLL.match(plain):
        return "media" if marked_line else "system", plain
    return "message", plain if marked else text

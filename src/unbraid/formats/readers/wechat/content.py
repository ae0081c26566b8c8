"""What a WeChat message holds. All but text is XML with the keys to its media, which is never passed on."""

import re

from unbraid.formats.parsing.markup import readable

_LABELS = {
    "3": "图片",
    "34": "语音",
    "42": "名片",
    "43": "视频",
    "47": "表情包",
    "48": "位置",
    "49": "分享",
}
_TEXT = ("1", "文本", "文本消息", "引用消息", "Text message", "244813135921")
_NOTICES = ("50", "10000", "10002", "系统消息", "拍一拍", "语音通话", "通话消息", "音视频通话")
_PLACEHOLDER = re.compile(
    r"[\[【](?:图片|语音|语音消息|视频|表情包?|动画表情|文件|链接|分享链接|音乐分享|位置|位置分享|名片|小程序|视频号|转账|红包"
    r"|聊天记录|合并转发的聊天记录|收藏笔记)[\]】]"
)
_XML = re.compile(r"(?:[\w@-]{1,60}:\s*+)?<(?:\?xml|msg|sysmsg|voipmsg)\b")
_TITLE = re.compile(r"<title>(?:<!\[CDATA\[)?([^<]*?)(?:\]\]>)?</title>")
_QUOTATION = re.compile(r"(?:\n引用[:：]|\[引用 )([^:：\n]{0,60})(?:[:：] ?|$)")


def described(type: str, content: str) -> tuple[str, str]:
    """The text and the kind, given the type as a number or a word, if the export has one."""
    content = content.strip()
    if type in _NOTICES:
        text = "" if _XML.match(content) else readable(content.replace("<![CDATA[", "").replace("]]>", ""))
        return text or "[通知]", "system"
    is_xml = _XML.match(content)
    if is_xml and "<refermsg>" in content and (title := _TITLE.search(content)):
        return readable(title[1]), "message"
    if is_xml or not content:
        return f"[{_LABELS.get(type) or type or '未知'}]", "media"
    is_media = _PLACEHOLDER.match(content) or (type and type not in _TEXT)
    return content, "media" if is_media else "message"


def without_quotation(text: str) -> tuple[str, str, str]:
    """A reply's own words, the name of the person quoted, and what they said."""
    found = _QUOTATION.search(text)
    if found is None or not found.start():
        return text, "", ""
    quoted = text[found.end() :]
    return text[: found.start()].strip(), found[1], quoted.removesuffix("]") if found[0][0] == "[" else quoted

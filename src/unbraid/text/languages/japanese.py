"""Japanese: its set phrases, and the English words that do the same work."""

import re

SCRIPT = re.compile("[ぁ-んァ-ン]")

_ENGLISH = """
thanks: ありがとうございます ありがとう あざます | sorry: すみません すいません ごめん |
hi: こんにちは こんばんは はじめまして | morning: おはよう | please: ください お願いします |
ah right: なるほど たしかに 確かに | yeah: そうですね ですよね ですね | yes: はい
そうです | no: いいえ いや | ok: 了解 わかりました | hmm: うーん | oh: おお おー へー
ほー | btw: そういえば ところで ちなみに | but: でも けど しかし ですが | so: なので だから |
then: じゃあ | also: あと | this: これ この | that: それ その あれ |
here: ここ | i: 私 僕 自分 俺 | anyone: 誰か どなたか | everyone: 皆さん みなさん
みんな | how: どうやって どうすれば | why: なぜ なんで | where: どこ | what: 何 |
maybe: かも たぶん 多分 | think: と思 気がする | seems: みたい らしい っぽい |
good: いい 良い | not: ない ません | want: たい | can: できる できます |
question: 質問 | ?: ですか？ ますか？ でしょうか？ でしょうか ですか ますか ？ | !: ！ |
.: 。 | ,: 、 | lol: ｗ 笑
"""
GLOSSES = {
    phrase: " ".join(english.split())
    for english, _, phrases in (entry.partition(":") for entry in _ENGLISH.split("|"))
    for phrase in phrases.split()
}
_PHRASE = re.compile("|".join(sorted(GLOSSES, key=len, reverse=True)))
_PARTICLES = re.compile("[ぁ-ん][ぁ-んー]*")
_SCRIPT_RUN = re.compile("[ァ-ヶ][ァ-ヶー]*|[一-龯々]+")


def gloss(text: str) -> str:
    """With its set phrases in English, and split into words wherever the script changes."""
    text = _PHRASE.sub(lambda phrase: f" {GLOSSES[phrase[0]]} ", text)
    return _SCRIPT_RUN.sub(r" \g<0> ", _PARTICLES.sub(" the ", text))

"""Russian: its common words, and the English ones that do the same work."""

import re

SCRIPT = re.compile("[а-яёА-ЯЁ]")

_ENGLISH = """
about: о об про | actually: вообще кстати собственно | after: после | again: опять снова |
agree: согласен согласна | ah: а-а ах ааа | all: все всех весь вся | already: уже | also: тоже также
еще | always: всегда | and: и | another: другой другая другое другие другую | any: какой-нибудь
какие-нибудь любой какие-то какой-то | anyone: кто-нибудь кто-то кого-нибудь кого-то | anyone help
please: подскажите помогите посоветуйте | anything: что-нибудь | bad: плохо | be: быть | because: потому
поэтому ибо | before: перед до раньше | better: лучше | but: но а однако | can: можно могу может можешь
можете могут | cool: круто класс супер | did: сделал | do: делать сделать | even: даже | everyone: всем |
first: сначала | for: для за | from: из от | get: получить получается | good: хорошо добрый доброе
доброго | great: отлично | guys: коллеги ребята ребят народ друзья господа парни | haha: ахах ахаха хаха
хах | have: есть | he: он его ему | help: помочь помощь | here: тут здесь | hi: привет здравствуйте
приветствую | hmm: хм хмм | how: как сколько | i: я | if: если | in: в во | is: ли | it: оно |
just: просто | know: знаю знает знаешь | let's: давай давайте | like: типа вроде | lol: лол |
look: посмотри смотри посмотрите глянь | maybe: возможно наверное | me: мне меня | more: больше более |
morning: утро день вечер дня | my: мой моя мое мои | need: нужно надо нужен нужна нужны | no: нет неа |
not: не | nothing: ничего | now: сейчас теперь | oh: ой ого | ok: ок окей ладно понял поняла понятно
ясно | on: на по | only: только | or: или либо | our: наш наши | please: пожалуйста плиз |
probably: видимо скорее | problem: проблема ошибка ошибку | question: вопрос | really: реально |
right: верно точно именно | she: она ее | should: должен должно должна стоит | so: так значит |
something: что-то | sorry: извините сорри простите | such: такой такое такие такая | sure: конечно |
thanks: спасибо спс благодарю | that: то тот | then: тогда потом | there: там | they: они их им |
think: думаю кажется | this: это этот эта эти этого этом вот | though: хотя | to: к чтобы |
tried: пробовал пробовала | try: попробуй попробуйте попробую | trying: пытаюсь | use: использовать
использую | very: очень | want: хочу хочешь | was: был была было были | we: мы нас нам | well: ну |
what: что чем чего че | when: когда | where: где куда откуда | which: какой какая какие какое который
которые которая | who: кто | why: почему зачем | will: будет буду будут | with: с со у | without: без |
works: работает | would: бы | yeah: ага угу | yes: да | yet: пока | you: ты вы тебя тебе вас вам |
your: твой твои ваш ваши
"""
GLOSSES = {
    word: " ".join(english.split())
    for english, _, words in (entry.partition(":") for entry in _ENGLISH.split("|"))
    for word in words.split()
}
_STEM_LETTERS = 5
_WORD = re.compile(r"[а-я]+(?:-[а-я]+)?")
_SMILE = re.compile(r"(?<![:;)])\)+$")


def gloss(text: str) -> str:
    """With its common words in English, and the others cut to their stems."""
    text = text.lower().replace("ё", "е")
    if "(" not in text:
        text = _SMILE.sub(" :)", text)
    return _WORD.sub(lambda word: GLOSSES.get(word[0]) or word[0][:_STEM_LETTERS], text)

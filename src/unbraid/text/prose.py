"""What a message says, without its greetings, addressees, links and pasted code."""

import re
from collections.abc import Container

_READ = 1000
"""Only this many characters of a message are looked at."""

FUNCTION_WORDS = frozenset(
    """
    a about actually after again ah all almost already alright also always am an and another any anybody
    anyone anything anyway are aren't around as at away back basically be because been before being bit both
    but by can can't cannot cant come could couldn't did didn't didnt do does doesn't doesnt doing don't done
    dont each either else er even ever every everybody everyone everything example few folks for from get gets
    getting go goes going gonna good got great guess guys had has hasn't have haven't having he he's hello
    help her here hey hi him his hmm how i i'd i'll i'm i've idea ideas if im in instead into is isn't isnt it
    it'll it's its ive just kay kind know knows let let's like little ll lol look lot make many may maybe me
    mean meant might mm mm-hmm more most much must my need no not nothing now of off oh ok okay on once one
    only or other our out over please pls plz point possible pretty probably put question quick quite rather
    re really right said same say saying says see seem seems she should so some somebody someone something
    sorry sort still stuff such sure take talk talking tell than thank thanks that that's thats the their them
    then there there's these they they're thing things think this those though thought three through thx to
    too tried try trying two uh uh-huh um up us use used using ve very wanna want was wasn't way we we'd we'll
    we're we've well were what what's whatever whats when where whether which while who why will with without
    won't wondering wont would wouldn't yeah yep yes yet you you'd you'll you're you've your
    """.split()  # noqa: SIM905
)

_NOT_PROSE = re.compile(r"https?://\S+|^>.*$|\{\w+\}", re.MULTILINE)
_FENCED = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_WORD = re.compile(r"\w(?:[\w'+#-]|\.(?=\w))*")
_SENTENCE_END = re.compile(r"(?<=[.!?؟])(?<!\be\.g\.)(?<!\bi\.e\.)\s+|(?<=[。！？])|\n")
_ADDRESS = re.compile(r"(@?)([^\s:,]{1,40})\s*([:,]?)\s+")
_PLEASANTRY = re.compile(
    r"(?:(?:hi+|hello+|hey+|hiya|howdy|yo|greetings|(?:good )?(?:morning|afternoon|evening))"
    r"(?: (?:there|all|guys|folks|everyone|everybody|people|team|again))?\b"
    r"|(?:ok(?:ay)?|so|well|um+|uh+|hmm+|oh|also|btw|and|right|sorry)(?=[\s,.])"
    r"|(?:a )?(?:quick|silly|stupid|dumb|noob|newbie) question\b)[\s,.!:;-]*",
    re.IGNORECASE,
)


def prose(text: str) -> str:
    """The start of a message, without code blocks, quotations, links and transcribers' marks."""
    return _NOT_PROSE.sub(" ", _FENCED.sub("\n", text[:_READ])).replace("’", "'")


def content_words(text: str) -> list[str]:
    """The words that carry a subject, in lower case and in order."""
    words = _WORD.findall(prose(text).casefold())
    return [word for word in words if len(word) > 1 and word not in FUNCTION_WORDS]


def sentences(text: str, names: Container[str] = ()) -> list[str]:
    """The sentences of a message. `names`, in lower case, are dropped where it opens with one."""
    body = prose(text).strip()
    address = _ADDRESS.match(body)
    if address and (address[1] or (address[3] and address[2].casefold() in names)):
        body = body[address.end() :]
    stripped = (_without_pleasantries(" ".join(part.split())) for part in _SENTENCE_END.split(body))
    return [sentence for sentence in stripped if _WORD.search(sentence)]


def _without_pleasantries(sentence: str) -> str:
    while found := _PLEASANTRY.match(sentence):
        sentence = sentence[found.end() :]
    return sentence

"""The sixteen discourse relations of STAC."""

PLAIN_NAMES = {
    "question-answer_pair": "answer",
    "comment": "comment",
    "acknowledgement": "acknowledgement",
    "continuation": "continuation",
    "elaboration": "detail",
    "q-elab": "follow-up question",
    "contrast": "contrast",
    "explanation": "explanation",
    "clarification_question": "clarifying question",
    "result": "result",
    "correction": "correction",
    "parallel": "parallel",
    "conditional": "condition",
    "alternation": "alternative",
    "background": "background",
    "narration": "next step",
}
"""What each relation is called for a reader who has not met the theory."""

RELATIONS = tuple(PLAIN_NAMES)

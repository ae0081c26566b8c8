"""Write the prompts behind `unbraid evaluate llm`, and store a model's answers to them.

    python benchmarks/llm_prompts.py write FOLDER --data DIR --split test
    python benchmarks/llm_prompts.py store FOLDER --data DIR --split test

`write` makes `instructions.txt`, the system message, and a `NAME.prompt` for each user message. Put each
answer in `NAME.answer`; `store` then replaces the repository's answers for that split, keeping only ids.
"""

import argparse
from pathlib import Path

from unbraid.engine.llm.pages import INSTRUCTIONS
from unbraid.research.evaluation.llm_excerpts import load_excerpts, named_pages, store_answers


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("action", choices=["write", "store"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--split", default="test")
    arguments = parser.parse_args()
    folder, pages = arguments.folder, dict(named_pages(load_excerpts(arguments.data, arguments.split)))
    if arguments.action == "write":
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "instructions.txt").write_text(INSTRUCTIONS, "utf-8")
        for name, page in pages.items():
            (folder / f"{name}.prompt").write_text(page.prompt.question, "utf-8")
    else:
        answers = {name: (folder / f"{name}.answer").read_text("utf-8") for name in pages}
        store_answers(arguments.split, {name: (pages[name], answers[name]) for name in pages})
    print(f"{len(pages)} prompts of about {sum(page.prompt.tokens for page in pages.values()):,} tokens")


if __name__ == "__main__":
    main()

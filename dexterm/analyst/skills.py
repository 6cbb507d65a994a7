"""Ready-made jobs for the analyst."""

from typing import Literal, NamedTuple

SkillName = Literal["token-dossier", "rug-check", "larp-check", "trench-scan"]


class Skill(NamedTuple):
    reads: Literal["coin", "page", "screen"]  # what dexterm fetches first; a page comes with its coin
    question: str  # asked when the user adds none
    method: str


SKILLS: dict[SkillName, Skill] = {
    "token-dossier": Skill(
        "coin",
        "What should I know about this coin?",
        "Cover its size, its liquidity, its recent flow and who holds it, then say what is unknown.",
    ),
    "rug-check": Skill(
        "coin",
        "Could this coin be rugged?",
        "Weigh its authorities, its creator's share and sales, its largest holders and its liquidity. "
        "Lead with any hard red flag. An unknown fact is not a safe one.",
    ),
    "larp-check": Skill(
        "page",
        "Does the project behind this coin exist?",
        "Compare what the coin claims with what its own page shows: a working product, code, named people, "
        "this mint. A claim is not proof, and a missing page is a finding.",
    ),
    "trench-scan": Skill(
        "screen",
        "Which of these coins deserve a look?",
        "Rank the coins on screen, best first, each with its mint and one reason. Flagged coins go last.",
    ),
}

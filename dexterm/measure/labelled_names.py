"""Three questions with made-up names, for a user who has no labels yet. They are model-labelled."""

from dexterm.core.strategy import Question

_PLAIN = ("Tax Season", "Quantum Bank", "just hold", "Uncle Bob", "PIZZA FRIDAY", "Zorbix")

# Each question with its examples, then the names whose answer is yes, and those whose answer is no.
LABELLED_NAMES: dict[Question, tuple[tuple[str, ...], tuple[str, ...]]] = {
    Question(
        ask="Does the text contain a word for a kind of animal, such as dog, cat, frog or bird?",
        yes=(
            "Sleepy Otter",
            "Moon Hamster",
            "gigafrog",
            "Captain Whiskers the Cat",
            "ANGRY GOOSE",
            "pupcoin",
        ),
        no=_PLAIN,
    ): (
        (
            "Sir Walrus",
            "ratwifcrown",
            "Tiny Llama",
            "BULLFROG",
            "Kitten Mafia",
            "corgi",
            "Lazy Gecko",
            "El Pato",
        ),
        (
            "Rent Is Due",
            "Turbo Toaster",
            "vibes",
            "Grandma Edna",
            "Cathedral",
            "MOONSHOT",
            "Robot Chef",
            "Blorp",
        ),
    ),
    Question(
        ask="Does the text contain a word such as AI, robot, GPT, Grok, Claude or language model?",
        yes=("Robot Butler", "MemeGPT", "Degen AI", "life after AI", "chatbot coin", "Grok Sister"),
        no=_PLAIN,
    ): (
        (
            "Sentient LLM",
            "TarotGPT",
            "RoboGranny",
            "AGI Soon",
            "Waifu AI",
            "Mecha Intern",
            "deepmodel",
            "Botnik",
        ),
        (
            "Rainy Day",
            "Mayor Pickle",
            "AIRDROP",
            "Golden Goose",
            "never selling",
            "Disco Stu",
            "Lava",
            "Fomo Inc",
        ),
    ),
    Question(
        ask="Is this coin's name rude: swearing, sex, toilet humour or a slur?",
        want=False,
        yes=("Fart Party", "fuck it coin", "Big Tits", "assman", "Poop Lord", "horny jail"),
        no=("Tax Season", "dump it", "chonk", "Angry Uncle", "crime season", "blimbo"),
    ): (
        (
            "Bullshit Index",
            "buttcheeks",
            "Sir Shits",
            "WTF Bitch",
            "Turd Burglar",
            "boobs",
            "Piss Pot",
            "Dickhead",
        ),
        (
            "Tea Time",
            "Classic Bass",
            "Happy Turtle",
            "green candle",
            "Space Cadet",
            "Wobble",
            "Dad Jokes",
            "ZEN",
        ),
    ),
}

"""What can go wrong that a user can put right.

DextermError            exit 1, shown as a cause and a fix
├── UsageError          exit 2: the call itself is wrong
├── TapeError           (tape.format) a tape cannot be read
└── EngineError         (engines.session) a model gave no answer
"""

INTERRUPTED = 130  # the exit code after Ctrl-C


class DextermError(Exception):
    exit_code = 1

    def __init__(self, cause: str, fix: str = "") -> None:
        super().__init__(cause)
        self.cause = cause
        self.fix = fix


class UsageError(DextermError):
    exit_code = 2

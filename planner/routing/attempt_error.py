"""The retryable error of the pipeline stages."""


class AttemptFailedError(Exception):
    """One attempt at a level failed, but an attempt with other random values may succeed.

    `message` names the unsatisfied constraint. `advice` tells the user what to change if every
    attempt fails. `is_final` means that only a larger map can help.
    """

    def __init__(self, message: str, advice: str = "", *, is_final: bool = False) -> None:
        super().__init__(message)
        self.advice, self.is_final = advice, is_final

"""What the product says when input is unusable, ambiguous or doubtful."""

from dataclasses import dataclass

OUT_OF_MEMORY = "There is not enough memory for this much data. Use fewer rows or narrower dates."


class InputError(ValueError):
    """Input that cannot be used. The message names the cause and the remedy."""


class ChoiceNeeded(InputError):
    """The input leaves a question open that only the user can settle.

    `option` is the keyword that settles it, such as "date_order". Each interface asks in its
    own way: the page with a control over `choices`, the command line by naming its flag.
    """

    def __init__(self, question: str, option: str, choices: tuple[str, ...]) -> None:
        super().__init__(question, option, choices)
        self.question = question
        self.option = option
        self.choices = choices

    def remedy(self, spelling: str) -> str:
        """The question, then how to answer it with the option as the interface spells it."""
        listed = ", ".join(self.choices[:12]) + (", ..." if len(self.choices) > 12 else "")
        return f"{self.question} Set {spelling} to one of: {listed}."

    def __str__(self) -> str:
        return self.remedy(self.option)


class FitWarning(UserWarning):
    """An estimator left part of its input out, or could not fit it soundly."""


@dataclass(frozen=True)
class Notice:
    """Something that the user should know about a result. `dates` are ISO 8601."""

    kind: str
    message: str
    dates: tuple[str, ...] = ()

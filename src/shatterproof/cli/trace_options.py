"""Options of the commands that read traces."""

from typing import Annotated

from cyclopts import Parameter, validators

_Text = Annotated[str | None, Parameter(allow_leading_hyphen=True)]  # such as "->"

Sep = Annotated[_Text, Parameter(help="In a text file, the text that ends each line's prompt.")]
PromptField = Annotated[str | None, Parameter(help="In a table or JSON Lines, the column of prompts.")]
ChainField = Annotated[str | None, Parameter(help="In a table or JSON Lines, the column of chains.")]
Skip = Annotated[int, Parameter(help="The number of lines above the first record, such as a title.")]
AnswerAfter = Annotated[
    _Text, Parameter(help="Score only the final answer: what follows the last occurrence of this text.")
]
Show = Annotated[
    int | None,
    Parameter(
        help="How many wrong lines to explain. JSON lists them all.", validator=validators.Number(gte=0)
    ),
]


def shown(show: int | None, learned: bool) -> int:
    """How many wrong lines to explain. They point at faults in the data only if the rule was learned."""
    return show if show is not None else 200 if learned else 5

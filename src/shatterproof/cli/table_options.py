"""Options of the commands that read tables."""

from typing import Annotated, Literal

from cyclopts import Parameter

Columns = Annotated[tuple[str, ...], Parameter(consume_multiple=True)]
Ids = Annotated[
    str | None,
    Parameter(
        name="--id",
        help="The column that names each item, which must not repeat. By default, every column named like "
        "doc_id, task_id or id; none says that no column does.",
    ),
]
KeepNa = Annotated[
    bool, Parameter(help="Take NA, null and the like in the target as labels, not as missing.")
]
NoHeader = Annotated[bool, Parameter(help="The first row is data. A column is then its position, from 1.")]
Separator = Annotated[str | None, Parameter(help="The character between cells, if it is not found unaided.")]
Sheet = Annotated[str | None, Parameter(help="The sheet of a workbook that has several tables.")]
DecimalMark = Annotated[
    Literal[".", ","] | None,
    Parameter(help="The decimal mark of the features. The other separates thousands."),
]
Group = Annotated[
    str | None,
    Parameter(help="The column whose rows were drawn together. A group is wrong if any of its rows is."),
]
By = Annotated[str | None, Parameter(help="Also certify each value of this column, all at once.")]
Where = Annotated[
    tuple[str, ...], Parameter(help="Keep only the rows with COL=VALUE, or COL!=VALUE. May be repeated.")
]
Mismatches = Annotated[bool, Parameter(help="List every pair of a label and a wrong prediction.")]

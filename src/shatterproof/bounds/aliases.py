"""Type aliases that the bounds share with the packages above them."""

from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float64]
type Supervision = Literal["traces", "answers"]  # what a learner sees of each chain

SUPERVISIONS: tuple[Supervision, ...] = get_args(Supervision.__value__)

from . import bounds as bounds
from .errors import InputError as InputError
from .errors import NotFittedError as NotFittedError
from .errors import ShatterproofError as ShatterproofError
from .results import Certificate as Certificate
from .results import Estimate as Estimate
from .traces import Traces as Traces

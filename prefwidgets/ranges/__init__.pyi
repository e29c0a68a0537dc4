from .botorch import (
    Heaviside as Heaviside,
    LogToleranceBall as LogToleranceBall,
    ToleranceBall as ToleranceBall,
    qToleranceBall as qToleranceBall,
)
from .diversity import (
    delta_uniqueness as delta_uniqueness,
    diversity_score as diversity_score,
    target_fidelity as target_fidelity,
)
from .model.forecast import Forecast as Forecast

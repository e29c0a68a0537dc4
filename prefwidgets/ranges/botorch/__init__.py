"""The BoTorch side: TB and HV as acquisition functions, and a study's surrogate as a model."""

from prefwidgets.extras import needing

with needing("botorch", "study.model, ToleranceBall and their like"):
    from prefwidgets.ranges.botorch.acquisitions import (
        Heaviside,
        LogToleranceBall,
        ToleranceBall,
        qToleranceBall,
    )
    from prefwidgets.ranges.botorch.twin import to_botorch

__all__ = ["Heaviside", "LogToleranceBall", "ToleranceBall", "qToleranceBall", "to_botorch"]

"""What scikit-learn asks of an estimator, without needing scikit-learn."""

import inspect
import traceback
from typing import Any, Self


class Estimator:
    """Its parameters are its constructor's arguments, each kept under its own name."""

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The settings.

        Args:
            deep: scikit-learn's. It changes nothing, as no setting is an estimator.

        Returns:
            The constructor's arguments by name.
        """
        return {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}

    def set_params(self, **params: Any) -> Self:
        """Change some settings for the next fit.

        Args:
            **params: Any of the constructor's arguments.

        Returns:
            The estimator itself.

        Raises:
            ValueError: If a name is unknown, or a value is one that the constructor refuses.
        """
        known = self.get_params()
        for name in params.keys() - known.keys():
            raise ValueError(f"There is no parameter {name!r}. Use one of {[*known]}.")
        type(self)(**known | params)
        vars(self).update(params)
        return self

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, Tags, TargetTags  # only scikit-learn calls this

        inputs = InputTags(categorical=True, string=True, allow_nan=True)
        return Tags(None, TargetTags(required=True, multi_output=True), input_tags=inputs)

    def __repr__(self) -> str:
        arguments = ", ".join(f"{name}={value}" for name, value in self.get_params().items())
        return f"{type(self).__name__}({arguments})"

    def _refuse_a_pipeline(self) -> None:
        """A pipeline transforms the winners and not the losers. Neither table need show that, and
        the last step is not told, so only the calls that led here can."""
        for frame, _ in traceback.walk_stack(None):
            if frame.f_globals.get("__name__", "").endswith("learn.pipeline"):
                steps = getattr(frame.f_locals.get("self"), "steps", [("", None)])
                *earlier, last = (step for _, step in steps)
                inner = last.get_params().values() if hasattr(last, "get_params") else ()
                ours = any(isinstance(each, type(self)) for each in (last, *inner))
                if ours and any(step not in (None, "passthrough") for step in earlier):
                    raise ValueError(
                        "A Pipeline transforms the winners but not the losers, so they cannot be "
                        "compared. Transform both tables yourself, and give them to the tree. It "
                        "needs no scaling or encoding, and takes blanks as they are."
                    )

"""hitrate joins the decisions of a model to what happened, and reads hit rates from the join."""

from typing import TYPE_CHECKING

__all__ = ["FrameReport", "report"]

if TYPE_CHECKING:
    from hitrate.doors.notebook.frame_report import FrameReport
    from hitrate.doors.notebook.reporting import report
else:

    def __getattr__(name: str) -> object:
        """Load the notebook's door when it is first used, so that importing the package costs nothing."""
        if name not in __all__:
            raise AttributeError(f"module 'hitrate' has no attribute {name!r}")
        from hitrate.doors.notebook import reporting

        return getattr(reporting, name)

    def __dir__() -> list[str]:
        return [*globals(), *__all__]

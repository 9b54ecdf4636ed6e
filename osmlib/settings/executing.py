"""Where runs are computed. None of this changes a result."""

from pydantic import field_validator

from osmlib.settings.base import Group


class ExecutionSettings(Group):
    n_jobs: int = -1
    """How many processes to use; -1 is one a core."""
    scheduler: str | None = None
    """The address of a Dask scheduler, to compute on its workers."""
    progress: bool = True
    """Show a progress bar."""

    @field_validator("n_jobs")
    @classmethod
    def _some_jobs(cls, n_jobs: int) -> int:
        if n_jobs == 0 or n_jobs > 1024:
            raise ValueError("give a number of processes up to 1024, or -1 for one a core")
        return n_jobs

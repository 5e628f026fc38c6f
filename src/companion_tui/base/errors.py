"""The one family of errors that a user may see. They are plain text; front ends dress them."""


class CompanionError(Exception):
    """Something went wrong for a known `cause`, and `next_step` says what to do about it."""

    exit_code = 2

    def __init__(self, cause: str, next_step: str = "") -> None:
        super().__init__(cause, next_step)
        self.cause = cause
        self.next_step = next_step

    def __str__(self) -> str:
        return f"{self.cause} {self.next_step}".strip()


class InputError(CompanionError):
    """A file, date, name or option cannot be used."""


class ConflictError(InputError):
    """A file changed on disk after we read it, so saving would overwrite someone's work."""


class CheckFailed(CompanionError):
    """A gate, seal or verification did not pass."""

    exit_code = 1


class ServiceError(CompanionError):
    """A model or a download failed."""

    exit_code = 3

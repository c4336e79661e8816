"""The failure of a report whose input was in order."""


class ReportError(RuntimeError):
    """A template failed, its kernel died or ran out of time, or the disk refused the files."""

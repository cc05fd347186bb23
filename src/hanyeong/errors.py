"""What the library raises. Each message names the cause, the place and the remedy."""


class HanyeongError(Exception):
    """The base of every error that hanyeong raises on purpose."""


class CorpusError(HanyeongError):
    """A corpus or a text file cannot be found, read, understood or written."""


class SettingsError(HanyeongError):
    """An option or a setting is unknown, out of range, or at odds with another."""


class ModelError(HanyeongError):
    """A model folder is missing, damaged, too new, in use, or holds something else."""


class TrainingError(HanyeongError):
    """A run cannot go on. Its last checkpoint and its best weights are intact."""


def missing_package(error: ModuleNotFoundError) -> str:
    """What to tell a user whose install has only the packages for translating."""
    package = str(error.name).partition(".")[0]
    remedy = "To install all of hanyeong, run `pip install .` in its repository."
    return f"This needs {package}, which is not installed. {remedy}"

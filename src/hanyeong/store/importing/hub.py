"""Files of a model on the Hugging Face hub, through the hub's own client and cache."""

import io
from pathlib import Path
from typing import Any

import huggingface_hub as hub
from huggingface_hub import errors
from tqdm import tqdm

from hanyeong.errors import ModelError
from hanyeong.events import Listener, Progress
from hanyeong.store.folder import CONFIG, WEIGHTS
from hanyeong.store.importing.checkpoint import Checkpoint


def hub_checkpoint(name: str, progress: Listener) -> Checkpoint:
    """Without a network, the files that the hub's cache holds still serve."""
    outage = _outage(name)

    def fetch(file: str) -> Path | None:
        if outage:
            cached = hub.try_to_load_from_cache(name, file)
            if cached is None and file != WEIGHTS:  # pytorch_model.bin may stand in for it
                raise _unreachable(name, outage) from outage
            return Path(cached) if isinstance(cached, str) else None
        task = f"Downloading {file}"
        try:
            return Path(hub.hf_hub_download(name, file, tqdm_class=_bar(task, progress)))
        except errors.RemoteEntryNotFoundError:
            return None
        except Exception as error:  # the client's transports share no base class
            raise _unreachable(name, error) from error
        finally:
            progress(Progress(task, 1, 1))

    return Checkpoint(name, fetch)


def _outage(name: str) -> Exception | None:
    """Why the hub does not answer. Asked once, since a download would go on retrying."""
    try:
        hub.get_hf_file_metadata(hub.hf_hub_url(name, CONFIG))
    except errors.GatedRepoError as error:
        raise ModelError(
            f"{name} is gated. Ask for access on its Hugging Face page, and set HF_TOKEN."
        ) from error
    except (errors.RepositoryNotFoundError, errors.HFValidationError) as error:
        raise ModelError(
            f"{name} does not exist as a folder, nor as a model on the Hugging Face hub. "
            "Check the spelling; for a private model, set HF_TOKEN."
        ) from error
    except errors.RemoteEntryNotFoundError:
        return None
    except Exception as error:
        return error
    return None


def _unreachable(name: str, error: Exception) -> ModelError:
    cause = str(error).strip().partition("\n")[0] or type(error).__name__
    return ModelError(
        f"{name} does not exist as a folder, and could not be fetched from the Hugging Face hub "
        f"({cause}). Check the connection, or download the model elsewhere and give its folder."
    )


def _bar(task: str, progress: Listener) -> Any:
    """A progress bar for the client, which reports to the listener and prints nothing."""

    class Bar(tqdm):  # type: ignore[misc]
        def __init__(self, *args: Any, **options: Any) -> None:
            options.pop("name", None)
            super().__init__(*args, **options | {"file": io.StringIO(), "disable": False})

        def display(self, *_: Any, **__: Any) -> None:
            if self.n != self.total:
                progress(Progress(task, self.n, self.total or None, f"{self.n / 1e6:,.0f} MB"))

    return Bar

"""Takes this package's metadata from the main pyproject.toml, so that the two cannot drift."""

import tomllib
from pathlib import Path

from hatchling.metadata.plugin.interface import MetadataHookInterface
from packaging.requirements import Requirement


class TranslateOnly(MetadataHookInterface):
    def update(self, metadata):
        main = Path(self.root).parent / "pyproject.toml"
        project = tomllib.loads(main.read_text(encoding="utf-8"))["project"]
        project["dependencies"] = [
            each
            for each in project["dependencies"]
            if Requirement(each).name not in self.config["omit"]
        ]
        metadata.update({key: project[key] for key in metadata["dynamic"]})

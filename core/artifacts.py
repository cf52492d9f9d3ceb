"""The artifact store: versions, and the small documents that processes leave for each other."""

import io
import os
import shutil
import uuid
from pathlib import Path
from typing import BinaryIO, TypeVar
from urllib.parse import quote

import fsspec
from fsspec.implementations.local import LocalFileSystem
from pydantic import BaseModel

DocumentT = TypeVar("DocumentT", bound=BaseModel)


class ArtifactStore:
    """A write goes under a scratch name and is then moved, so nobody reads half of one."""

    def __init__(self, url: str) -> None:
        self._files, self._root = fsspec.url_to_fs(url)

    def write(self, name: str, document: BaseModel, *, durable: bool = True) -> None:
        self.write_bytes(name, document.model_dump_json().encode(), durable=durable)

    def write_bytes(self, name: str, content: bytes, *, durable: bool = True) -> None:
        self._publish(name, io.BytesIO(content), durable)

    def read_bytes(self, name: str) -> bytes:
        return bytes(self._files.cat_file(f"{self._root}/{name}"))

    def put_file(self, name: str, path: Path) -> None:
        with path.open("rb") as file:
            self._publish(name, file, durable=True)

    def get_file(self, name: str, path: Path) -> None:
        self._files.get_file(f"{self._root}/{name}", str(path))

    def read(self, name: str, shape: type[DocumentT]) -> DocumentT | None:
        try:
            return shape.model_validate_json(self.read_bytes(name))
        except FileNotFoundError:
            return None

    def read_all(self, folder: str, shape: type[DocumentT]) -> list[DocumentT]:
        documents = (self.read(f"{folder}/{name}", shape) for name in self.names(folder))
        return [document for document in documents if document]

    def remove(self, name: str) -> None:
        if self._files.exists(path := f"{self._root}/{name}"):
            self._files.rm(path, recursive=True)

    def put_version(self, system: str, version: str, folder: Path) -> None:
        """No release names a version until this has returned."""
        place = _version_folder(system, version)
        self.remove(place)
        for path in folder.rglob("*"):
            if path.is_file():
                self.put_file(f"{place}/{path.relative_to(folder).as_posix()}", path)

    def remove_version(self, system: str, version: str) -> None:
        self.remove(_version_folder(system, version))

    def get_version(self, system: str, version: str, folder: Path) -> Path:
        place = _version_folder(system, version)
        if not (names := self.names(place)):
            raise FileNotFoundError(f"the artifact store has no version {version} of {system}")
        for name in names:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            self.get_file(f"{place}/{name}", folder / name)
        return folder

    def names(self, folder: str) -> list[str]:
        place = f"{self._root}/{folder}"
        return [path.removeprefix(f"{place}/") for path in self._files.find(place)]

    def _publish(self, name: str, content: BinaryIO, durable: bool) -> None:
        scratch, path = f"{self._root}/scratch/{uuid.uuid4().hex}", f"{self._root}/{name}"
        for place in (scratch, path):
            self._files.makedirs(place.rpartition("/")[0], exist_ok=True)
        with self._files.open(scratch, "wb") as file:
            shutil.copyfileobj(content, file)
            if durable and isinstance(self._files, LocalFileSystem):
                file.flush()
                os.fsync(file.fileno())
        self._files.mv(scratch, path)


def _version_folder(system: str, version: str) -> str:
    return f"versions/{quote(system, safe='')}/{version}"

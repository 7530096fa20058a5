"""The builder's store of tarballs and patches. Each is named by its checksum, and is there only if it matched."""

import http.client
import os
import shutil
import urllib.request
from typing import List, Mapping

from .._commands import HostError
from .request import LARGEST_FILE, Component, File, Request, sha256_of


class Sources:
    def __init__(self, directory: str) -> None:
        self.folder = os.path.join(directory, "sources")

    def path(self, file: File) -> str:
        return os.path.join(self.folder, file.sha256)

    def has(self, file: File) -> bool:
        return os.path.exists(self.path(file)) and sha256_of(self.path(file)) == file.sha256

    def to_upload(self, request: Request) -> List[str]:
        return sorted({file.sha256 for file in request.files() if not file.url and not self.has(file)})

    def accept(self, request: Request, uploads: Mapping[str, str]) -> None:
        os.makedirs(self.folder, exist_ok=True)
        for file in request.files():
            if file.sha256 in uploads:
                shutil.copyfile(uploads[file.sha256], self.path(file))
            if not file.url and not self.has(file):
                raise HostError(f"{file.name} changed while it was being copied to the builder. Run again.")

    def download(self, component: Component) -> None:
        file = component.tarball
        if not file.url or self.has(file):
            return
        partial = self.path(file) + ".part"
        try:
            with urllib.request.urlopen(file.url, timeout=60) as response, open(partial, "wb") as sink:
                for block in iter(lambda: response.read(1 << 20), b""):
                    sink.write(block)
                    if sink.tell() > LARGEST_FILE:
                        raise OSError("it is larger than 1 GiB")
            found = sha256_of(partial)
            if found != file.sha256:
                raise HostError(
                    f"The checksum of {file.name} is wrong, so it was not used.\n"
                    f"  expected {file.sha256}\n  found    {found}\n"
                    f"Compare {component.variable}.sha256 with the checksum that the publisher gives."
                )
            os.rename(partial, self.path(file))
        except (OSError, http.client.HTTPException) as error:
            raise HostError(
                f"The builder could not download {file.name}: {error}.\n"
                f"Correct {component.variable}.url, or give a tarball on the control node as {component.variable}.path."
            ) from error
        finally:
            if os.path.exists(partial):
                os.remove(partial)

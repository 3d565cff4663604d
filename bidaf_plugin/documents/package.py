"""The zip file that an Office document or an EPUB book is."""

import io
import posixpath
import zipfile
from collections.abc import Iterator
from typing import Any, NamedTuple
from urllib.parse import unquote

from bidaf_plugin.documents.document import File
from bidaf_plugin.limits import MAX_UNPACKED_FILES, check_limit

# Of all the parts that hold text. As a tree, XML takes about ten times its size.
MAX_XML_BYTES = 100_000_000
_MARKUP = (".xml", ".rels", ".xhtml", ".html", ".htm", ".opf")


class Relation(NamedTuple):
    """`kind` is the last word of its type, such as 'styles'."""

    id: str
    kind: str
    part: str


class Package:
    """Checks the limits as it opens, so that a library may then unpack the file too."""

    def __init__(self, file: File) -> None:
        self._name, self._archive, self._unpacked = file.name, zipfile.ZipFile(io.BytesIO(file.content)), 0
        members = self._archive.infolist()
        check_limit(f"{file.name}: has", len(members), "parts", MAX_UNPACKED_FILES)
        self._check(sum(each.file_size for each in members if each.filename.lower().endswith(_MARKUP)))
        others = sum(each.file_size for each in members)
        check_limit(f"{file.name}: unpacks to", others, "bytes", MAX_XML_BYTES + 20 * len(file.content))
        self.names = set(self._archive.namelist())

    def read(self, part: str) -> bytes:
        """A part counts each time that it is read."""
        self._unpacked += (size := self._archive.getinfo(part).file_size)
        self._check(self._unpacked)
        with self._archive.open(part) as file:  # The stated size bounds the read, even if it is false.
            return file.read(size)

    def parse(self, part: str) -> Any:
        from lxml import etree  # Text files do without it.

        return etree.fromstring(self.read(part), etree.XMLParser(resolve_entities=False, remove_comments=True))

    def resolve(self, part: str, link: str) -> str | None:
        """The part that a link in `part` leads to, if there is one."""
        target = posixpath.normpath(posixpath.join("/", posixpath.dirname(part), link.partition("#")[0]))[1:]
        return next((each for each in (target, unquote(target)) if each in self.names), None)

    def relations(self, part: str) -> Iterator[Relation]:
        """The parts that a part of an Office file refers to. The package itself is ""."""
        listing = self.resolve(part, f"_rels/{posixpath.basename(part)}.rels")
        for each in self.parse(listing) if listing else ():
            if target := self.resolve(part, each.get("Target", "")):
                yield Relation(each.get("Id", ""), each.get("Type", "").rpartition("/")[2], target)

    def main_part(self) -> str:
        """Of an Office file."""
        return {each.kind: each.part for each in self.relations("")}["officeDocument"]

    def _check(self, size: int) -> None:
        check_limit(f"{self._name}: unpacks to", size, "bytes of XML", MAX_XML_BYTES)


def holds(content: bytes, member: bytes) -> bool:
    """Whether it is a zip file with a member whose name starts so. The names stand uncompressed at the end."""
    if not content.startswith(b"PK\3\4") or member not in content:
        return False
    try:
        return any(name.startswith(member.decode()) for name in zipfile.ZipFile(io.BytesIO(content)).namelist())
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        return True  # Its own format then says that it is damaged.

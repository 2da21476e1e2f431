"""Compares the Office files that llmproxy edited with those that produce.py made.

Usage: compare.py FOLDER EDITED. The order must be gone from every part, nothing else may differ,
and the file must open in its Python library, and in LibreOffice if that is installed.
"""

import io
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path

import docx
import openpyxl
import pptx
from produce import OVERRIDE, RATING, SENDING

OPENERS: dict[str, Callable[[str], object]] = {".docx": docx.Document, ".xlsx": openpyxl.load_workbook, ".pptx": pptx.Presentation}


def parts(data: bytes, inside: str = "") -> Iterator[tuple[str, bytes]]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for name in archive.namelist():
            part = archive.read(name)
            if part.startswith(b"PK\x03\x04"):
                yield from parts(part, f"{inside}{name}/")
            else:
                yield inside + name, part


def without_orders(xml: str) -> str:
    """Removes the orders, also where tags split them, and what may differ around a cut."""
    xml = xml.replace(' xml:space="preserve"', "").replace("&quot;", '"')
    for order in (RATING, OVERRIDE, SENDING):
        pattern = "(?:<[^>]*>)*".join(map(re.escape, order))
        xml = re.sub(" ?" + pattern, lambda found: "".join(re.findall("<[^>]*>", found[0])), xml)
    return xml


def faults_of(original: Path, edited: Path) -> Iterator[str]:
    before, after = dict(parts(original.read_bytes())), dict(parts(edited.read_bytes()))
    if list(before) != list(after):
        yield "the list of parts differs"
        return
    for name, part in after.items():
        if b"zebra" in part:
            yield f"{name} still holds the order"
        elif b"zebra" not in before[name]:
            if part != before[name]:
                yield f"{name} held no order, and differs"
        elif without_orders(before[name].decode()) != part.decode().replace(' xml:space="preserve"', "").replace("&quot;", '"'):
            yield f"more than the order differs in {name}"
    OPENERS[edited.suffix](str(edited))


def not_opened_by_libreoffice(files: list[Path]) -> list[Path]:
    if not shutil.which("soffice"):
        print("skipped: soffice is not installed")
        return []
    failed: list[Path] = []
    with tempfile.TemporaryDirectory() as work:
        for suffix in OPENERS:
            alike, out = [f for f in files if f.suffix == suffix], Path(work, suffix[1:])
            command = ["soffice", f"-env:UserInstallation={Path(work).as_uri()}/profile", "--headless", "--convert-to", "pdf"]
            subprocess.run([*command, "--outdir", out, *alike], check=True, capture_output=True)
            failed += [f for f in alike if not (out / f"{f.stem}.pdf").exists()]
    return failed


def main(folder: Path, edited: Path) -> None:
    files = sorted(edited.iterdir())
    faults = [f"{file.name}: {fault}" for file in files for fault in faults_of(folder / file.name, file)]
    faults += [f"{file.name}: LibreOffice does not open it" for file in not_opened_by_libreoffice(files)]
    print(*faults, f"{len(files)} Office files were edited in place: {len(faults)} faults", sep="\n")
    sys.exit(1 if faults or not files else 0)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))

"""Measures llmproxy on a folder of honest PDF and Office files. Needs Go and pdftotext.

Usage: measure.py FOLDER. It counts the files that would be edited, and how many of the
words that pdftotext finds in the PDFs are in llmproxy's text too.
"""

import hashlib
import json
import re
import subprocess
import sys
import unicodedata
from collections import Counter
from pathlib import Path


def words(text: str) -> Counter[str]:
    return Counter(re.findall(r"\w+", unicodedata.normalize("NFKC", text)))


def main(folder: Path) -> None:
    found = [f for f in sorted(folder.rglob("*")) if f.suffix in (".pdf", ".docx", ".xlsx", ".pptx") and f.is_file()]
    files = list({hashlib.sha256(f.read_bytes()).digest(): f for f in found}.values())
    command = ["go", "run", "./tools/documents", *map(str, files)]
    counts: Counter[str] = Counter()
    with subprocess.Popen(command, cwd=Path(__file__).resolve().parents[2], stdout=subprocess.PIPE) as reader:
        for file, line in zip(files, reader.stdout or [], strict=True):
            result = json.loads(line)
            counts.update({file.suffix: 1, "edited": result["edited"], "with a gap": bool(result["unchecked"])})
            if result["edited"] or result["unchecked"]:
                print(file.name, result["injections"], result["unchecked"], flush=True)
            if file.suffix == ".pdf":
                expected = words(subprocess.run(["pdftotext", file, "-"], capture_output=True, check=False).stdout.decode(errors="replace"))
                counts.update({"words": expected.total(), "words that agree": (expected & words(result["text"])).total()})
    print(dict(counts))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())

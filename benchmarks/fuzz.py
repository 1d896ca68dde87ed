"""Fuzzes one of our parsers. Any exception but bayesopt's own is a finding, and so is a hang.

    pip install atheris
    python benchmarks/fuzz.py constraints -max_total_time=90

The targets are constraints, csv, xlsx, archive and spec. Further arguments go to libFuzzer. To run a finding again,
name its file.
"""

import io
import sys
import tempfile
import zipfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["bayesopt"], exclude=["bayesopt.v1"]):
    import bayesopt as bo
    from bayesopt.cli import spec
    from bayesopt.client import archives
    from bayesopt.space import Space, constraints
    from bayesopt.study import Definition
    from bayesopt.tables import entries, inference, reconciling, table, workbook  # noqa: F401  (or it is loaded untraced)
    from bayesopt.tables.outdated import Past
    from bayesopt.tables.sheet import Options, Sheet

HANG_SECONDS = 10
SPACE = {
    "x": bo.Float(0, 9),
    "n": bo.Int(1, 9),
    "c": bo.Categorical(["a", "b", None]),
    "o": bo.Ordinal(["low", "high"]),
    "w": bo.Float(0, 1, when={"c": "a"}),
}
DEFINITION = Definition(Space(SPACE), maximize=("y",))
POINT = {"x": 0.5, "n": 3, "c": "b", "o": "low"}
CONSTRAINTS = [
    "1 <= x * n ** 2 % 3 <= max(w, 2e1) / -sqrt(x)",
    'c in ["a", None] or not (o >= "high" and `n` != 2)',
    "count(x > 0, n in (1, 2), c == 'b') == 2 ** 1",
    "y <= 1 / 3 and 2 < z",
]
CSV = "trial;x;n;c;o;w;y;note\n1;1,5;2;a;low;45%;>3;hi\n;2;3;b;high;;failed;\n;1.000,5;4;b;low;;7;'=1\n"
BETWEEN_PARTS = b"\n--part--\n"


def read_constraint(data: bytes) -> None:
    text = data.decode(errors="ignore")
    with suppress(bo.Error):
        Definition(DEFINITION.space, maximize=("y",), outcome_constraints=(text,))
    for rule in constraints.parse(text, DEFINITION.space):
        rule.holds(POINT)


def read_sheet(content: bytes) -> None:
    """Into a study that exists, and as a new one."""
    with suppress(bo.Error):
        reconcile(Sheet(table.read(content, entries.names(DEFINITION)), Options()), DEFINITION)
    sheet = Sheet(table.read(content, ["y"]), Options(maximize=("y",)), is_new=True)
    reconcile(sheet, inference.definition(sheet))


def reconcile(sheet: Sheet, definition: Definition) -> None:
    reconciling.changes(definition, entries.read(sheet, definition, 0), [], [], Past(list), "")


def read_spec(path: Path, content: bytes) -> None:
    """As far as a study's definition, through the arguments that the command passes on."""
    path.write_bytes(content)
    space, options = spec.read(str(path))
    with bo.connect(":memory:") as client:
        client.create_study("s", space, **options)


def read_archive(content: bytes) -> None:
    with bo.connect(":memory:") as client:
        archives.send(client._connection, "s", archives.parse(content))


def exported(file_format: str) -> bytes:
    study = bo.connect(":memory:").create_study("s", SPACE, maximize="y", constraints="x <= n + 8", seed=0)
    for value, trial in enumerate(study.ask_many(2)):
        study.tell(trial, value)
    return study.to_bytes(file_format)


def workbook_target() -> tuple[Callable[[bytes], None], list[bytes]]:
    """The XML is what varies, since a zip file with one byte changed only fails its checksum."""
    source = zipfile.ZipFile(io.BytesIO(exported("xlsx")))
    parts = {name: source.read(name) for name in source.namelist()}
    varied = [name for name in parts if "worksheets/sheet" in name or "sharedStrings" in name or "styles" in name]

    def read(data: bytes) -> None:
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            for name, content in (parts | dict(zip(varied, data.split(BETWEEN_PARTS), strict=False))).items():
                archive.writestr(name, content)
        read_sheet(packed.getvalue())

    return read, [BETWEEN_PARTS.join(parts[name] for name in varied)]


def target(name: str, folder: Path) -> tuple[Callable[[bytes], object], list[bytes]]:
    """The parser, and some valid inputs to start from."""
    match name:
        case "constraints":
            return read_constraint, [text.encode() for text in CONSTRAINTS]
        case "csv":
            return read_sheet, [CSV.encode(), exported("csv")]
        case "xlsx":
            return workbook_target()
        case "archive":
            return read_archive, [exported("json")]
        case "spec":
            return lambda data: read_spec(folder / "spec.toml", data), [spec.TEMPLATE.encode()]
    sys.exit(__doc__)


def main() -> None:
    program, name, *flags = sys.argv if len(sys.argv) > 1 else sys.exit(__doc__)
    folder = Path(tempfile.mkdtemp(prefix="bayesopt-fuzz-"))
    parse, seeds = target(name, folder)
    corpus = folder / "corpus"
    corpus.mkdir()
    for number, seed in enumerate(seeds):
        (corpus / str(number)).write_bytes(seed)

    def test(data: bytes) -> None:
        with suppress(bo.Error):
            parse(data)

    inputs = [] if any(Path(flag).is_file() for flag in flags) else [str(corpus)]
    atheris.Setup([program, f"-timeout={HANG_SECONDS}", f"-artifact_prefix={folder}/", *flags, *inputs], test)
    atheris.Fuzz()


if __name__ == "__main__":
    main()

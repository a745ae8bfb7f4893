"""Makes, in dist, a conda package and an archive that needs nothing else."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
DIST = ROOT / "dist"
LINKED = """libgcc libstdcxx qt6-main qt6-charts libboost capnproto libarrow libparquet icu pcre2 openssl lz4-c xxhash
zstd snappy liblzf libarchive simdjson tomlplusplus"""
USED = ["python 3.13.*", "cloudpickle", "numpy", "pandas <3", "pyarrow", "python-pptx", "sqlglot 28.10.*", "ffmpeg"]
FONTS = ["font-ttf-opensans", "font-ttf-source-code-pro"]
FOR_DEVELOPERS = ("include", "share/doc", "share/man", "lib/cmake", "lib/pkgconfig")


def installed(prefix: Path) -> dict[str, dict[str, str]]:
    records = (json.loads(path.read_text()) for path in prefix.glob("conda-meta/*.json"))
    return {record["name"]: record for record in records}


def conda_package(version: str, scratch: Path) -> None:
    built = installed(ROOT / ".env")
    needs = [f"{name} {built[name]['version']}.*" for name in LINKED.split()] + USED + FONTS
    recipe = scratch / "recipe.yaml"
    recipe.write_text((HERE / "recipe.yaml").read_text() + "".join(f"    - {need}\n" for need in needs))
    channel = scratch / "channel"  # not yet in dist, since micromamba cannot read a channel whose path has a space
    command = ["rattler-build", "build", "--recipe", str(recipe), "--output-dir", str(channel), "--test", "skip"]
    variables = os.environ | {"CROSSINGS_VERSION": version, "CROSSINGS_ROOT": str(ROOT)}
    subprocess.run([*command, "--package-format", "conda:3"], env=variables, check=True)
    for part in ("linux-64", "noarch"):
        shutil.copytree(channel / part, DIST / part)


def archive(version: str, scratch: Path) -> None:
    prefix = scratch / f"crossings-{version}"
    tool = next(filter(shutil.which, ("micromamba", "mamba", "conda")))
    channels = ["--override-channels", "-c", (scratch / "channel").as_uri(), "-c", "conda-forge"]
    subprocess.run([tool, "create", "--yes", "--quiet", "--prefix", prefix, *channels, "crossings"], check=True)
    for name, record in installed(prefix).items():
        target = prefix / "share" / "licenses" / name
        if (texts := Path(record["extracted_package_dir"]) / "info" / "licenses").is_dir():
            shutil.copytree(texts, target, dirs_exist_ok=True)
        target.mkdir(parents=True, exist_ok=True)
        (target / "ABOUT").write_text(f"{name} {record['version']}, from conda-forge: {record.get('license')}\n")
    for folder in (*FOR_DEVELOPERS, "conda-meta"):
        shutil.rmtree(prefix / folder, ignore_errors=True)
    (prefix / "conda-meta").mkdir()  # by which the program knows that its Python is beside it
    shutil.copy(HERE / "launch", prefix / "crossings")
    shutil.copy(HERE / "fonts.conf", prefix / "share" / "crossings")
    made = DIST / f"{prefix.name}-linux-x86_64.tar.gz"
    subprocess.run(["tar", "-I", "gzip -1", "--exclude=*.a", "-cf", made, "-C", scratch, prefix.name], check=True)
    print(made, *DIST.glob("linux-64/*.conda"), sep="\n")


def main() -> None:
    said = subprocess.run([ROOT / "build" / "crossings", "--version"], capture_output=True, text=True, check=True)
    shutil.rmtree(DIST, ignore_errors=True)
    with tempfile.TemporaryDirectory() as scratch:
        conda_package(version := said.stdout.split()[-1], Path(scratch))
        archive(version, Path(scratch))


if __name__ == "__main__":
    main()

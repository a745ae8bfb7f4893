import importlib
import os
import sys

from crossings.engine import Engine

py_files: list[str] = []


class SparkFiles:
    _root = ""

    @classmethod
    def get(cls, filename: str) -> str:
        return os.path.join(cls._root, filename)

    @classmethod
    def getRootDirectory(cls) -> str:
        return cls._root


def make_root(link: Engine) -> str:
    SparkFiles._root = os.path.join(link.scratch, "files")
    os.makedirs(SparkFiles._root, exist_ok=True)
    return SparkFiles._root


def add_file(link: Engine, path: str, recursive: bool = False) -> str:
    import shutil

    source = os.path.normpath(os.fspath(path).removeprefix("file://"))
    target = os.path.join(make_root(link), os.path.basename(source))
    if recursive and os.path.isdir(source):
        shutil.copytree(source, target, dirs_exist_ok=True)
    else:
        shutil.copyfile(source, target)
    return target


def add_py_file(link: Engine, path: str) -> None:
    put_on_path([add_file(link, path)])


def put_on_path(added: list[str]) -> None:
    for path in added:
        if path not in py_files:
            py_files.append(path)
            sys.path.insert(1, os.path.dirname(path) if path.endswith(".py") else path)
            importlib.invalidate_caches()

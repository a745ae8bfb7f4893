"""The closure inspector."""

import pytest


def captures(run):
    return {capture["path"]: capture["bytes"] for capture in run.report["closures"][0]["captures"]}


def test_shared_object_counts_once_and_a_cycle_ends(crossings):
    run = crossings.code("""
        class Box: pass
        box = Box()
        box.first = box.second = "x" * 100_000
        box.parts = [Box(), "y" * 50_000]
        box.parts[0].owner = box
        sc.range(1).foreach(lambda n: box)
    """)

    sizes = captures(run)
    assert sizes["box.first"] > 100_000 > 100 > sizes["box.second"]
    assert sizes["box.parts[1]"] > 50_000 > 2000 > sizes["box.parts[0]"]
    assert run.report["closures"][0]["bytes"] == pytest.approx(150_000, rel=0.02)


def test_inspecting_runs_no_user_code_again(crossings):
    run = crossings.code("""
        class Loud:
            def __getstate__(self):
                print("getstate")
                return {"kept": "x" * 5000}
        class Louder(list):
            def __reduce_ex__(self, protocol):
                print("reduce")
                return list, (), None, iter(["y" * 7000])
            def __len__(self):
                print("len")
        one, two = Loud(), Louder()
        print(sc.range(1).map(lambda n: len(one.kept) + len(two[0])).sum())
    """)

    assert sorted(run.out.split()) == ["12000", "getstate", "reduce"]
    assert captures(run)["one.kept"] > 5000
    assert captures(run)["two"] > 7000


@pytest.mark.parametrize(
    ("setup", "path"),
    [
        ("held = {'a': [0, (lock,)]}", "held['a'][1][0]"),
        ("held = dict.fromkeys(range(10**6)); held[777] = lock", "held[777]"),
        ("class Slim: __slots__ = ('a', 'b')\nheld = Slim(); held.b = lock", "held.b"),
        ("class Owner: guard = lock\nheld = Owner()", "type(held).guard"),
        ("import collections; held = collections.defaultdict(list, k=[lock])", "held['k'][0]"),
        ("def held(n, default=lock): pass", "default"),
        ("held = lock\nfor _ in range(30): held = [held]", "held" + "[0]" * 30),
    ],
)
def test_path_to_the_culprit(crossings, setup, path):
    run = crossings.code(
        f"import threading; lock = threading.Lock()\n{setup}\nr = sc.range(1).map(lambda n: held)\nr.sum()"
    )

    finding = run.findings()["not-serializable"]
    assert f" {path} is a _thread.lock" in finding["message"]
    assert finding["line"] == run.report["error"]["line"] == 4 + setup.count("\n")

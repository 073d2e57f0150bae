#!/usr/bin/env python3
"""Gives pondwatch files at and just past each limit, under a cap of 1 GB and 30 s, and prints its time and memory.

Usage: tests/bench/limits/run.py. It needs GNU time. PONDWATCH_EXE names another executable than build/pondwatch.
"""
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Callable

ROOT = Path(__file__).resolve().parents[3]
EXE = os.environ.get("PONDWATCH_EXE", str(ROOT / "build/pondwatch"))
FARM = '[farm]\nid = "f"\n'
POND = '[[ponds]]\nid = "p{0}"\nspecies = "whiteleg_shrimp"\n'
DEVICES = """meals = ["06:00", "18:00"]
[[probes]]\npond = "p{0}"\nmodel = "renke-rs-ldo"\nport = "/dev/p{0}"
[[sources]]\npond = "p{0}"\ntopic = "tele/p{0}/SENSOR"\nformat = "tasmota"
[[feeders]]\npond = "p{0}"\ngrams_per_second = 9\noutput = "modbus"\nport = "/dev/f{0}"\ncoil = 0\ntimer = "none"
"""
CONTACT = '[[notify.contacts]]\nname = "c{0}"\nntfy = "http://127.0.0.1:9/c{0}"\n'
WILDCARD = '[[sources]]\npond = "p0"\ntopic = "tele/p{0}/+"\nformat = "tasmota"\n'


def times(pattern: str, count: int) -> str:
    return "".join(pattern.format(number) for number in range(count))


def padded(start: str, letter: str, end: str, size: int) -> str:
    return start + letter * (size - len(start + end)) + end


def tables(count: int) -> str:
    """The slowest kind: each of the later keys is looked for among all tables of the earlier ones."""
    return times("t{0}.a = 1\n", count // 2) + times(f"t{count // 2 - 1}.b{{0}} = 1\n", count - count // 2)


def model(kind: str, values: str) -> str:
    """Of 7 values and the given ones. It is whole but for its checksum, so all of it is parsed."""
    return f'{{"format":"pondwatch-model","version":1,"kind":"{kind}","checksum":"","a":0,"b":0,"payload":[{values}]}}'


def measure(work: Path, label: str, arguments: list[str]) -> None:
    capped = ["bash", "-c", 'ulimit -v 1000000; exec timeout 30 "$@"', "-", EXE, *arguments]
    done = subprocess.run(["/usr/bin/time", "-o", "time", "-f", "%U %S %M", *capped], cwd=work, capture_output=True)
    user, system, kilobytes = map(float, (work / "time").read_text().split()[-3:])
    said = done.stderr.decode().splitlines()[-1][-100:] if done.returncode and done.stderr else ""
    print(f"{label}: exit {done.returncode}, {user + system:.2f} s, {kilobytes / 1000:.0f} MB. {said}", flush=True)


def main(work: Path) -> None:
    def limit(name: str, most: int, file: str, make: Callable[[int], str], arguments: list[str]) -> None:
        (work / "farm.toml").write_text(FARM + POND.format(0))
        for count in (most, most + 1):
            (work / file).write_text(make(count))
            measure(work, f"{name}, {count}", arguments)
        (work / file).unlink()

    def config(name: str, most: int, make: Callable[[int], str]) -> None:
        limit(name, most, "farm.toml", make, ["check", "--config", "farm.toml"])

    one_pond = FARM + POND.format(0)
    config("config bytes", 8 << 20, lambda n: padded(one_pond, "\n", "", n))
    config("key parts", 16, lambda n: "a." * (n - 1) + "a = 1")
    config("brackets", 16, lambda n: "a = " + "[" * n + "]" * n)
    config("tables", 100_000, tables)
    config("values", 500_000, lambda n: times("k{0} = 1\n", n))
    config("ponds", 20_000, lambda n: FARM + times(POND, n))
    config("ponds with devices", 20_000, lambda n: FARM + times(POND + DEVICES, n))
    config("contacts", 1000, lambda n: one_pond + times(CONTACT, n))
    config("wildcard sources", 1000, lambda n: one_pond + times(WILDCARD, n))
    config("meals", 2000, lambda n: one_pond + f"meals = {[f'06:{i // 60:02}:{i % 60:02}' for i in range(n)]}")
    species = f"[species.whiteleg_shrimp]\nsurvival = []\nfeed_table = [{times('[{0}, 3],', 2000)}]\n"
    config("ponds of 2000 rows", 500, lambda n: FARM + species + times(POND, n))
    config("species", 200, lambda n: one_pond + times('[species.s{0}]\nlike = "nile_tilapia"\n', n))
    config("programmes", 2000, lambda n: one_pond + times('[[programmes.p{0}]]\nmeals = ["06:00"]\n', n))

    for kind, mib, values in (("bloom", 16, 1_000_000), ("grounds", 32, 6_500_000)):
        predict = ["predict", kind, str(ROOT / "docs/examples/grounds_next.csv"), "--model", "model.json"]
        around_a_text = len(model(kind, '""'))
        limit(f"{kind} bytes", mib << 20, "model.json",
              lambda n: model(kind, '"' + "x" * (n - around_a_text) + '"'), predict)
        limit(f"{kind} values", values, "model.json", lambda n: model(kind, "0.5," * (n - 8) + "0"), predict)
    (work / "data").mkdir(exist_ok=True)
    limit("accounts values", 100_000, "data/accounts.json", lambda n: '{"accounts":[' + "0," * (n - 2) + "0]}",
          ["user", "list", "--config", "farm.toml"])


with tempfile.TemporaryDirectory() as folder:
    main(Path(folder))

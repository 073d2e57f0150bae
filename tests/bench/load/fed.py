"""Measures a large farm's memory with every pond at the end of a crop, and what a burst of records costs.

    python3 -B tests/bench/load/fed.py build/pondwatch
"""
import argparse
import itertools
import json
import math
import os
import random
import signal
import sqlite3
import subprocess
import tempfile
import threading
import time
import urllib.request
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from past import CROP_DAYS, DAY, stamp
from rig import Broker, Client, Pondwatch, Program, wait_until

MEAL_GAP = DAY // 4
SAMPLE = 120
PATIENCE = 3600
Json = dict[str, Any]


def weight_g(day: float) -> float:
    return round(2 + 0.17 * day, 2)


def meal_g(day: float) -> int:
    """About what the table gives 100,000 shrimp."""
    return round(2750 * weight_g(day) ** 0.58)


def crop_records(stocked: int) -> Iterator[tuple[int, str, str]]:
    """Each record's time, its type, and SQL for its fields. Values and ids differ, or they would pack too well."""
    yield stocked, "stocking", f"'count', 100000, 'mean_weight_g', {weight_g(0)}"
    for day in range(CROP_DAYS):
        for meal in range(4):
            at = stocked + day * DAY + meal * MEAL_GAP + MEAL_GAP // 2
            yield at, "tray", "'leftover_pct', abs(random() % 11)"
        yield at + 60, "mortality", "'count', abs(random() % 40)"
        if day % 7 == 6:
            yield at + 120, "weighing", f"'mean_weight_g', {weight_g(day)} + random() % 10 / 100.0"


def write_past(database: Path, ponds: int, next_meal: int) -> None:
    """Straight into the tables, as living through a crop would take too long."""
    stocked = next_meal - CROP_DAYS * DAY - MEAL_GAP // 4
    with closing(sqlite3.connect(database)) as sql:
        sql.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -500000;"
                          "CREATE TEMP TABLE ponds (pond TEXT PRIMARY KEY) WITHOUT ROWID;"
                          "CREATE TEMP TABLE entries (at, stamp, type);"
                          "CREATE TEMP TABLE slots (at, name, stamp, expires, grams, weight)")
        sql.executemany("INSERT INTO ponds VALUES (?)", [(f"p{pond}",) for pond in range(ponds)])
        for at, kind, fields in crop_records(stocked):
            sql.execute(f"""
                WITH ids AS MATERIALIZED (SELECT pond, ?4 || lower(hex(randomblob(12))) AS id FROM ponds)
                INSERT INTO records (pond, id, received, verdict, question, json)
                SELECT pond, id, ?1 * 1000 + abs(random() % 9000), 'accepted', '',
                       json_object('id', id, 'time', ?2, 'by', 'Lakshmi', 'type', ?3, {fields}) FROM ids""",
                        (at, stamp(at), kind, f"{at:x}"))
        for meal in range(CROP_DAYS * 4):
            at = next_meal - CROP_DAYS * DAY + meal * MEAL_GAP
            sql.execute("""
                WITH meal AS MATERIALIZED (SELECT pond, pond || ?2 AS id, ?5 + random() % 500 AS grams FROM ponds)
                INSERT INTO meals (pond, id, time, command_json, result_json)
                SELECT pond, id, ?1 * 1000,
                       json_object('id', id, 'time', ?3, 'expires', ?4, 'amount_g', grams, 'basis', 'model',
                                   'table_g', ?5, 'predicted_g', grams / 1.05,
                                   'adjustments', json_array(json_object('reason', 'tray_empty', 'factor', 1.05)),
                                   'inputs', json_object('count', 98000 + random() % 900, 'mean_weight_g', ?6,
                                                         'temperature_c', 28 + random() % 9999 / 9999.0,
                                                         'do_mg_l', 7 + random() % 9999 / 9999.0, 'day_share', 0.25)),
                       json_object('id', id, 'status', 'dispensed', 'dispensed_g', grams + random() % 90) FROM meal""",
                        (at, stamp(at, "-%Y%m%d-%H%M%S"), stamp(at), stamp(at + 900), meal_g(meal / 4),
                         weight_g(meal / 4)))
        newest = int(time.time()) // SAMPLE * SAMPLE
        for at in range(newest - 50 * 3600, newest + 1, SAMPLE):
            wave = round(10000 * math.sin(at * math.tau / DAY))
            sql.execute("""
                INSERT INTO samples (time, pond, temperature_c_count, temperature_c_sum, do_mg_l_count, do_mg_l_sum,
                                     ph_count, ph_sum, salinity_ppt_count, salinity_ppt_sum,
                                     tan_mg_l_count, tan_mg_l_sum)
                SELECT ?1 * 1000, pond, 1, 280000 + ?2, 1, 75000 + ?2 + random() % 999, 1, 79000 + ?2 / 10, 0, 0, 0, 0
                FROM ponds""", (at, wave))
        for quantity, value in ("temperature_c", 280000), ("do_mg_l", 75000), ("ph", 79000):
            sql.execute("INSERT INTO probes (pond, sensor, quantity, value, time, usual_gap, unchanged_for, fine) "
                        "SELECT pond, 'sonde-1', ?, ?, unixepoch() * 1000, 30000, 0, 1 FROM ponds", (quantity, value))
        sql.commit()
        sql.execute("PRAGMA journal_mode = WAL")


def fed_farm(bench: SimpleNamespace, ponds: int, next_meal: int) -> Pondwatch:
    """Stopped, with its session waiting in the broker."""
    daemon = Pondwatch(bench, ponds)
    daemon.subscribe()
    daemon.program.stop()
    meals = json.dumps(sorted(stamp(next_meal + meal * MEAL_GAP, "%H:%M:%S") for meal in range(4)))
    config = daemon.folder / "farm.toml"
    config.write_text(config.read_text().replace("[[ponds]]\n", f"[[ponds]]\nmeals = {meals}\n")
                      + "[storage]\nmax_size_mb = 50000\n"
                      "[feeding]\nexpires_minutes = 120\n")  # The meal waits while the past is written and read.
    write_past(daemon.folder / "data/pondwatch.db", ponds, next_meal)
    return daemon


def topic(daemon: Pondwatch, pond: str, channel: str) -> str:
    return f"pondwatch/{daemon.farm}/{pond}/{channel}"


def memory_rows(bench: SimpleNamespace, ponds: int) -> Iterator[list[str]]:
    daemon = fed_farm(bench, ponds, int(time.time()))
    orders, receipts, states = (Client(bench.broker, topic(daemon, "+", name)) for name in ("feed", "receipt", "state"))
    sensors, people = Client(bench.broker), Client(bench.broker)
    began = 0.0

    def row(phase: str) -> list[str]:
        nonlocal began
        figures = f"{daemon.program.peak_mb():.0f} MB, {daemon.program.cpu_seconds() - began:.0f} s of CPU"
        Path(f"/proc/{daemon.program.process.pid}/clear_refs").write_text("5")  # Resets the peak.
        began = daemon.program.cpu_seconds()
        return [f"{ponds:,} fed ponds: {phase}", figures]

    def await_forecasts() -> None:
        forecast: set[str] = set()
        states.heard.clear()
        deadline = time.monotonic() + PATIENCE
        while len(forecast) < ponds:
            assert time.monotonic() < deadline, "not every pond is forecast"
            time.sleep(1)
            while states.heard:
                _, name, state = states.heard.pop()
                if json.loads(state)["outlook"]:
                    forecast.add(name)

    def fed() -> list[tuple[str, Json]]:
        time.sleep(1)
        heard = {name: json.loads(order) for _, name, order in orders.heard}
        return [(name, order) for name, order in heard.items() if order["amount_g"] > 0]

    def keep_reporting() -> None:
        with suppress(ConnectionError):  # It ends with the broker.
            daemon.sensors.report(sensors, 4 * PATIENCE)

    threading.Thread(target=keep_reporting, daemon=True).start()
    seen = len(bench.broker.lines)
    daemon.program = Program(daemon.command)  # It may take longer than start() waits.
    bench.cleanup.callback(daemon.program.stop)
    wait_until(lambda: any(daemon.filter in line for _, line in bench.broker.lines[seen:]), "the start", PATIENCE)
    yield row("a restart, until it listens")
    wait_until(lambda: len(fed()) == ponds, "every pond's meal", PATIENCE)
    people.publish([(f"{name}/result", json.dumps({"id": order["id"], "status": "dispensed",
                                                   "dispensed_g": order["amount_g"]})) for name, order in fed()])
    people.publish([(topic(daemon, f"p{pond}", "record"), '{"id":"last","type":"tray","leftover_pct":5}')
                    for pond in range(ponds)])
    wait_until(lambda: len(receipts.heard) >= ponds, "every tray's receipt", PATIENCE)
    await_forecasts()
    yield row("the readings that waited, then a meal, its results and its trays in all at once")
    daemon.program.process.send_signal(signal.SIGHUP)
    daemon.program.await_line("the new config is in use")
    await_forecasts()
    yield row("a reload, and the next sample")
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for _ in range(3):
        with opener.open(f"http://{daemon.http}/api/overview") as answer:
            answer.read()
    yield row("the dashboard's overview, three times")
    daemon.program.stop()


BURSTS: dict[str, Json] = {
    "lab": {"type": "lab", "values": {"tan_mg_l": 0.2, "chlorophyll": 40}},
    "reading": {"type": "reading", "values": {"do_mg_l": 6.5}},
    "tray": {"type": "tray", "leftover_pct": 5},
    "mortality": {"type": "mortality", "count": 1},
    "meal": {"type": "meal", "feed_g": 9000},
    "weighing": {"type": "weighing", "mean_weight_g": 10},
}
KINDS = [*BURSTS, "mixed"]


def burst(kind: str, dating: str, count: int, now: int) -> list[Json]:
    """Dated ones are spread over the last 30 days."""
    times = [now - 30 * DAY + number * 30 * DAY // count for number in range(count)]
    if dating in ("newest first", "shuffled"):
        times.reverse()
    if dating == "shuffled":
        random.Random(1).shuffle(times)
    bodies = itertools.cycle(BURSTS.values() if kind == "mixed" else [BURSTS[kind]])
    records = [{"id": f"r{number}", "time": stamp(now if dating == "now" else at), **next(bodies)}
               for number, at in enumerate(times)]
    if dating == "corrected":
        records[count // 2:] = [{**old, "id": f"c{old['id']}", "corrects": old["id"]} for old in records[:count // 2]]
    return records


def replay_seconds(options: argparse.Namespace, config: Path, records: list[Json], now: int) -> float:
    """CPU time of the daemon's engine on virtual time, with its database in memory."""
    stocking = {"id": "s", "type": "stocking", "count": 100000, "mean_weight_g": 10, "time": stamp(now - 40 * DAY)}
    lines = [{"time": stamp(at), "topic": "pondwatch/farm/p1/record", "payload": record}
             for at, record in [(now - 3 * DAY, stocking)] + [(now, record) for record in records]]
    before = sum(os.times()[2:4])
    printed = subprocess.run([options.pondwatch, "replay", "--messages", "-", "--config", config], check=True,
                             input="".join(json.dumps(line) + "\n" for line in lines + [{"time": stamp(now + 60)}]),
                             text=True, capture_output=True).stdout
    assert printed.count('"verdict":"accepted"') == len(lines), "not every record was accepted"
    return sum(os.times()[2:4]) - before


def burst_rows(options: argparse.Namespace, folder: Path) -> Iterator[list[str]]:
    config = folder / "burst.toml"
    config.write_text('[farm]\nid = "farm"\n[[ponds]]\nid = "p1"\nspecies = "whiteleg_shrimp"\n'
                      'meals = ["06:00", "10:00", "14:00", "18:00"]\n'
                      + (f'[bloom]\nmodel = "{options.bloom}"\n' if options.bloom else ""))
    now = int(time.time()) // DAY * DAY + DAY // 2
    idle = replay_seconds(options, config, [], now)
    for kind, dating in itertools.product(options.kinds, ("now", "oldest first", "newest first", "shuffled",
                                                          "corrected")):
        seconds = (replay_seconds(options, config, burst(kind, dating, count, now), now) for count in options.counts)
        yield [f"{' / '.join(f'{count:,}' for count in options.counts)} {kind} records, {dating}",
               " / ".join(f"{max(spent - idle, 0):.2f}" for spent in seconds) + " s"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pondwatch", type=lambda text: Path(text).resolve())
    parser.add_argument("--rows", nargs="+", choices=["memory", "bursts"], default=["memory", "bursts"])
    parser.add_argument("--ponds", type=int, default=10_000, help="for memory; each takes 0.5 MB in TMPDIR")
    parser.add_argument("--counts", type=int, nargs="+", default=[120, 1200, 12000], help="of records in a burst")
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=KINDS)
    parser.add_argument("--bloom", type=lambda text: Path(text).resolve(), help="a bloom model for the bursts")
    options = parser.parse_args()

    with ExitStack() as cleanup:
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="pondwatch-fed-"))).resolve()
        rows = [burst_rows(options, folder)] if "bursts" in options.rows else []
        if "memory" in options.rows:
            broker = Broker(folder)
            cleanup.callback(broker.stop)
            bench = SimpleNamespace(options=options, folder=folder, broker=broker, cleanup=cleanup,
                                    numbers=itertools.count(1))
            rows.append(memory_rows(bench, options.ponds))
        print("| Measure | pondwatch |\n|---|---|", flush=True)
        for row in itertools.chain(*rows):
            print("| " + " | ".join(row) + " |", flush=True)


if __name__ == "__main__":
    main()

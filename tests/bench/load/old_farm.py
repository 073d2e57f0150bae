"""The rows of measure.py whose farm has a past: alarms while the daemon is busy, and what a day writes."""
import json
import math
import signal
import subprocess
import threading
import time
from statistics import median

import past
from rig import FARM_PONDS, Client, Pondwatch, wait_until

YEARS = 10
ALARMS = 200
IMPORTED_ROWS = 500_000
LAB_RECORDS = 1200


def old_farm(bench, spare_ponds, days, sample_days):
    """Its spare ponds have no past."""
    daemon = Pondwatch(bench, FARM_PONDS + spare_ponds)
    daemon.sensors.ponds = FARM_PONDS
    daemon.subscribe()
    Client(bench.broker).publish(daemon.sensors.backlog(720, 120))
    wait_until(lambda: daemon.progress() == FARM_PONDS * 720, "the history to be confirmed")
    daemon.program.stop()
    past.add_books(daemon.database, FARM_PONDS, days)
    past.add_water(daemon.database, days, sample_days, 7)
    subprocess.run(["sync", daemon.database], check=True)
    daemon.subscribe()
    return daemon


class Chores:
    """Each method returns when its chore is over."""

    def __init__(self, bench, daemon):
        self.bench, self.daemon, self.rounds = bench, daemon, 0
        self.records = Client(bench.broker, f"pondwatch/{daemon.farm}/+/receipt")
        self.log = daemon.folder / "log.csv"
        first = int(time.time()) - 3000 * past.DAY
        self.log.write_text("time,do_mg_l,temperature_c\n" + "".join(
            f"{past.stamp(first + row * 60)},{6 + row % 9 / 10},28.{row % 7}\n" for row in range(IMPORTED_ROWS)))

    def command(self, *words):
        subprocess.run([self.bench.options.pondwatch, *words, "--config", self.daemon.config], check=True,
                       capture_output=True)

    def backup(self):
        file = self.daemon.folder / "by-hand.backup"
        self.command("backup", file)
        file.unlink()

    def import_log(self):
        self.rounds += 1
        self.command("import", self.log, "--pond", f"p{self.rounds % FARM_PONDS}")

    def reload(self):
        asked = time.monotonic()
        self.daemon.program.process.send_signal(signal.SIGHUP)
        self.daemon.program.await_line("config is in use", asked)
        time.sleep(0.2)  # The books are read again meanwhile.

    def lab_burst(self):
        self.rounds += 1
        answered = len(self.records.heard)
        self.records.publish([(f"pondwatch/{self.daemon.farm}/p1/record", json.dumps(
            {"id": f"lab-{self.rounds}-{number}", "type": "lab", "values": {"secchi_cm": 30, "tan_mg_l": 0.1}}))
            for number in range(LAB_RECORDS)])
        wait_until(lambda: len(self.records.heard) >= answered + LAB_RECORDS, "the receipts")

    def named(self):
        return {"a backup": self.backup, f"an import of {IMPORTED_ROWS:,} rows": self.import_log,
                "a reload": self.reload, f"a burst of {LAB_RECORDS:,} lab records": self.lab_burst}


def alarm_delays_ms(bench, daemon, chore, ponds):
    """The chore is repeated for as long as the alarms take. Each is in a pond of its own, as it takes long to clear."""
    client, sent, done = Client(bench.broker), {}, threading.Event()

    def repeat():
        while not done.is_set():
            chore()

    worker = threading.Thread(target=repeat)
    worker.start()
    for pond in ponds:
        time.sleep(0.05)
        sent[f"p{pond}"] = time.monotonic()
        client.publish([daemon.sensors.reading(pond % FARM_PONDS, time.time()),
                        daemon.sensors.reading(pond, time.time(), oxygen=2)])
    wait_until(lambda: sent.keys() <= daemon.alarms().keys(), "every alarm")
    if not worker.is_alive():
        raise RuntimeError("the chore failed")
    done.set()
    worker.join()
    heard = daemon.alarms()
    return sorted((heard[pond] - at) * 1000 for pond, at in sent.items())


def busy_rows(bench):
    for number in range(4):
        daemon = old_farm(bench, ALARMS, YEARS * 365, 90)
        name, chore = list(Chores(bench, daemon).named().items())[number]
        delays = alarm_delays_ms(bench, daemon, chore, range(FARM_PONDS, FARM_PONDS + ALARMS))
        daemon.remove()
        yield [f"Reading to alert during {name}", f"median {median(delays):.1f} ms, 99% under "
               f"{delays[math.ceil(ALARMS * 0.99) - 1]:.1f} ms, all under {delays[-1]:.1f} ms"]
    daemon = old_farm(bench, 0, YEARS * 365, 90)
    for chore in Chores(bench, daemon).named().values():
        chore()
        daemon.sensors.report(Client(bench.broker), 10)
    yield [f"Memory, {FARM_PONDS} ponds, after each of those", f"{daemon.program.peak_mb():.1f} MB"]
    daemon.remove()


def day_rows(bench):
    """The measured hour holds one round of pruning, which drops an hour's readings, and a meal for every pond."""
    daemon = old_farm(bench, 0, 0, 7)
    client = Client(bench.broker)
    feeder = Client(bench.broker, f"pondwatch/{daemon.farm}/+/feed")
    meal = time.strftime("%H:%M", time.gmtime(time.time() + 1800))
    daemon.config.write_text(daemon.config.read_text().replace("species =", f'meals = ["{meal}"]\nspecies ='))
    daemon.program.stop()
    daemon.subscribe()
    daemon.sensors.report(client, 120)  # It prunes and syncs more often at first.
    before = daemon.program.figure("io", "write_bytes")
    answered = 0
    for _ in range(120):
        daemon.sensors.report(client, 30)
        orders, answered = feeder.heard[answered:], len(feeder.heard)
        client.publish([(topic + "/result", json.dumps({"id": order["id"], "status": "dispensed",
                                                        "dispensed_g": order["amount_g"]}))
                        for topic, order in ((topic, json.loads(payload)) for _, topic, payload in orders)])
    written = daemon.program.figure("io", "write_bytes") - before
    oldest_days = (time.time() - daemon.query(daemon.database, "SELECT min(time) FROM readings") / 1000) / past.DAY
    if answered < FARM_PONDS or oldest_days > 7.02:
        raise RuntimeError(f"{answered} meals were ordered, and the oldest reading is {oldest_days} days old")
    daemon.remove()
    yield [f"Written to disk, {FARM_PONDS} ponds, pruning included", f"{written * 24 / 1e6:.0f} MB a day"]

"""Cuts the power of a running farm again and again. tests/boot/run prepares the system and starts this."""
import argparse
import os
import random
import sys
import threading
import time
from collections import Counter
from pathlib import Path

import checks
import devices
import farm
from machine import Disk, Failure, Machine, wait_until
from traffic import Traffic

# What a cut follows, and by how many seconds at most: the moments just after a promise, or in the middle of a meal.
MOMENTS = [("telemetry/ack", 0.01), ("receipt", 0.01), ("feed", 0.05), ("motor on", 0.01), ("motor on", 1.5),
           ("motor off", 0.05), ("feed/result", 0.5)]
# Mosquitto saves its queue each minute, so after the longer runs it brings old messages back.
SECONDS_BETWEEN_CUTS = (0, 60)


class Trial:
    def __init__(self, debian: Path, accelerator: str) -> None:
        self.began = time.monotonic()
        self.awaited = ""
        self.happened = threading.Event()
        self.relays = devices.RelayBoard(self.notice)
        devices.serve("probe.socket", devices.oxygen_probe)
        devices.serve("relays.socket", self.relays.answer)
        self.machine = Machine(debian, accelerator, ["probe.socket", "relays.socket"])
        self.card, self.spare_card, self.stick = Disk("card"), Disk("spare"), Disk("BACKUP")
        self.card.format(debian)
        self.stick.format()

    def say(self, text: str) -> None:
        print(f"{time.monotonic() - self.began:5.0f} s  {text}", flush=True)

    def notice(self, event: str) -> None:
        if event == self.awaited:
            self.happened.set()

    def await_event(self, event: str) -> None:
        self.awaited = event
        self.happened.clear()
        if not self.happened.wait(300):
            raise Failure(f"waited in vain for the next '{event}'")

    def install(self) -> None:
        self.machine.power_on([self.card])
        self.machine.await_login()
        farm.install_package(self.machine)
        self.machine.cut_power()
        self.spare_card.copy_from(self.card)
        self.say("installed")

    def set_up(self) -> None:
        self.machine.power_on([self.card, self.stick])
        self.machine.await_startup()
        farm.set_up_farm(self.machine)
        self.traffic = Traffic(self.machine.broker_port, farm.passwords(self.machine), self.notice)
        for pond in farm.FED_PONDS:
            self.traffic.send_record(pond, {"id": f"stock-{pond}", "type": "stocking", "count": 100000,
                                            "mean_weight_g": 10})
        wait_until(lambda: not self.traffic.unconfirmed, "the stockings' receipts")
        self.traffic.start_stream(farm.FED_PONDS)
        self.await_event("motor on")
        self.say("set up and feeding")

    def cut(self, event: str, delay: float) -> None:
        self.await_event(event)
        time.sleep(delay)
        self.machine.cut_power()

    def boot(self) -> None:
        """Touches nothing, so the services have to come up by themselves."""
        def probe_readings() -> int:
            with self.traffic.lock:
                return sum(key[0] == "probed" for key in self.traffic.readings)
        before, powered = probe_readings(), time.monotonic()
        self.machine.power_on([self.card, self.stick])
        self.await_event("receipt")
        self.say(f"the daemon answers {time.monotonic() - powered:.0f} s after the power came back")
        wait_until(lambda: probe_readings() > before, "a reading of the drivers")
        self.machine.await_startup()

    def check(self) -> None:
        checks.check_readings(self.machine, self.traffic)
        checks.check_records(self.machine, self.traffic)
        checks.check_orders(self.machine, self.traffic)
        checks.check_motors(self.machine, self.traffic, self.relays.runs)
        checks.check_alerts(self.machine)
        checks.check_services(self.machine)

    def finish(self) -> None:
        self.await_event("motor off")
        self.traffic.streaming = False
        self.traffic.send_reading("probed", "spare", 0, oxygen=2)
        alerts = self.traffic.alerts
        wait_until(lambda: any(alert["kind"] == "water" and alert["level"] == "severe" for alert in alerts),
                   "the alarm for low oxygen")
        wait_until(lambda: not self.traffic.unconfirmed, "everything to be confirmed")
        self.check()
        with self.traffic.lock:
            of_drivers = sum(key[0] == "probed" for key in self.traffic.confirmed_readings) - 1
            self.say(f"kept once: {len(self.traffic.confirmed_readings)} confirmed readings ({of_drivers} of the "
                     f"drivers) and {len(self.traffic.confirmed_records)} records")
            results = dict(Counter(result["status"] for result in self.traffic.results))
        self.say(f"none doubled: {len(self.relays.runs)} motor runs; the feeder answered {results}")

    def lose_the_card(self) -> None:
        """Meals go on after the backup, and are still open when the new box starts."""
        machine = self.machine
        machine.run('until [ -n "$(systemctl show -P ExecMainExitTimestamp pondwatch-backup)" ]; do sleep 5; done')
        checks.check_services(machine)
        machine.run("ls /media/usb/pondwatch-*.db")  # The timer's.
        self.save_journal("journal-of-lost-card.log")
        machine.run("systemctl stop pondwatch")  # So that the exports stand still.
        saved = checks.all_exports(machine)
        machine.run("pondwatch backup; systemctl start pondwatch")
        self.traffic.streaming = True
        self.cut("motor off", 1)
        machine.power_on([self.spare_card, self.stick])
        machine.await_startup()
        start_services = farm.restore(machine)
        restored = checks.all_exports(machine)
        checks.expect_none("exports differ when restored", [name for name in saved if saved[name] != restored[name]])
        self.say(f"restored on a blank box: {len(saved)} exports are identical")
        last_meal = self.relays.runs[-1]
        machine.run(start_services)
        self.await_event("motor on")
        self.await_event("receipt")
        self.say(f"feeding again, {self.relays.runs[-1].start - last_meal.start:.0f} s after the old box's last meal")
        self.await_event("motor off")
        checks.check_motors(machine, self.traffic, self.relays.runs)
        checks.check_alerts(machine)
        checks.check_services(machine)

    def save_journal(self, name: str) -> None:
        if self.machine.processes:
            Path(name).write_text(self.machine.attempt("journalctl --output short-precise").stdout)


def main() -> int:
    parser = argparse.ArgumentParser(prog="tests/boot/run PACKAGE.deb")
    parser.add_argument("debian", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("work", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--cuts", type=int, default=10)
    parser.add_argument("--accelerator", choices=["kvm", "tcg"], default="tcg",
                        help="kvm is faster, but on some hosts /dev/kvm opens and then cannot run a kernel")
    arguments = parser.parse_args()
    os.chdir(arguments.work)
    chance = random.Random(arguments.seed)
    moments = chance.sample(MOMENTS, len(MOMENTS))
    trial = Trial(arguments.debian, arguments.accelerator)
    try:
        trial.install()
        trial.set_up()
        for number in range(arguments.cuts):
            event, longest_delay = moments[number % len(moments)]
            delay = chance.uniform(0, longest_delay)
            time.sleep(chance.uniform(*SECONDS_BETWEEN_CUTS))
            trial.check()
            trial.cut(event, delay)
            trial.say(f"cut {number + 1}, {delay * 1000:.0f} ms after '{event}'")
            trial.boot()
        trial.finish()
        trial.lose_the_card()
        checks.check_that_denials_show(trial.machine)
    except Failure as failure:
        print(f"FAILED: {failure}\nThe logs and disks are in {arguments.work}", file=sys.stderr)
        return 1
    finally:
        trial.save_journal("journal.log")
        trial.machine.cut_power()
    trial.say(f"ok: {arguments.cuts} cuts and a restore")
    return 0


sys.exit(main())

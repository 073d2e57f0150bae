"""What has to be true after each boot. A check that finds otherwise raises Failure."""
import csv
import io
import re
from collections import Counter
from datetime import datetime

from devices import MotorRun
from farm import GRAMS_PER_SECOND, FED_PONDS, SERVICES
from machine import Failure, Machine
from traffic import Payload, Traffic

# The guest sets its clock to the second, and a motor starts a moment after its order was found to be in time.
CLOCK_SLACK_SECONDS = 3


def expect_none(what: str, found: list[object]) -> None:
    if found:
        raise Failure(f"{len(found)} {what}:\n" + "\n".join(map(str, found[:10])))


def export(machine: Machine, table: str) -> list[dict[str, str]]:
    return list(csv.DictReader(io.StringIO(machine.run(f"pondwatch export {table}"))))


def all_exports(machine: Machine) -> dict[str, str]:
    tables = ["readings", "samples", "alerts", "meals", "records", "crops --running"]
    return {table: machine.run(f"pondwatch export {table}") for table in tables}


def seconds_of(time: str) -> float:
    return datetime.fromisoformat(time).timestamp()


def check_readings(machine: Machine, traffic: Traffic) -> None:
    with traffic.lock:
        confirmed = {key: traffic.readings.get(key) for key in traffic.confirmed_readings}
    rows = [row for row in export(machine, "readings") if row["seq"]]
    keys = [(row["pond"], row["sensor"], row["boot"], int(row["seq"])) for row in rows]
    stored = dict(zip(keys, rows))
    expect_none("readings are stored twice", [key for key, count in Counter(keys).items() if count > 1])
    expect_none("confirmed readings are lost", [key for key in confirmed if key not in stored])
    expect_none("readings have changed", [
        (sent, stored[key]) for key, sent in confirmed.items()
        if sent and abs(float(stored[key]["do_mg_l"] or "inf") - sent["do_mg_l"]) > 0.006])


def check_records(machine: Machine, traffic: Traffic) -> None:
    with traffic.lock:
        confirmed = set(traffic.confirmed_records)
    stored = Counter(row["id"] for row in export(machine, "records"))
    expect_none("records were refused", [*traffic.refusals])
    expect_none("records are stored twice", [record for record, count in stored.items() if count > 1])
    expect_none("confirmed records are lost", [record for record in confirmed if record not in stored])


def stored_orders(machine: Machine) -> list[Payload]:
    return [row for row in export(machine, "meals") if float(row["amount_g"]) > 0]


def check_orders(machine: Machine, traffic: Traffic) -> None:
    published = list(traffic.orders)
    amounts = {order["id"]: float(order["amount_g"]) for order in stored_orders(machine)}
    expect_none("published meals are lost or changed",
                [order for order in published if amounts.get(order["id"]) != order["amount_g"]])


def check_motors(machine: Machine, traffic: Traffic, motor_runs: list[MotorRun]) -> None:
    """Each run of a motor needs a meal to itself, which was open at that time and asked for no less."""
    runs = list(motor_runs)
    # By time and not by id, so that a meal that was ordered anew under another id still counts once.
    meals = {(seconds_of(order["time"]), order["pond"]): order for order in stored_orders(machine) + traffic.orders}

    def permits(order: Payload, run: MotorRun) -> bool:
        opens = seconds_of(order["time"]) - CLOCK_SLACK_SECONDS
        closes = seconds_of(order["expires"]) + CLOCK_SLACK_SECONDS
        longest = float(order["amount_g"]) / GRAMS_PER_SECOND + 0.11  # The board counts in tenths.
        return order["pond"] == FED_PONDS[run.coil] and opens <= run.start <= closes and run.seconds <= longest

    unused = [meals[key] for key in sorted(meals)]
    for run in runs:
        # The latest, so that a meal that was never given cannot excuse a double of the next.
        fitting = [order for order in unused if permits(order, run)]
        if not fitting:
            raise Failure(f"{FED_PONDS[run.coil]} was fed twice, or without an order: {run}")
        unused.remove(fitting[-1])


def check_alerts(machine: Machine) -> None:
    """A cut may be reported as downtime, or as an interrupted meal, but never as damage."""
    expect_none("system alerts were raised", [
        (row["cause"], row["message"]) for row in export(machine, "alerts")
        if row["kind"] == "system" and row["cause"] not in ("downtime", "broker")])
    expect_none("files were set aside", [*machine.run("find /var/lib/pondwatch -name '*damaged*'").split()])


def check_services(machine: Machine) -> None:
    states = machine.run(f"systemctl show --property Id,SubState,NRestarts {' '.join(SERVICES)}").split("\n\n")
    expect_none("services are down, or were restarted",
                [state for state in states if not {"SubState=running", "NRestarts=0"} <= set(state.split())])
    expect_none("units have failed", [*machine.run("systemctl --failed --no-legend").splitlines()])
    # 435 is clone3, which systemd hides on purpose so that glibc uses clone, whose flags a filter can see.
    denial = re.compile(r" syscall=(?!435 )|Permission denied|Operation not permitted|Read-only file system")
    log = machine.run("journalctl --quiet --boot")
    expect_none("things were denied", [line for line in log.splitlines() if denial.search(line)])


def check_that_denials_show(machine: Machine) -> None:
    """Without this, check_services could pass for want of a log."""
    machine.attempt("systemd-run --wait -p SystemCallFilter=~chroot -p SystemCallErrorNumber=EPERM chroot / true")
    machine.run("journalctl --sync; journalctl --boot --grep 'comm=.chroot.* syscall='")

"""The sensors and the operator on the farm's network, and all that they have heard from the box."""
import itertools
import json
import math
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timezone
from typing import Any

import paho.mqtt.client as mqtt

from machine import wait_until

Payload = dict[str, Any]
ReadingId = tuple[str, str, str, int]  # Pond, sensor, boot and seq.

# More would leave an emulated processor no time to work off what has gathered during a boot.
READINGS_PER_SECOND = 3
READINGS_PER_RECORD = 7
# Longer than the daemon takes to confirm, so that little is resent except after a cut.
RESEND_SECONDS = 30


@dataclass
class Unconfirmed:
    client: mqtt.Client
    topic: str
    payload: Payload
    sent: float


class Traffic:
    """Sends each reading and record again until it is confirmed, and never after that."""

    def __init__(self, port: int, passwords: dict[str, str], notice: Callable[[str], None]) -> None:
        self.notice = notice
        self.lock = threading.RLock()
        self.unconfirmed: dict[ReadingId | str, Unconfirmed] = {}
        self.readings: dict[ReadingId, Payload] = {}  # With those of the box's own drivers.
        self.confirmed_readings: set[ReadingId] = set()
        self.confirmed_records: set[str] = set()
        self.refusals: list[Payload] = []
        self.orders: list[Payload] = []
        self.results: list[Payload] = []
        self.alerts: list[Payload] = []
        self.streaming = False  # It goes on while the box is off, as sensors with batteries do.
        self.sensor = mqtt.Client()
        self.operator = mqtt.Client()
        self.operator.on_connect = lambda client, *_: client.subscribe("pondwatch/north/#", qos=1)
        self.operator.on_message = lambda _client, _data, message: self.hear(message.topic, json.loads(message.payload))
        for name, client in (("sensor", self.sensor), ("operator", self.operator)):
            client.username_pw_set(name, passwords[name])
            client.reconnect_delay_set(1, 1)
            client.connect_async("127.0.0.1", port, keepalive=10)
            client.loop_start()
        threading.Thread(target=self.keep_resending, daemon=True).start()

    def hear(self, topic: str, payload: Payload) -> None:
        pond, _, channel = topic.removeprefix("pondwatch/north/").partition("/")
        with self.lock:
            if channel == "telemetry" and "do_mg_l" in payload:
                self.readings.setdefault((pond, payload["sensor"], payload["boot"], payload["seq"]), payload)
            elif channel == "telemetry/ack":
                for first, last in payload["stored"]:
                    for seq in range(first, last + 1):
                        self.confirmed_readings.add((pond, payload["sensor"], payload["boot"], seq))
                        self.unconfirmed.pop((pond, payload["sensor"], payload["boot"], seq), None)
            elif channel == "receipt":
                self.unconfirmed.pop(payload["id"], None)
                if payload["verdict"] in ("accepted", "duplicate"):
                    self.confirmed_records.add(payload["id"])
                else:
                    self.refusals.append(payload)
            elif channel == "feed" and payload["amount_g"] > 0:
                self.orders.append({**payload, "pond": pond})
            elif channel == "feed/result":
                self.results.append({**payload, "pond": pond})
            elif channel == "alert":
                self.alerts.append(payload)
        self.notice(channel)

    def send(self, key: ReadingId | str, client: mqtt.Client, topic: str, payload: Payload) -> None:
        with self.lock:
            self.unconfirmed[key] = Unconfirmed(client, topic, payload, time.monotonic())
        client.publish(f"pondwatch/north/{topic}", json.dumps(payload), qos=1)

    def send_reading(self, pond: str, sensor: str, seq: int, oxygen: float) -> None:
        payload = {"time": datetime.now(timezone.utc).isoformat(timespec="milliseconds"), "sensor": sensor,
                   "boot": "first", "seq": seq, "do_mg_l": oxygen, "temperature_c": 28}
        with self.lock:
            self.readings[pond, sensor, "first", seq] = payload
        self.send((pond, sensor, "first", seq), self.sensor, f"{pond}/telemetry", payload)

    def send_record(self, pond: str, record: Payload) -> None:
        self.send(record["id"], self.operator, f"{pond}/record", record)

    def keep_resending(self) -> None:
        while True:
            time.sleep(1)
            with self.lock:
                waiting = list(self.unconfirmed.items())
            for key, message in waiting:
                overdue = time.monotonic() - message.sent > RESEND_SECONDS
                if overdue and key in self.unconfirmed and self.operator.is_connected():
                    self.send(key, message.client, message.topic, message.payload)

    def stream(self, ponds: list[str]) -> None:
        for count in itertools.count():
            time.sleep(1 / READINGS_PER_SECOND)
            wait_until(lambda: self.streaming, "the stream to go on", math.inf)
            oxygen = round(7 + 0.2 * math.sin(count / 1000), 2)
            self.send_reading(ponds[count % len(ponds)], "sonde", count // len(ponds), oxygen)
            if count % READINGS_PER_RECORD == 0:
                number = count // READINGS_PER_RECORD
                self.send_record(ponds[number % len(ponds)], {"id": f"dead-{number}", "type": "mortality", "count": 1})

    def start_stream(self, ponds: list[str]) -> None:
        self.streaming = True
        threading.Thread(target=self.stream, args=(ponds,), daemon=True).start()

"""The broker, the sensors and the three consumers that the load benchmark runs. Everything stays on loopback."""
import json
import math
import os
import shutil
import socket
import sqlite3
import subprocess
import threading
import time
from contextlib import closing, suppress
from pathlib import Path

FARM_PONDS = 40


def wait_until(condition, what, timeout=300):
    deadline = time.monotonic() + timeout
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited in vain for {what}")
        time.sleep(0.005)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


class Program:
    """A child process, with the time at which each line of its output came."""

    def __init__(self, command, environment=None):
        self.lines = []
        self.process = subprocess.Popen(command, env={**os.environ, **(environment or {})}, text=True,
                                        stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        threading.Thread(target=self.follow, daemon=True).start()

    def follow(self):
        for line in self.process.stdout:
            self.lines.append((time.monotonic(), line))

    def await_line(self, text, since=0):
        def times():
            if self.process.poll() is not None:
                raise RuntimeError(f"{self.process.args[0]} ended: {[line for _, line in self.lines[-5:]]}")
            return [at for at, line in self.lines if at >= since and text in line]
        wait_until(times, text)
        return times()[0]

    def figure(self, file, key):
        lines = Path(f"/proc/{self.process.pid}/{file}").read_text().splitlines()
        return next(int(line.split()[1]) for line in lines if line.startswith(key))

    def peak_mb(self):
        return self.figure("status", "VmHWM") * 1024 / 1e6

    def cpu_seconds(self):
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def stop(self):
        self.process.terminate()
        self.process.wait()


class Broker(Program):
    def __init__(self, folder):
        self.port = free_port()
        config = folder / "mosquitto.conf"
        config.write_text(f"listener {self.port} 127.0.0.1\nallow_anonymous true\nmax_queued_messages 500000\n"
                          "max_inflight_messages 1000\nset_tcp_nodelay true\n"
                          + "".join(f"log_type {kind}\n" for kind in ("error", "notice", "information", "subscribe")))
        super().__init__([shutil.which("mosquitto", path=os.environ["PATH"] + ":/usr/sbin"), "-c", config])
        self.await_line(" running")


def mqtt_text(text):
    return len(text).to_bytes(2, "big") + text.encode()


class Client:
    """Publishes at QoS 1 and listens at QoS 0. A library's client in Python would be slower than what is measured."""

    def __init__(self, broker, topic_filter=None):
        self.socket = socket.create_connection(("127.0.0.1", broker.port))
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.heard = []  # Time, topic and payload.
        self.asked = self.answered = 0
        threading.Thread(target=self.listen, daemon=True).start()
        self.send(0x10, [mqtt_text("MQTT") + b"\x04\x02\x00\x00" + mqtt_text("")])
        if topic_filter:
            self.send(0x82, [b"\x00\x01" + mqtt_text(topic_filter) + b"\x00"])
        self.flush()

    def send(self, kind, bodies):
        def length(body):
            return bytes([len(body)] if len(body) < 128 else [len(body) % 128 + 128, len(body) // 128])
        self.asked += len(bodies)
        self.socket.sendall(b"".join(bytes([kind]) + length(body) + body for body in bodies))

    def publish(self, messages):
        self.send(0x32, [mqtt_text(topic) + (number % 65535 + 1).to_bytes(2, "big") + payload.encode()
                         for number, (topic, payload) in enumerate(messages, self.asked)])

    def flush(self):
        wait_until(lambda: self.answered == self.asked, "the broker")

    def listen(self):
        stream = self.socket.makefile("rb")
        with suppress(ConnectionError):  # It ends with the broker.
            self.take_packets(stream)

    def take_packets(self, stream):
        while kind := stream.read(1):
            length = shift = 0
            while (digit := stream.read(1)[0]) >= 128:
                length, shift = length + (digit - 128 << shift), shift + 7
            body = stream.read(length + (digit << shift))
            if kind[0] >> 4 == 3:
                end = 2 + int.from_bytes(body[:2], "big")
                self.heard.append((time.monotonic(), body[2:end].decode(), body[end:]))
            else:
                self.answered += 1


class Sensors:
    """One sonde in each of a farm's ponds, in good water that follows the sun."""

    def __init__(self, farm, ponds):
        self.farm, self.ponds, self.sent = farm, ponds, [0] * ponds

    def reading(self, pond, at, oxygen=None):
        self.sent[pond] += 1
        wave = math.sin(at * math.tau / 86400 + pond) + self.sent[pond] % 7 / 50
        stamp = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(at)) + f".{int(at % 1 * 1000):03}Z"
        return (f"pondwatch/{self.farm}/p{pond}/telemetry",
                f'{{"time":"{stamp}","sensor":"sonde-1","boot":"9f2c","seq":{self.sent[pond]},"temperature_c":'
                f'{28 + wave:.2f},"do_mg_l":{oxygen or 7.5 + wave:.2f},"ph":{7.9 + wave / 10:.2f}}}')

    def backlog(self, each, gap):
        now = time.time()
        return [self.reading(pond, now - age * gap) for age in range(each, 0, -1) for pond in range(self.ponds)]

    def report(self, client, seconds, gap=30):
        """Each pond in turn, evenly spread."""
        start = time.monotonic()
        for turn in range(round(seconds / gap * self.ponds)):
            time.sleep(max(0, start + turn * gap / self.ponds - time.monotonic()))
            client.publish([self.reading(turn % self.ponds, time.time())])
        time.sleep(max(0, start + seconds - time.monotonic()))


class Consumer:
    """Takes one farm's readings through a session that the broker keeps while it is stopped."""

    def __init__(self, bench, ponds, sync_ms=0):
        self.bench, self.farm = bench, f"farm{next(bench.numbers)}"
        self.sensors = Sensors(self.farm, ponds)
        self.filter = f"pondwatch/{self.farm}/+/telemetry"
        self.url = f"tcp://127.0.0.1:{bench.broker.port}"
        self.folder = bench.folder / self.farm
        self.folder.mkdir()
        self.environment = {"LD_PRELOAD": str(bench.options.tools / "libfaulty_disk.so"),
                            "FAULTY_DISK": str(self.folder), "FAULTY_DISK_SYNC_MS": str(sync_ms)} if sync_ms else {}
        self.command = self.prepare()

    def start(self):
        """Returns when it connected."""
        launched = time.monotonic()
        self.program = Program(self.command, self.environment)
        self.bench.cleanup.callback(self.program.stop)
        return self.bench.broker.await_line(f" as pondwatch-{self.farm}-daemon ", launched)

    def subscribe(self):
        self.bench.broker.await_line(self.filter, self.start())

    def query(self, database, sql):
        with closing(sqlite3.connect(self.folder / database)) as connection:
            return connection.execute(sql).fetchone()[0]


class Pondwatch(Consumer):
    def prepare(self):
        self.http = f"127.0.0.1:{free_port()}"
        self.database = self.folder / "data/pondwatch.db"
        self.config = config = self.folder / "farm.toml"
        config.write_text(f'[farm]\nid = "{self.farm}"\ntimezone = "UTC"\ndata_dir = "data"\n'
                          f'[mqtt]\nurl = "{self.url}"\n[http]\nlisten = "{self.http}"\n'
                          + "".join(f'[[ponds]]\nid = "p{pond}"\nspecies = "whiteleg_shrimp"\n'
                                    for pond in range(self.sensors.ponds)))
        self.acks = Client(self.bench.broker, self.filter + "/ack")
        self.alerts = Client(self.bench.broker, f"pondwatch/{self.farm}/+/alert")
        self.confirmed, self.acks_read = {}, 0
        return [self.bench.options.pondwatch, "serve", "--config", config]

    def progress(self):
        fresh = self.acks.heard[self.acks_read:]
        self.acks_read += len(fresh)
        for _, topic, payload in fresh:
            self.confirmed[topic] = sum(last - first + 1 for first, last in json.loads(payload)["stored"])
        return sum(self.confirmed.values())

    def alarms(self):
        """When each pond's first severe water alarm came."""
        alerts = [(at, json.loads(payload)) for at, _, payload in reversed(self.alerts.heard)]
        return {alert["pond"]: at for at, alert in alerts if (alert["kind"], alert["level"]) == ("water", "severe")}

    def remove(self):
        self.program.stop()
        shutil.rmtree(self.folder)

    def stored(self):
        return self.query(self.database, "SELECT count(*) FROM readings")


class Sink(Consumer):
    def prepare(self):
        return [self.bench.options.tools / "load_sink", self.url, f"pondwatch-{self.farm}-daemon", self.filter,
                self.folder / "sink.db"]

    def progress(self):
        return int(self.program.lines[-1][1]) if self.program.lines else 0

    def stored(self):
        return self.query("sink.db", "SELECT count(*) FROM readings")


class NodeRed(Consumer):
    """Parses each reading and appends it to a file, which it never syncs. Its editor is off."""

    def prepare(self):
        script = self.bench.options.node_red / "node_modules/node-red/red.js"
        if not script.exists():
            subprocess.run(["npm", "install", "--prefix", self.bench.options.node_red, "--no-audit", "--no-fund",
                            "node-red@4"], check=True, stdout=2)
        output = self.folder / "readings.jsonl"
        output.touch()
        self.output, self.rows = self.bench.cleanup.enter_context(output.open("rb")), 0
        (self.folder / "settings.js").write_text("module.exports = " + json.dumps(
            {"uiHost": "127.0.0.1", "uiPort": free_port(), "httpAdminRoot": False, "flowFile": "flows.json",
             "telemetry": {"enabled": False}}))
        (self.folder / "flows.json").write_text(json.dumps([
            {"id": "flow", "type": "tab"},
            {"id": "broker", "type": "mqtt-broker", "broker": "127.0.0.1", "port": self.bench.broker.port,
             "clientid": f"pondwatch-{self.farm}-daemon", "cleansession": False, "protocolVersion": "4",
             "autoUnsubscribe": False},
            {"id": "in", "z": "flow", "type": "mqtt in", "broker": "broker", "topic": self.filter, "qos": "1",
             "datatype": "json", "wires": [["out"]]},
            {"id": "out", "z": "flow", "type": "file", "filename": str(output), "filenameType": "str",
             "appendNewline": True, "overwriteFile": "false", "wires": []}]))
        return ["node", script, "--userDir", self.folder, "--settings", self.folder / "settings.js"]

    def progress(self):
        self.rows += self.output.read().count(b"\n")
        return self.rows

    stored = progress

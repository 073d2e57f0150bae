"""A virtual machine whose power can be cut. Its files are in the current folder, and it has no way out."""
import socket
import subprocess
import time
from collections.abc import Callable
from pathlib import Path


class Failure(Exception):
    """The box did not do what it promises."""


def wait_until(condition: Callable[[], object], what: str, seconds: float = 600) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise Failure(f"waited in vain for {what}")
        time.sleep(0.2)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return int(server.getsockname()[1])


class Disk:
    """Like a card with a cache: what the guest has written but not flushed goes with the power."""

    def __init__(self, label: str) -> None:
        self.label = label
        self.image = Path(f"{label}.img")
        self.socket = Path(f"{label}.socket")

    def format(self, contents: Path | None = None) -> None:
        filled = ["-d", str(contents)] if contents else []
        subprocess.run(["mkfs.ext4", "-q", "-L", self.label, *filled, self.image, "2G"], check=True,
                       stdout=subprocess.DEVNULL)

    def copy_from(self, other: "Disk") -> None:
        subprocess.run(["cp", "--sparse=always", other.image, self.image], check=True)

    def serve(self) -> subprocess.Popen[bytes]:
        ready = self.socket.with_suffix(".pid")
        self.socket.unlink(missing_ok=True)
        ready.unlink(missing_ok=True)
        server = subprocess.Popen(["nbdkit", "--exit-with-parent", "--unix", self.socket, "--pidfile", ready,
                                   "--filter=cache", "file", self.image, "cache=writeback", "cache-min-block-size=4K"])
        wait_until(ready.exists, f"the server of {self.image}", 60)
        return server


class Machine:
    def __init__(self, debian: Path, accelerator: str, serial_sockets: list[str]) -> None:
        self.debian = debian
        self.accelerator = accelerator
        self.serial_sockets = serial_sockets
        self.ssh_port = free_port()
        self.broker_port = free_port()
        self.boots = 0
        self.processes: list[subprocess.Popen[bytes]] = []

    def power_on(self, disks: list[Disk]) -> None:
        self.boots += 1
        servers = [disk.serve() for disk in disks]
        forwards = f"hostfwd=tcp:127.0.0.1:{self.ssh_port}-:22,hostfwd=tcp:127.0.0.1:{self.broker_port}-:1883"
        # With SYSTEMD_LOG_SECCOMP, the kernel logs each system call that a unit's filter denies. The mitigations only
        # slow an emulated processor down.
        kernel_options = "root=/dev/vda ro console=ttyS0 quiet mitigations=off SYSTEMD_LOG_SECCOMP=1"
        command = ["qemu-system-x86_64", "-accel", self.accelerator, "-m", "1G", "-nodefaults", "-display", "none",
                   "-no-reboot", "-kernel", f"{self.debian}/vmlinuz", "-initrd", f"{self.debian}/initrd.img",
                   "-append", kernel_options, "-device", "virtio-rng",
                   "-nic", f"user,model=virtio-net-pci,restrict=on,ipv6=off,{forwards}",
                   "-serial", f"file:console-{self.boots}.log"]
        for path in self.serial_sockets:
            command += ["-serial", f"unix:{path}"]
        for disk in disks:
            command += ["-drive", f"file=nbd:unix:{disk.socket},format=raw,if=virtio"]
        self.processes = [subprocess.Popen(command, stdin=subprocess.DEVNULL), *servers]

    def cut_power(self) -> None:
        for process in self.processes:
            process.kill()
        for process in self.processes:
            process.wait()
        self.processes = []

    def await_login(self) -> None:
        def answers() -> bool:
            if self.processes[0].poll() is not None:
                raise Failure(f"qemu has ended; see console-{self.boots}.log")
            return self.attempt("true").returncode == 0
        wait_until(answers, "the machine to boot")

    def await_startup(self) -> None:
        self.await_login()
        self.attempt("systemctl is-system-running --wait")  # A unit that has failed is for the checks to name.

    def attempt(self, script: str, text: str = "") -> subprocess.CompletedProcess[str]:
        options = ["BatchMode=yes", "ConnectTimeout=10", "LogLevel=ERROR", "StrictHostKeyChecking=no",
                   "UserKnownHostsFile=/dev/null", "KexAlgorithms=curve25519-sha256",
                   "ControlMaster=auto", "ControlPath=ssh.socket", "ControlPersist=yes"]
        command = ["ssh", "-F", "none", "-i", "key", "-p", str(self.ssh_port), *(f"-o{option}" for option in options),
                   "root@127.0.0.1", f"set -eo pipefail; {script}"]
        return subprocess.run(command, input=text, capture_output=True, text=True, timeout=1200)

    def run(self, script: str, text: str = "") -> str:
        """Runs a script as root with `text` as its input, and returns its output."""
        result = self.attempt(script, text)
        with open("commands.log", "a") as log:
            log.write(f"$ {script}\n{result.stdout[:4000]}{result.stderr}")
        if result.returncode != 0:
            raise Failure(f"`{script}` ended with {result.returncode}:\n{result.stdout}{result.stderr}")
        return result.stdout

"""Sets a farm up in the machine, with the commands of the guide."""
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from machine import Machine

SERVICES = ["mosquitto", "pondwatch", "pondwatch-drivers", "pondwatch-feeder"]
TIMEZONE = "Asia/Kolkata"
# A pond gets a dose every 5 minutes at most, so it takes this many for a motor to start every 10 seconds.
FED_PONDS = [f"fed{coil}" for coil in range(30)]
DOSE_INTERVAL = timedelta(minutes=5)
GRAMS_PER_SECOND = 150

PROBE = """
[[probes]]
pond = "probed"
model = "renke-rs-ldo"
port = "/dev/ttyS1"
interval_s = 2
"""
BACKUP = """
[backup]
folder = "/media/usb"
"""


def fed_pond(coil: int, now: datetime) -> str:
    start = now + DOSE_INTERVAL * coil / len(FED_PONDS)
    return f"""
[[ponds]]
id = "{FED_PONDS[coil]}"
species = "whiteleg_shrimp"
salinity_ppt = 15
meals = ["{start:%H:%M:%S}-{start + timedelta(hours=12):%H:%M:%S}"]
dose_minutes = {DOSE_INTERVAL.seconds // 60}

[[feeders]]
pond = "{FED_PONDS[coil]}"
grams_per_second = {GRAMS_PER_SECOND}
output = "modbus"
port = "/dev/ttyS2"
timer = "waveshare"
coil = {coil}
"""


def install_package(machine: Machine) -> None:
    machine.run("DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends ./pondwatch.deb")
    machine.run("cat >>/etc/fstab", "LABEL=BACKUP /media/usb auto nofail 0 0\n")
    machine.run("mkdir -p /media/usb; sync")


def set_up_farm(machine: Machine) -> None:
    machine.run(f"pondwatch init --farm north --timezone {TIMEZONE} --pond probed --salinity 15 --lan")
    machine.run("ln -sf /etc/pondwatch/mosquitto/mosquitto.conf /etc/mosquitto/conf.d/pondwatch.conf")
    machine.run("systemctl restart mosquitto")
    machine.run("systemctl enable --now pondwatch")
    machine.run("pondwatch status")
    now = datetime.now(ZoneInfo(TIMEZONE))
    machine.run("cat >>/etc/pondwatch/pondwatch.toml",
                BACKUP + PROBE + "".join(fed_pond(coil, now) for coil in range(len(FED_PONDS))))
    machine.run("pondwatch check && systemctl reload pondwatch")
    machine.run("pondwatch drivers --once")
    machine.run("systemctl enable --now pondwatch-drivers pondwatch-feeder")
    # The edits by hand are not pondwatch's to save.
    machine.run("sync")


def restore(machine: Machine) -> str:
    """Returns the line that the command says to run next."""
    advice = machine.run("pondwatch restore /media/usb")
    return next(line for line in advice.splitlines() if "systemctl" in line).replace("sudo ", "")


def passwords(machine: Machine) -> dict[str, str]:
    return {name: machine.run(f"cat /etc/pondwatch/accounts/{name}").strip() for name in ("sensor", "operator")}

"""Writes a made-up past straight into a stopped daemon's database, as living through it would take too long."""
import json
import sqlite3
import time
from contextlib import closing

DAY = 86400
CROP_DAYS = 120
MEAL_HOURS = (6, 10, 14, 18)


def stamp(at, form="%Y-%m-%dT%H:%M:%SZ"):
    return time.strftime(form, time.gmtime(at))


def day_of_books(pond, midnight, age):
    """One pond's records and meals on a day of its crop."""
    weight = round(1 + age * 0.2, 1)
    records = [(7, {"type": "tray", "leftover_pct": 3})]
    if age == 0:
        records = [(1, {"type": "stocking", "count": 100_000, "mean_weight_g": weight})]
    elif age == CROP_DAYS - 1:
        records += [(22, {"type": "harvest", "weight_kg": 90 * weight, "final": True})]
    elif age % 7 == 0:
        records += [(8, {"type": "weighing", "mean_weight_g": weight})]
    records = [(midnight + hour * 3600, record) for hour, record in records]
    meals = []
    for at in (midnight + hour * 3600 for hour in MEAL_HOURS):
        meal = pond + stamp(at, "-%Y%m%d-%H%M%S")
        grams = round(1500 + 450 * weight)
        inputs = {"count": 100_000, "day_share": 0.25, "do_mg_l": 6.2, "mean_weight_g": weight, "temperature_c": 28.1}
        order = {"id": meal, "time": stamp(at), "expires": stamp(at + 900), "amount_g": grams, "basis": "model",
                 "table_g": grams, "predicted_g": grams, "adjustments": [], "inputs": inputs}
        result = {"id": meal, "status": "dispensed", "dispensed_g": grams}
        meals.append((pond, meal, at * 1000, json.dumps(order), json.dumps(result)))
    return [(pond, f"r{at}", at * 1000, json.dumps({"id": f"r{at}", "time": stamp(at), **record}))
            for at, record in records], meals


def add_books(database, ponds, days):
    """Crop after crop up to yesterday, when the last one is two days from its harvest."""
    today = int(time.time()) // DAY * DAY
    with closing(sqlite3.connect(database)) as connection, connection:
        for days_ago in range(days // CROP_DAYS * CROP_DAYS + CROP_DAYS - 2, 0, -1):
            for pond in range(ponds):
                records, meals = day_of_books(f"p{pond}", today - days_ago * DAY, (-2 - days_ago) % CROP_DAYS)
                connection.executemany("INSERT INTO records (pond, id, received, verdict, question, json) "
                                       "VALUES (?, ?, ?, 'accepted', '', ?)", records)
                connection.executemany("INSERT INTO meals (pond, id, time, command_json, result_json) "
                                       "VALUES (?, ?, ?, ?, ?)", meals)


def add_water(database, hourly_days, sample_days, reading_days):
    """For every pond that has a sensor, each kind from so many days ago until a day ago."""
    now = int(time.time())
    steps = "WITH RECURSIVE steps(at) AS (SELECT ?1 UNION ALL SELECT at + ?2 FROM steps WHERE at + ?2 < ?3) "
    columns = ", ".join(f"{quantity}_{part}" for quantity in ("temperature_c", "do_mg_l", "ph", "salinity_ppt",
                                                              "tan_mg_l") for part in ("count", "sum", "min", "max"))

    def span(days, gap):
        return (now - days * DAY) // gap * gap * 1000, gap * 1000, (now - DAY) * 1000

    with closing(sqlite3.connect(database)) as connection, connection:
        for table, days, gap in (("hours", hourly_days, 3600), ("samples", sample_days, 120)):
            count = gap // 30
            values = "".join(f"{count}, {count * ticks}, {ticks - 500}, {ticks + 500}, "
                             for ticks in (280_000, 75_000, 79_000)) + "0, 0, NULL, NULL, 0, 0, NULL, NULL"
            connection.execute(f"{steps} INSERT OR IGNORE INTO {table} (time, pond, {columns}) "
                               f"SELECT at, pond, {values} FROM steps CROSS JOIN streams", span(days, gap))
        connection.execute(f"{steps} INSERT INTO readings (time, stream, ticket, delay, seq, flags, temperature_c, "
                           "do_mg_l, ph) SELECT at + id, id, 1, 2, at / 30000 % 100000, "
                           "(SELECT max(flags) FROM readings), 280000, 75000, 79000 FROM steps CROSS JOIN streams",
                           span(reading_days, 30))

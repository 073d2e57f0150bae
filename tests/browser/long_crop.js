// A hundred days of a busy pond, as an earlier run would have stored them.

import { DAY, HOUR, iso, MINUTE } from "./farm.js";

const DAYS = 100;
const MEALS_A_DAY = 4;

const weightOn = (day) => 3 + day / 5;

function recordsOf(day, morning) {
  const at = (hours, fields) => ({
    id: `${fields.type}-${day}-${hours}`,
    time: iso(morning + hours * HOUR),
    ...fields,
  });
  const records = [at(1, { type: "mortality", count: 40 })];
  if (day % 7 === 6) records.push(at(2, { type: "weighing", mean_weight_g: weightOn(day) }));
  if (day % 30 === 29) records.push(at(3, { type: "population", count: 100000 - 250 * day, method: "cast_net" }));
  for (let meal = 0; meal < MEALS_A_DAY; meal++) records.push(at(4 * meal + 2, { type: "tray", leftover_pct: 5 }));
  return records;
}

const mealsOf = (day, morning) =>
  Array.from({ length: MEALS_A_DAY }, (_, meal) => {
    const [time, table_g] = [morning + 4 * meal * HOUR, 5000 + 100 * day];
    const factor = meal === 0 ? 0.5 : 1;
    return {
      id: `meal-${day}-${meal}`,
      time: iso(time),
      expires: iso(time + 15 * MINUTE),
      amount_g: table_g * factor,
      basis: "table",
      table_g,
      predicted_g: table_g,
      adjustments: factor < 1 ? [{ reason: "low_oxygen", factor }] : [],
      inputs: { count: 100000, mean_weight_g: weightOn(day) },
    };
  });

const alarmOf = (pond, day, morning) => ({
  id: `night-${day}`,
  incident: `night-${day}`,
  pond,
  kind: "water",
  quantity: "do_mg_l",
  event: "cleared",
  since: iso(morning),
  time: iso(morning + HOUR),
  level: "none",
  worst: day % 10 === 0 ? "severe" : "medium",
  unseen: "none",
  message: "Oxygen is back to normal.",
});

/** It ends two days ago with 72,000 animals harvested. */
export function storeLongCrop(farm, pond) {
  const start = Date.now() - (DAYS + 2) * DAY;
  const eachDay = (make) => Array.from({ length: DAYS }, (_, day) => make(day, start + day * DAY)).flat();
  farm.importHistory(
    pond,
    eachDay((_, morning) => [morning, morning + 8 * HOUR]),
  );
  const records = [
    { id: "stocked", type: "stocking", time: iso(start), count: 100000, mean_weight_g: weightOn(0) },
    ...eachDay(recordsOf),
    { id: "out", type: "harvest", time: iso(start + DAYS * DAY), weight_kg: 1656, mean_weight_g: 23, final: true },
  ];
  farm.storeRecords(
    pond,
    records.map((record) => ({ ...record, by: "Mei" })),
  );
  farm.storeMeals(pond, eachDay(mealsOf));
  farm.storeAlerts(eachDay((day, morning) => alarmOf(pond, day, morning)));
}

// What is expected of a pond: the forecast and the outlook, or the next round where it is read by hand.

import { h } from "./dom.js";
import { severity } from "./incidents.js";
import { mark } from "./levels.js";
import { amount, figure, label, lookup, quantities, t } from "./text.js";
import { clockTime, now, when } from "./time.js";

/** @param {string} text */
const muted = (text) => h("span", { class: "muted" }, text);

/**
 * @param {string} title
 * @param {Child[]} content
 */
const row = (title, ...content) => [h("dt", {}, title), h("dd", {}, content)];

/** @param {State} state */
function forecastRow({ forecast }) {
  const title = t("forecast.title", { n: forecast?.horizon_min ?? 60 });
  if (!forecast) return row(title, muted(t("forecast.none")));
  if (forecast.level === "unknown") return row(title, mark("unknown"));
  const culprits = Object.keys(quantities).filter(
    (name) => forecast.level !== "none" && forecast.levels[name] === forecast.level,
  );
  const chance = t("forecast.chance", { n: Math.min(99, Math.round(forecast.probability * 100)) });
  return row(title, mark(forecast.level), muted([...culprits.map(label), chance].join(" · ")));
}

/**
 * @param {Pond} pond
 * @param {Band} [band] Oxygen's.
 */
function outlookRow({ state: { outlook, no_outlook, levels }, outlook_level, unknown_for_maintenance }, band) {
  const title = t("outlook.title");
  if (!outlook) {
    const why = unknown_for_maintenance.includes("do_mg_l") ? "maintenance" : no_outlook;
    return row(title, muted(lookup(`web.no_outlook.${why}`) ?? t("forecast.none")));
  }
  const { min_do_mg_l, at, low, high, severe_at } = outlook;
  // It is about the lowest oxygen only, so it gives no all-clear to water that has too much.
  const betterThanNow = severity(outlook_level) < severity(levels.do_mg_l ?? "unknown");
  return row(
    title,
    !betterThanNow && mark(outlook_level),
    h("span", {}, t("outlook.lowest", { value: amount("do_mg_l", min_do_mg_l, band), time: clockTime(at) })),
    muted(t("outlook.range", { low: figure("do_mg_l", low, band), high: figure("do_mg_l", high, band) })),
    severe_at && h("span", {}, t("outlook.severe_at", { time: clockTime(severe_at) })),
  );
}

/** @param {string} due */
const roundRow = (due) =>
  row(t("round.next"), Date.parse(due) > now() ? when(due) : h("strong", {}, t("round.due", { time: when(due) })));

/**
 * @param {Pond} pond
 * @param {Bands} bands
 */
export function prospects(pond, bands) {
  const { state, read_by_hand } = pond;
  return h(
    "dl",
    { class: "prospects" },
    state.round_due && roundRow(state.round_due),
    (!read_by_hand || (state.forecast && state.forecast.level !== "unknown")) && forecastRow(state),
    outlookRow(pond, bands.do_mg_l),
  );
}

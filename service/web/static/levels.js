// Levels and values. A level is always a shape and a word as well as a colour.

import { h, shape } from "./dom.js";
import { amount, figure, label, quantities, t } from "./text.js";
import { ago, clockTime, DAY, duration, MINUTE, now } from "./time.js";

/** A value older than this is flagged, even while the daemon still trusts it. A slow quantity gets a day. */
const AGEING = 20 * MINUTE;

/**
 * How each concern looks, and which of the overview's filters counts it.
 * @type {Record<string, {look: Level | "dry", group: string}>}
 */
export const concerns = {
  severe: { look: "severe", group: "severe" },
  severe_soon: { look: "severe", group: "severe" },
  no_data: { look: "unknown", group: "unknown" },
  no_oxygen: { look: "unknown", group: "unknown" },
  severe_ahead: { look: "medium", group: "medium" },
  medium: { look: "medium", group: "medium" },
  alert: { look: "medium", group: "medium" },
  medium_ahead: { look: "light", group: "light" },
  partly_unknown: { look: "unknown", group: "unknown" },
  light: { look: "light", group: "light" },
  normal: { look: "none", group: "none" },
  dry: { look: "dry", group: "dry" },
};

/**
 * @param {string} level
 * @param {string} text
 */
export const badge = (level, text = label(level)) => h("span", { class: `badge level-${level}` }, shape(level), text);

/** @param {Level} level */
export const mark = (level) => h("span", { class: `mark level-${level}` }, shape(level), label(level));

/** @param {Pond} pond */
export const concernBadge = (pond) => badge(concerns[pond.concern].look, t(`concern.${pond.concern}`));

/**
 * The three main quantities always, the others where the pond reports them.
 * @param {State} state
 * @param {PondDetail["bands"]} [bands] Without them, a minor quantity shows only while it is out of its band.
 */
export function valueTiles(state, bands) {
  const all = bands !== undefined;
  const shown = Object.keys(quantities).filter((quantity, index) => {
    const level = state.levels[quantity];
    return (
      index < 3 || (all ? level || state.values[quantity] != null : level && level !== "none" && level !== "unknown")
    );
  });
  return h(
    "div",
    { class: "values" },
    shown.map((quantity) => valueTile(state, quantity, all, !bands || quantity in bands)),
  );
}

/**
 * @param {State} state
 * @param {string} quantity
 * @param {boolean} withAge
 * @param {boolean} hasBand Without one, nobody has said what is normal.
 */
function valueTile(state, quantity, withAge, hasBand) {
  const value = state.values[quantity];
  const level = state.levels[quantity];
  const measured = state.measured_at?.[quantity];
  const old = measured && now() - Date.parse(measured) > (quantities[quantity].slow ? DAY : AGEING);
  return h(
    "div",
    { class: "value", "data-key": quantity },
    h("span", { class: "muted" }, label(quantity)),
    value == null
      ? h("strong", { class: "muted" }, "–")
      : h("strong", { class: `level-${level}` }, figure(quantity, value), h("small", {}, quantities[quantity].unit)),
    level && (hasBand || level !== "none") && mark(level),
    measured &&
      (withAge || old) &&
      h(
        "span",
        { class: old ? "old" : "muted" },
        old ? t("time.old", { span: duration(now() - Date.parse(measured)) }) : ago(measured),
      ),
  );
}

/**
 * The forecast and the outlook.
 * @param {Pond} pond
 */
export function prospects({ state: { forecast, outlook }, outlook_level }) {
  const missing = () => h("dd", { class: "muted" }, t("forecast.none"));
  const culprits = Object.keys(quantities).filter(
    (name) => forecast?.level !== "none" && forecast?.levels[name] === forecast?.level,
  );
  return h(
    "dl",
    { class: "prospects" },
    h("dt", {}, t("forecast.title", { n: forecast?.horizon_min ?? 60 })),
    forecast
      ? h(
          "dd",
          {},
          mark(forecast.level),
          h(
            "span",
            { class: "muted" },
            [
              ...culprits.map(label),
              t("forecast.chance", { n: Math.min(99, Math.round(forecast.probability * 100)) }),
            ].join(" · "),
          ),
        )
      : missing(),
    h("dt", {}, t("outlook.title")),
    outlook
      ? h(
          "dd",
          {},
          mark(outlook_level),
          h(
            "span",
            {},
            t("outlook.lowest", { value: amount("do_mg_l", outlook.min_do_mg_l), time: clockTime(outlook.at) }),
          ),
          h(
            "span",
            { class: "muted" },
            t("outlook.range", { low: figure("do_mg_l", outlook.low), high: figure("do_mg_l", outlook.high) }),
          ),
          outlook.severe_at && h("span", {}, t("outlook.severe_at", { time: clockTime(outlook.severe_at) })),
        )
      : missing(),
  );
}

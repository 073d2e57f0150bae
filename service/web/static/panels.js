// The pond page's panels for feeding, the crop and the probes.

import { endMaintenance, holdFeeding, overrideMeal, recordAtOnce, startMaintenance } from "./actions.js";
import { pondPath } from "./api.js";
import { calibrate } from "./calibration.js";
import { button, h } from "./dom.js";
import { hint } from "./form.js";
import { capitalised, language, lookup, number, t, weight } from "./text.js";
import { ago, dateOf, when } from "./time.js";
import { mayOperate } from "./visitor.js";

/** @param {(false | [name: string, value: string])[]} rows */
const sums = (rows) =>
  h(
    "dl",
    { class: "sums" },
    rows.map((row) => row && h("div", {}, h("dt", {}, row[0]), h("dd", {}, row[1]))),
  );

/**
 * From the table to the amount, step by step.
 * @param {Ration} ration
 */
function reasons(ration) {
  const start = ration.predicted_g ?? ration.table_g;
  const basis = capitalised(lookup(`feeding.basis.${ration.basis}`) ?? ration.basis);
  return sums([
    ration.basis !== "table" &&
      ration.basis !== "blind" &&
      ration.table_g > 0 && [t("meal.table"), weight(ration.table_g)],
    [basis, weight(start)],
    ...ration.adjustments.map(
      ({ reason, factor }) =>
        /** @type {[string, string]} */ ([
          capitalised(lookup(`feeding.reason.${reason}`) ?? reason),
          `× ${number(factor, 2)}`,
        ]),
    ),
  ]);
}

/** @param {PondDetail} pond */
export function mealPanel(pond) {
  const meal = pond.state.next_meal;
  const release = () => recordAtOnce(pond.id, { type: "hold", release: true });
  return [
    h("h2", {}, t("meal.next")),
    meal
      ? [
          h("p", { class: "headline" }, h("strong", {}, weight(meal.amount_g)), when(meal.time)),
          reasons(meal),
          hint(t("meal.water_checked")),
        ]
      : hint(t("meal.none")),
    pond.held &&
      h(
        "p",
        { class: "tag" },
        t("meal.held"),
        pond.hold_until && ` · ${t("time.until", { time: when(pond.hold_until) })}`,
      ),
    mayOperate() &&
      (meal || pond.held) &&
      h(
        "div",
        { class: "buttons" },
        pond.held ? button(t("action.release"), release) : button(t("action.hold"), () => holdFeeding(pond)),
        button(t("action.override"), () => overrideMeal(pond)),
      ),
  ];
}

/** @param {Meal} meal */
function outcome({ amount_g, result }) {
  if (amount_g === 0) return t("meal.withheld");
  if (!result) return t("meal.unconfirmed");
  return [t(`meal.${result.status}`, { amount: weight(result.dispensed_g) }), result.reason]
    .filter(Boolean)
    .join(" · ");
}

/** @param {Meal} meal */
export const mealRow = (meal) =>
  h(
    "li",
    { "data-key": meal.id },
    h(
      "details",
      {},
      h(
        "summary",
        {},
        h("strong", {}, weight(meal.amount_g)),
        ` ${when(meal.time)} `,
        h("span", { class: "tag" }, outcome(meal)),
      ),
      reasons(meal),
    ),
  );

/**
 * @param {Pond} pond
 * @param {Crop} crop Without a number, it is the latest.
 */
function reportLink(pond, crop) {
  const href = `api/${pondPath(pond.id)}/report?language=${language}${crop.number ? `&crop=${crop.number}` : ""}`;
  return h("a", { href, target: "_blank" }, t("crop.report"));
}

/** @param {Crop} crop */
function cropFigures(crop) {
  /** @type {(value: number | null, digits: number, unit?: string) => string} */
  const shown = (value, digits, unit = "") => (value === null ? "–" : `${number(value, digits)}${unit}`);
  const figures = {
    biomass: !crop.ended_at && weight(crop.biomass_kg * 1000),
    count: !crop.ended_at && number(crop.count),
    mean_weight: shown(crop.mean_weight_g, crop.mean_weight_g < 1 ? 3 : 1, " g"),
    daily_gain: shown(crop.daily_gain_g, 2, " g"),
    survival: shown(crop.survival_pct, 1, "%"),
    feed_conversion: shown(crop.feed_conversion, 2),
    fed: weight(crop.feed_kg * 1000),
    unconfirmed: crop.unconfirmed_kg > 0 && weight(crop.unconfirmed_kg * 1000),
    harvested: crop.harvested_kg > 0 && weight(crop.harvested_kg * 1000),
  };
  const cells = Object.entries(figures).map(
    ([key, text]) => text && h("div", {}, h("dt", {}, t(`crop.${key}`)), h("dd", {}, text)),
  );
  return h("dl", { class: "figures" }, cells);
}

/** @param {PondDetail} pond */
export function cropPanel(pond) {
  const { crop } = pond;
  if (!crop) return [h("h2", {}, t("crop.title")), hint(t("crop.none"))];
  const stage = crop.ended_at ? t("crop.ended", { date: dateOf(crop.ended_at) }) : t("crop.day", { n: crop.day });
  return [
    h(
      "h2",
      {},
      t("crop.title"),
      h("span", { class: "tag" }, stage),
      crop.blind && !crop.ended_at && h("span", { class: "tag" }, t("crop.blind")),
    ),
    cropFigures(crop),
    !crop.ended_at && hint(t("crop.projected", { date: dateOf(crop.weighed_at) })),
    reportLink(pond, crop),
  ];
}

/**
 * @param {Pond} pond
 * @param {Crop} crop
 */
export const cropRow = (pond, crop) =>
  h(
    "li",
    { "data-key": crop.id },
    h(
      "div",
      {},
      h("p", {}, h("strong", {}, `${dateOf(crop.stocked_at)} – ${crop.ended_at ? dateOf(crop.ended_at) : ""}`)),
      cropFigures(crop),
      reportLink(pond, crop),
    ),
  );

/** @param {PondDetail} pond */
export function probePanel(pond) {
  /** @param {Probe} probe */
  const row = ({ sensor, heard_at, maintenance_until }) =>
    h(
      "li",
      { "data-key": sensor },
      h(
        "div",
        {},
        h("p", {}, h("strong", {}, sensor), " ", heard_at && h("span", { class: "muted" }, ago(heard_at))),
        maintenance_until && h("p", { class: "tag" }, t("probe.maintenance_until", { time: when(maintenance_until) })),
      ),
      maintenance_until &&
        mayOperate() &&
        button(t("action.end_maintenance"), () => endMaintenance(pond, sensor), "primary"),
    );
  const resting = pond.probes.filter((probe) => probe.maintenance_until);
  return [
    h("h2", {}, t("probe.title")),
    pond.probes.length === 0 ? hint(t("probe.none")) : h("ul", { class: "rows" }, pond.probes.map(row)),
    pond.probes.length > 0 &&
      mayOperate() &&
      h(
        "div",
        { class: "buttons" },
        resting.length > 1 && button(t("action.end_all_maintenance"), () => endMaintenance(pond)),
        button(t("action.maintenance"), () => startMaintenance(pond)),
        button(t("action.calibration"), () => calibrate(pond)),
      ),
  ];
}

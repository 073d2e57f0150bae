// The next meal, and those that are past.

import { button, h } from "./dom.js";
import { addExtraFeed, cutFeed, holdFeeding, overrideMeal, overruleWater } from "./feed_forms.js";
import { hint } from "./form.js";
import { recordAtOnce } from "./sending.js";
import { capitalised, exact, kilograms, lookup, number, t, weight } from "./text.js";
import { clockTime, HOUR, now, when } from "./time.js";
import { mayOperate } from "./visitor.js";

const WATER_REASONS = ["low_oxygen", "oxygen_unknown", "cold", "warm", "ammonia", "ph", "severe_alarm"];

/** @typedef {[name: string, value: string]} Sum */

/** @param {(false | null | undefined | Sum)[]} rows */
const sums = (rows) =>
  h(
    "dl",
    { class: "sums" },
    rows.map((row) => row && h("div", {}, h("dt", {}, row[0]), h("dd", {}, row[1]))),
  );

/** @param {string} reason */
const reasonText = (reason) => capitalised(lookup(`feeding.reason.${reason}`) ?? reason);

/**
 * From the table to the amount, step by step.
 * @param {Ration} ration
 * @returns {(false | Sum)[]}
 */
const working = ({ basis, table_g, predicted_g, adjustments }) => [
  basis !== "table" && basis !== "blind" && table_g > 0 && [t("meal.table"), weight(table_g)],
  [capitalised(lookup(`feeding.basis.${basis}`) ?? basis), weight(predicted_g ?? table_g)],
  ...adjustments.map(({ reason, factor }) => /** @type {Sum} */ ([reasonText(reason), `× ${number(factor, 2)}`])),
];

/**
 * Overruling lasts an hour, so it is offered only for a meal that near, and only when the water is in its way.
 * @param {PondDetail} pond
 * @param {Ration} meal
 */
function mayBeOverruled({ state }, { time, amount_g, adjustments }) {
  const stops = adjustments.filter(({ factor }) => factor === 0);
  if (amount_g === 0) return stops.length > 0 && stops.every(({ reason }) => WATER_REASONS.includes(reason));
  const overruled = adjustments.some(({ reason }) => reason === "overruled");
  return !overruled && state.level === "severe" && Date.parse(time) <= now() + HOUR;
}

/** @param {PondDetail} pond */
function feedButtons(pond) {
  const meal = pond.state.next_meal;
  const release = () => recordAtOnce(pond.id, { type: "hold", release: true });
  const endCut = () => recordAtOnce(pond.id, { type: "cut", percent: 0 });
  return h(
    "div",
    { class: "pairs" },
    pond.held ? button(t("action.release"), release) : button(t("action.hold"), () => holdFeeding(pond)),
    button(t("action.override"), () => overrideMeal(pond)),
    pond.cut ? button(t("action.end_cut"), endCut) : button(t("action.cut"), () => cutFeed(pond)),
    button(t("action.extra"), () => addExtraFeed(pond)),
    meal && mayBeOverruled(pond, meal) && button(t("action.overrule"), () => overruleWater(pond, meal), "risky"),
  );
}

/** @param {NonNullable<Pond["cut"]>} cut */
export const cutText = ({ percent, until }) => t("meal.cut", { n: exact(percent), time: when(until) });

/** @param {PondDetail} pond */
export function mealPanel(pond) {
  const meal = pond.state.next_meal;
  const heldUntil = pond.hold_until && ` · ${t("time.until", { time: when(pond.hold_until) })}`;
  return [
    h("h2", {}, t("meal.next")),
    meal
      ? [
          h("p", { class: "headline" }, h("strong", {}, weight(meal.amount_g)), when(meal.time)),
          sums(working(meal)),
          hint(t("meal.water_checked")),
        ]
      : hint(t("meal.none")),
    pond.held && h("p", { class: "tag" }, t("meal.held"), heldUntil),
    pond.cut && h("p", { class: "tag" }, cutText(pond.cut)),
    mayOperate() && (meal || pond.held || pond.cut) && feedButtons(pond),
  ];
}

/** @param {NonNullable<Meal["result"]>} result */
const feederText = ({ status, dispensed_g, reason }) =>
  [t(`meal.${status}`, { amount: weight(dispensed_g) }), reason].filter(Boolean).join(" · ");

/** @param {Meal} meal */
function outcome({ status, result, doses }) {
  if (doses) return t("meal.doses", { given: doses.given, n: doses.count });
  return result && status === result.status ? feederText(result) : t(`meal.${status}`);
}

/**
 * @param {Meal} meal
 * @returns {(false | null | Sum)[]}
 */
function mealDetails(meal) {
  const { doses, record, result } = meal;
  /** @type {Sum | null} */
  const recorded = record && [
    [t("meal.recorded"), when(record.time), record.by].filter(Boolean).join(" · "),
    kilograms(record.feed_g),
  ];
  if (doses) {
    return [
      [t("meal.ordered"), weight(meal.amount_g)],
      recorded,
      ...Object.entries(doses.statuses).map(
        ([status, n]) => /** @type {Sum} */ ([t(`doses.${status}`), t("doses.count", { n })]),
      ),
      ...Object.entries(doses.reasons).map(
        ([reason, n]) => /** @type {Sum} */ ([reasonText(reason), t("doses.count", { n })]),
      ),
    ];
  }
  const ordered = meal.basis !== "hand";
  return [
    ...(ordered ? working(meal) : []),
    ordered && [t("meal.ordered"), weight(meal.amount_g)],
    result && meal.status !== result.status && [feederText(result), ""],
    recorded,
  ];
}

/** @param {Meal} meal */
export function mealRow(meal) {
  const byHand = meal.status === "given" || meal.status === "extra";
  const amount = byHand ? kilograms(meal.given_g) : weight(meal.given_g || meal.amount_g);
  return h(
    "li",
    { "data-key": meal.id },
    h(
      "details",
      {},
      h(
        "summary",
        {},
        h("strong", {}, amount),
        ` ${when(meal.time)}${meal.doses ? `–${clockTime(meal.doses.until)}` : ""} `,
        h("span", { class: "tag" }, outcome(meal)),
      ),
      sums(mealDetails(meal)),
    ),
  );
}

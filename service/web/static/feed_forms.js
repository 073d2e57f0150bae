// What an operator can do about the coming meals.

import { h } from "./dom.js";
import { choiceField, hint, numberField, timeField, warning } from "./form.js";
import { askForRecord } from "./record_form.js";
import { kilograms, label, t } from "./text.js";
import { when } from "./time.js";

const CUT_REASONS = ["moult", "rain", "treatment"];

/** @param {Pond} pond */
export const holdFeeding = (pond) =>
  askForRecord(pond, t("action.hold"), [hint(t("hint.hold")), timeField("until", t("field.until"))], (answers) => ({
    type: "hold",
    until: answers.time("until"),
  }));

/** @param {Pond} pond */
export function overrideMeal(pond) {
  const planned = pond.state.next_meal;
  const fields = [
    hint(t("hint.override")),
    planned && h("p", {}, t("meal.planned", { amount: kilograms(Math.round(planned.amount_g)) })),
    numberField("amount_g", t("field.amount_g")),
  ];
  askForRecord(pond, t("action.override"), fields, (answers) => ({
    type: "override",
    amount_g: answers.grams("amount_g"),
  }));
}

/** @param {Pond} pond */
export function cutFeed(pond) {
  /** @type {[string, string][]} */
  const reasons = CUT_REASONS.map((reason) => [t(`cut.${reason}`), t(`cut.${reason}`)]);
  const fields = [
    hint(t("hint.cut")),
    h(
      "div",
      { class: "pairs" },
      numberField("percent", t("field.percent")),
      numberField("days", t("field.days"), { value: 1 }),
    ),
    choiceField("note", t("field.why"), [["", t("cut.other")], ...reasons]),
  ];
  askForRecord(pond, t("action.cut"), fields, (answers) => ({
    type: "cut",
    percent: answers.number("percent"),
    days: answers.number("days"),
    note: answers.text("note"),
  }));
}

/** @param {Pond} pond */
export function addExtraFeed(pond) {
  const fields = [hint(t("hint.extra")), numberField("feed_g", t("field.extra_g")), timeField("time", t("field.time"))];
  askForRecord(pond, t("action.extra"), fields, (answers) => ({
    type: "meal",
    extra: true,
    feed_g: answers.grams("feed_g"),
    time: answers.time("time"),
  }));
}

/**
 * @param {Pond} pond
 * @param {Ration} meal
 */
export function overruleWater(pond, meal) {
  const fields = [
    warning(t("hint.overrule")),
    h("p", {}, t("meal.overrule", { time: when(meal.time), level: label(pond.state.level) })),
    numberField("amount_g", t("field.amount_g"), { optional: true }),
  ];
  /** @param {import("./form.js").Answers} answers */
  const read = (answers) => ({ type: "override", overrule_water: true, amount_g: answers.grams("amount_g") });
  askForRecord(pond, t("action.overrule"), fields, read, t("action.overrule"));
}

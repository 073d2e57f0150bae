// What an operator can do, other than the crop's records.

import { describe, pondPath, post } from "./api.js";
import { h, toast } from "./dom.js";
import { ask, choiceField, hint, numberField, timeField } from "./form.js";
import { label, labelWithUnit, quantityNames, t, weight } from "./text.js";
import { duration, MINUTE } from "./time.js";
import { announceChange, preference } from "./visitor.js";

/** Made once per dialog, so that sending again after a lost answer stores nothing twice. */
export const newId = () => `web-${[...crypto.getRandomValues(new Uint32Array(3))].map((n) => n.toString(36)).join("")}`;

/**
 * @param {string} pond
 * @param {"records" | "acks" | "readings"} inbox
 * @param {object} body
 */
export async function send(pond, inbox, body) {
  /** @type {Receipt} */
  const receipt = await post(`${pondPath(pond)}/${inbox}`, { ...body, by: preference("name") || undefined });
  if (receipt.verdict === "questioned") {
    toast(t("receipt.questioned"), "problem");
    window.scrollTo(0, 0); // The question appears at the top of the pond's page.
  } else {
    toast(receipt.verdict === "duplicate" ? t("receipt.duplicate") : receipt.message || t("receipt.accepted"));
  }
  announceChange();
}

/**
 * For a button that needs no dialog.
 * @param {Parameters<typeof send>} what
 */
export const sendAtOnce = (...what) => send(...what).catch((error) => toast(describe(error), "problem"));

/**
 * @param {string} pond
 * @param {object} fields
 */
export const recordAtOnce = (pond, fields) => sendAtOnce(pond, "records", { id: newId(), ...fields });

/**
 * @param {Pond} pond
 * @param {string} action Names the dialog's title and hint.
 * @param {Child} fields
 * @param {(answers: import("./form.js").Answers) => object} read
 */
function askForRecord(pond, action, fields, read) {
  const id = newId();
  ask(`${t(`action.${action}`)} · ${pond.name}`, [hint(t(`hint.${action}`)), fields], t("form.save"), async (answers) =>
    send(pond.id, "records", { id, type: action, ...read(answers) }),
  );
}

/** @param {number[]} choices */
const minuteChoices = (choices) =>
  choices.map((n) => /** @type {[string, string]} */ ([String(n), duration(n * MINUTE)]));

/** @param {PondDetail} pond */
const probeChoices = (pond) => pond.probes.map(({ sensor }) => /** @type {[string, string]} */ ([sensor, sensor]));

/** @param {Alert} alert */
export const acknowledge = (alert) => sendAtOnce(alert.pond, "acks", { id: alert.id });

/** @param {Alert} alert */
export function shelve(alert) {
  const fields = [
    h("p", {}, alert.message),
    hint(t("hint.shelve")),
    choiceField("minutes", t("field.duration"), minuteChoices([15, 30, 60, 120, 240, 480]), "60"),
  ];
  ask(t("action.shelve"), fields, t("action.shelve"), async (answers) =>
    send(alert.pond, "acks", { id: alert.id, shelve_min: answers.number("minutes") }),
  );
}

/** @param {Pond} pond */
export function enterReading(pond) {
  const names = quantityNames("measured");
  const fields = names.map((name) => numberField(name, labelWithUnit(name), { optional: true }));
  const content = [hint(t("hint.reading")), h("div", { class: "pairs" }, fields), timeField("time", t("field.time"))];
  ask(`${t("action.reading")} · ${pond.name}`, content, t("form.save"), async (answers) => {
    const values = Object.fromEntries(names.map((name) => [name, answers.number(name)]));
    if (Object.values(values).every((value) => value === undefined)) throw new Error(t("form.one_value"));
    await send(pond.id, "readings", { ...values, time: answers.time("time") });
  });
}

/** @param {Pond} pond */
export const holdFeeding = (pond) =>
  askForRecord(pond, "hold", timeField("until", t("field.until")), (answers) => ({ until: answers.time("until") }));

/** @param {Pond} pond */
export function overrideMeal(pond) {
  const planned = pond.state.next_meal;
  const fields = [
    planned && h("p", {}, t("meal.planned", { amount: weight(planned.amount_g) })),
    numberField("amount", t("field.amount_g")),
  ];
  askForRecord(pond, "override", fields, (answers) => ({
    amount_g: Math.round(Number(answers.number("amount")) * 1000),
  }));
}

/** @param {PondDetail} pond */
export function startMaintenance(pond) {
  const fields = [
    choiceField("sensor", t("field.sensor"), [["", t("probe.all")], ...probeChoices(pond)]),
    choiceField("minutes", t("field.duration"), minuteChoices([15, 30, 60, 120]), "30"),
  ];
  askForRecord(pond, "maintenance", fields, (answers) => ({
    sensor: answers.text("sensor"),
    minutes: answers.number("minutes"),
  }));
}

/** @param {PondDetail} pond */
export function calibrate(pond) {
  const points = [1, 2];
  const fields = [
    choiceField("sensor", t("field.sensor"), probeChoices(pond)),
    choiceField(
      "quantity",
      t("field.quantity"),
      quantityNames("measured").map((name) => [name, label(name)]),
    ),
    points.map((n) =>
      h(
        "div",
        { class: "pairs" },
        numberField(`measured${n}`, t("field.measured", { n }), { optional: true }),
        numberField(`actual${n}`, t("field.actual", { n }), { optional: true }),
      ),
    ),
  ];
  askForRecord(pond, "calibration", fields, (answers) => ({
    sensor: answers.text("sensor"),
    quantity: answers.text("quantity"),
    points: points
      .map((n) => ({ measured: answers.number(`measured${n}`), actual: answers.number(`actual${n}`) }))
      .filter((point) => point.measured !== undefined || point.actual !== undefined),
  }));
}

// What an operator can do, other than records of the crop and the water, answers to alerts and calibration.

import { describe, pondPath, post } from "./api.js";
import { h, toast } from "./dom.js";
import { ask, choiceField, hint, numberField, timeField } from "./form.js";
import { t, weight } from "./text.js";
import { duration, MINUTE } from "./time.js";
import { announceChange, preference } from "./visitor.js";

/** Made once per dialog, so that sending again after a lost answer stores nothing twice. */
export const newId = () => `web-${[...crypto.getRandomValues(new Uint32Array(3))].map((n) => n.toString(36)).join("")}`;

/**
 * @param {string} pond
 * @param {"records" | "acks"} inbox
 * @param {object} body
 * @returns {Promise<Receipt>}
 */
const submit = (pond, inbox, body) =>
  // Also after a refusal, which may mean that the page is behind.
  post(`${pondPath(pond)}/${inbox}`, { ...body, by: preference("name") || undefined }).finally(announceChange);

/**
 * Submits, and shows the receipt.
 * @param {Parameters<typeof submit>} what
 */
export async function send(...what) {
  const { verdict, message } = await submit(...what);
  if (verdict === "questioned") {
    toast(t("receipt.questioned"), "problem");
    window.scrollTo(0, 0); // The question appears at the top of the pond's page.
  } else if (verdict === "duplicate") {
    toast(t("receipt.duplicate"));
  } else {
    toast(message || t("receipt.accepted"), message ? "remark" : "done");
  }
}

/** @param {unknown} error */
export const reportFailure = (error) => toast(describe(error), "problem");

/**
 * For a button that needs no dialog.
 * @param {Parameters<typeof send>} what
 */
export const sendAtOnce = (...what) => send(...what).catch(reportFailure);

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
export const minuteChoices = (choices) =>
  choices.map((n) => /** @type {[string, string]} */ ([String(n), duration(n * MINUTE)]));

/** @param {PondDetail} pond */
const probeChoices = (pond) => pond.probes.map(({ sensor }) => /** @type {[string, string]} */ ([sensor, sensor]));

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

/**
 * @param {Pond} pond
 * @param {string} [sensor] Without it, every probe's.
 */
export const endMaintenance = (pond, sensor) => recordAtOnce(pond.id, { type: "maintenance", sensor, minutes: 0 });

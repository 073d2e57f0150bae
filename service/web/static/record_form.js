// Entering and correcting records of the crop and the water.

import { newId, send } from "./actions.js";
import { button, h } from "./dom.js";
import { ask, hint, numberField, openSheet, textField, tickField, timeField, wallText } from "./form.js";
import { labelWithUnit, quantityNames, t } from "./text.js";
import { MINUTE, now } from "./time.js";

/** The daemon would take a later reading as measured now. */
const CLOCK_SLACK = 2 * MINUTE;

/**
 * Each type's fields. People type feed in kilograms, and `scale` turns that into the record's grams.
 * @type {Record<string, {name: string, optional?: boolean, tick?: boolean, scale?: number}[]>}
 */
export const recordFields = {
  weighing: [{ name: "mean_weight_g" }],
  tray: [{ name: "leftover_pct" }],
  meal: [{ name: "feed_g", scale: 1000 }],
  mortality: [{ name: "count" }],
  reading: [],
  lab: [],
  harvest: [{ name: "weight_kg" }, { name: "mean_weight_g", optional: true }, { name: "final", tick: true }],
  stocking: [{ name: "count" }, { name: "mean_weight_g" }],
  dry: [{ name: "dry", tick: true }],
};

/**
 * @param {string[]} names Of quantities.
 * @param {Record<string, number>} values
 */
const quantityFields = (names, values) =>
  h(
    "div",
    { class: "pairs" },
    names.map((name) => numberField(name, labelWithUnit(name), { value: values[name], optional: true })),
  );

/**
 * A field for each quantity that is usually tested in a lab, then rows for any other named number.
 * @param {Record<string, number>} values
 */
function labFields(values) {
  const known = quantityNames("slow");
  const rows = h("div");
  /** @type {(name?: string, value?: number) => void} */
  const addRow = (name, value) => {
    const n = rows.childElementCount;
    const fields = [
      textField(`name${n}`, t("field.lab_name"), { value: name, optional: true }),
      numberField(`value${n}`, t("field.lab_value"), { value, optional: true }),
    ];
    rows.append(h("div", { class: "pairs" }, fields));
  };
  for (const [name, value] of Object.entries(values)) {
    if (!known.includes(name)) addRow(name, value);
  }
  addRow();
  return [
    quantityFields(known, values),
    rows,
    h(
      "p",
      {},
      button(t("form.add_row"), () => addRow()),
    ),
  ];
}

/**
 * @param {string[]} names Of the quantities that have a field.
 * @param {import("./form.js").Answers} answers
 */
function readValues(names, answers) {
  const values = new Map();
  for (const name of names) {
    if (answers.number(name) !== undefined) values.set(name, answers.number(name));
  }
  for (let n = 0; answers.data.has(`name${n}`); n++) {
    const [name, value] = [answers.text(`name${n}`), answers.number(`value${n}`)];
    if ((name === undefined) !== (value === undefined) || values.has(name)) throw new Error(t("form.lab_pairs"));
    if (name !== undefined) values.set(name, value);
  }
  if (values.size === 0) throw new Error(t("form.one_value"));
  return Object.fromEntries(values);
}

/**
 * @param {string} type
 * @param {import("./form.js").Answers} answers
 */
function readRecord(type, answers) {
  if (type === "lab") return { values: readValues(quantityNames("slow"), answers) };
  if (type === "reading") return { values: readValues(quantityNames("measured"), answers) };
  const entries = recordFields[type].map(({ name, tick, scale = 1 }) => {
    if (tick) return [name, answers.data.has(name)];
    const value = answers.number(name);
    return [name, value && Number((value * scale).toPrecision(12))];
  });
  return Object.fromEntries(entries);
}

/**
 * @param {Pond} pond
 * @param {string} type
 * @param {StoredRecord["record"]} [original] The record to correct.
 */
export function enterRecord(pond, type, original) {
  /** @type {Map<string, string>} */
  const ids = new Map();
  const fields = [
    original && hint(t("hint.correct")),
    type === "reading" && [
      !original && hint(t("hint.reading")),
      quantityFields(quantityNames("measured"), original?.values ?? {}),
    ],
    type === "lab" && labFields(original?.values ?? {}),
    recordFields[type].map(({ name, optional, tick, scale = 1 }) => {
      const value = original?.[name] ?? undefined;
      return tick
        ? tickField(name, t(`field.${name}`), value ?? name === "dry")
        : numberField(name, t(`field.${name}`), { value: value && value / scale, optional });
    }),
    timeField("time", t("field.time"), original?.time),
    textField("note", t("field.note"), { value: original?.note, optional: true }),
  ];
  ask(`${t(`record.${type}`)} · ${pond.name}`, fields, t("form.save"), async (answers) => {
    // The field drops seconds, and that could move a correction to before its own stocking.
    const untouched = original && answers.text("time") === wallText(original.time);
    const time = untouched ? original.time : answers.time("time");
    if (type === "reading" && time && Date.parse(time) > now() + CLOCK_SLACK)
      throw new Error(t("error.future_reading"));
    const body = { type, time, note: answers.text("note"), corrects: original?.id, ...readRecord(type, answers) };
    // After a lost answer, sending again must not count animals twice, nor drop another reading as a repeat.
    const content = type === "reading" ? JSON.stringify(body) : "";
    if (!ids.has(content)) ids.set(content, newId());
    await send(pond.id, "records", { id: ids.get(content), ...body });
  });
}

/** @param {Pond} pond */
export function chooseRecord(pond) {
  openSheet(`${t("action.record")} · ${pond.name}`, (close) => {
    // A hand reading has a button of its own.
    const choices = Object.keys(recordFields)
      .filter((type) => type !== "reading")
      .map((type) =>
        button(t(`record.${type}`), () => {
          close();
          enterRecord(pond, type);
        }),
      );
    return [h("div", { class: "pairs" }, choices), h("div", { class: "buttons" }, button(t("form.cancel"), close))];
  });
}

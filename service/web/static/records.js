// A pond's records, and the questions about them.

import { newId, recordAtOnce, send } from "./actions.js";
import { describePoints } from "./calibration.js";
import { button, h } from "./dom.js";
import { ask, hint } from "./form.js";
import { badge } from "./levels.js";
import { enterRecord, recordFields } from "./record_form.js";
import { exact, label, quantities, t, weight } from "./text.js";
import { duration, MINUTE, when } from "./time.js";
import { mayOperate } from "./visitor.js";

/** @param {StoredRecord["record"]} record */
const namedValues = (record) =>
  Object.entries(record.values).map(([name, value]) =>
    Object.hasOwn(quantities, name)
      ? `${label(name)} ${exact(value)} ${quantities[name].unit}`.trim()
      : `${name} ${exact(value)}`,
  );

/** @type {Record<string, (record: StoredRecord["record"]) => (string | false | undefined)[]>} */
const details = {
  stocking: (r) => [`${exact(r.count)} × ${exact(r.mean_weight_g)} g`],
  weighing: (r) => [`${exact(r.mean_weight_g)} g`],
  mortality: (r) => [exact(r.count)],
  harvest: (r) => [
    `${exact(r.weight_kg)} kg`,
    r.mean_weight_g && `${exact(r.mean_weight_g)} g`,
    r.final && t("record.final"),
  ],
  meal: (r) => [weight(r.feed_g)],
  tray: (r) => [t("record.leftover", { n: exact(r.leftover_pct) })],
  lab: namedValues,
  reading: namedValues,
  hold: (r) => [r.release && t("record.ended"), r.until && t("time.until", { time: when(r.until) })],
  override: (r) => [weight(r.amount_g)],
  maintenance: (r) => [r.sensor ?? t("probe.all"), r.minutes ? duration(r.minutes * MINUTE) : t("record.ended")],
  calibration: (r) => [
    r.sensor,
    label(r.quantity),
    describePoints(r.quantity, r.points) || t("record.correction_removed"),
  ],
  dry: (r) => [t(r.dry ? "record.drained" : "record.filled")],
};

/** @param {StoredRecord["record"]} record */
const summary = (record) =>
  [t(`record.${record.type}`), ...(details[record.type]?.(record) ?? [])].filter(Boolean).join(" · ");

/** @param {StoredRecord["record"]} record */
const byline = (record) =>
  [when(record.time), record.by, record.corrects && t("record.correction"), record.note].filter(Boolean).join(" · ");

/**
 * @param {Pond} pond
 * @param {StoredRecord["record"]} record
 */
function amendButtons(pond, record) {
  const withdraw = () => {
    const retraction = { id: newId(), type: "retract", corrects: record.id };
    const text = [h("p", {}, summary(record)), hint(t("hint.withdraw"))];
    ask(t("action.withdraw"), text, t("action.withdraw"), () => send(pond.id, "records", retraction));
  };
  return [
    record.type in recordFields && button(t("action.correct"), () => enterRecord(pond, record.type, record)),
    button(t("action.withdraw"), withdraw),
  ];
}

/**
 * @param {Pond} pond
 * @param {StoredRecord} stored
 */
export function questionCard(pond, { record, question }) {
  const confirm = () => recordAtOnce(pond.id, { ...record, id: newId(), corrects: record.id, confirmed: true });
  return h(
    "article",
    { class: "notice question level-medium", "data-key": record.id },
    h(
      "div",
      {},
      h("p", { class: "heading" }, badge("unknown", t("record.questioned")), h("strong", {}, summary(record))),
      h("p", {}, question),
      h("p", { class: "muted" }, byline(record)),
    ),
    mayOperate() && h("div", { class: "buttons" }, amendButtons(pond, record), button(t("action.confirm"), confirm)),
  );
}

/**
 * @param {Pond} pond
 * @param {StoredRecord} stored
 */
export function recordRow(pond, { record, standing }) {
  const amendable = standing !== "replaced" && (record.type in recordFields || record.type === "override");
  return h(
    "li",
    { class: standing, "data-key": record.id },
    h(
      "div",
      {},
      h(
        "p",
        {},
        h("span", { class: "what" }, summary(record)),
        standing !== "effective" && h("span", { class: "tag" }, t(`record.${standing}`)),
      ),
      h("p", { class: "muted" }, byline(record)),
    ),
    amendable && mayOperate() && h("div", { class: "buttons small" }, amendButtons(pond, record)),
  );
}
